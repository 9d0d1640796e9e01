import { once } from "node:events";
import { open } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { call, stubAgent } from "../../support/stub-agent.js";

async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("run_shell reports output, failure and timeouts", async () => {
  const agent = await stubAgent();
  expect(await agent.use("run_shell", { command: "pwd" })).toBe(`${agent.paths.cwd}\n`);
  expect(await agent.use("run_shell", { command: "cat" })).toBe("(no output)");
  const failed = await agent.use("run_shell", { command: "printf out; printf err >&2; exit 3" });
  expect(failed).toBe("Command failed (exit code 3)\nStdout: out\nStderr: err");
  expect(await agent.use("run_shell", { command: "sleep 600", timeout: 20 })).toContain("timed out after 20 ms");
});

test("an interruption ends the command's children too, and leaves a history that can go on", async () => {
  const command = "mkfifo alive; (exec 3>alive; sleep 600) & wait";
  const replies = { main: [[call("run_shell", { command }), call("write_file", { file_path: "late", content: "" })]] };
  const agent = await stubAgent({ replies });
  const stop = new AbortController();
  const turn = agent.enter("go", stop.signal);
  await vi.waitUntil(() => agent.has("alive"), { timeout: 60_000 });
  const pipe = await open(agent.paths.resolve("alive"));
  stop.abort();
  await expect(turn).rejects.toThrow();
  // The pipe ends only when the background child has died.
  expect(await pipe.readFile("utf8")).toBe("");
  await pipe.close();
  expect(agent.has("late")).toBe(false);
  const results = agent.chat.context.history.at(-1).content.map((block) => block.content);
  expect(results).toEqual(["Interrupted by the user.", "Interrupted by the user."]);
});

test("web_fetch gives a page's text, and explains failures", async () => {
  const url = await serve((request, response) => {
    if (request.url === "/moved") return response.writeHead(302, { location: "/page" }).end();
    if (request.url === "/away")
      return response.writeHead(302, { location: url.replace("127.0.0.1", "localhost") }).end();
    if (request.url !== "/page") return response.writeHead(404).end();
    response.writeHead(200, { "content-type": "text/html; charset=iso-8859-1" });
    response.end(Buffer.from("<style>p{}</style><h1>Café</h1><script>hidden()</script><p>a &amp; b</p>", "latin1"));
  });
  const agent = await stubAgent();
  expect(await agent.use("web_fetch", { url: `${url}/moved` })).toBe("Café\n\na & b");
  expect(await agent.use("web_fetch", { url: `${url}/page`, max_length: 2 })).toMatch(/^Ca\n\.\.\./);
  expect(await agent.use("web_fetch", { url: `${url}/away` })).toContain("redirects to another host");
  expect(await agent.use("web_fetch", { url: `${url}/gone` })).toBe("HTTP error: 404 Not Found");
  expect(await agent.use("web_fetch", { url: "notes.txt" })).toContain("must start with http");
});

test("an MCP server is reached by URL, with a header from the environment", async () => {
  const url = await serve(async (request, response) => {
    const { id, method, params } = request.method === "POST" ? await json(request) : {};
    if (id === undefined) return response.writeHead(method ? 202 : 405).end();
    const serverInfo = { name: "web", version: "1" };
    const result = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
      "tools/list": { tools: [{ name: "who.am.i", inputSchema: { type: "object" } }] },
      "tools/call": { content: [{ type: "text", text: request.headers["x-user"] }] },
    }[method];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  vi.stubEnv("MCP_USER", "ada");
  onTestFinished(() => vi.unstubAllEnvs());
  const web = { url, headers: { "x-user": "${MCP_USER}@${MCP_UNSET:-home}" } };
  const agent = await stubAgent({ files: { ".mcp.json": { mcpServers: { web } } } });
  expect(await agent.use("mcp__web__who_am_i")).toBe("ada@home");
});

test("fetches overlap, and their results keep the order of the calls", async () => {
  const held = [];
  const url = await serve((request, response) => {
    if (held.unshift(() => response.end(request.url)) === 3) for (const release of held) release();
  });
  const fetches = ["/1", "/2", "/3"].map((path) => call("web_fetch", { url: url + path }));
  const agent = await stubAgent({ replies: { main: [fetches] } });
  await agent.enter("go");
  expect(agent.results()).toEqual(["/1", "/2", "/3"]);
});
