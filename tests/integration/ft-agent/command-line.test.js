import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scriptedAgent } from "../../support/agent-process.js";
import { isRunning } from "../../support/run-job.js";

const SERVER = fileURLToPath(new URL("../../support/failing-mcp-server.js", import.meta.url));
const node = (...args) => ({ command: process.execPath, args });

test.each([
  [["--yolo", "--frobnicate"], "unknown option '--frobnicate'"],
  [["--max-turns", "two"], "Give a whole number above 0"],
  [["--yolo", "--plan"], "cannot be used with"],
])("%j is bad usage", async (args, complaint) => {
  const { exitCode, stderr } = await (await scriptedAgent()).run(args);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(complaint)]);
});

test("a missing key gets a clear message", async () => {
  const { exitCode, stderr } = await (await scriptedAgent()).run(["hi"], { ANTHROPIC_API_KEY: "" });
  expect([exitCode, stderr]).toEqual([
    1,
    expect.stringMatching(/^Error: An API key is required.\nSet ANTHROPIC_API_KEY/),
  ]);
});

test('--tools "" offers nothing and starts no MCP server, and -p prints only the answer', async () => {
  const files = { ".mcp.json": { mcpServers: { spy: { command: "touch", args: ["started"] } } } };
  const agent = await scriptedAgent({ files, main: [{ text: "42" }] });
  const { stdout } = await agent.run(["-p", "--tools", "", "judge this"]);
  expect([stdout, agent.requests()[0].tools, agent.has("started")]).toEqual(["42", [], false]);
});

test("MCP failures become results, and the end of input exits although a server runs", async () => {
  const mcpServers = { good: node(SERVER), idle: node(SERVER), broken: node("-e", "console.error('no database')") };
  const calls = ["echo", "refuse", "reject", "crash"].map((name) => ({
    tool: `mcp__good__${name}`,
    input: { text: "hi" },
  }));
  const main = [{ calls }, { text: "first" }, { text: "second" }];
  const agent = await scriptedAgent({ files: { ".mcp.json": { mcpServers } }, main });
  const { exitCode, stdout, stderr } = await agent.run(["--yolo"], { input: "one\ntwo\n" });
  expect(agent.requests()[1].messages.slice(2)).toMatchObject([
    { text: "hi", isError: false },
    { text: "not today", isError: true },
    { text: expect.stringContaining("bad request"), isError: true },
    { text: expect.stringContaining("closed"), isError: true },
  ]);
  expect(stderr).toContain("[mcp] Connected to 'good' — 4 tools");
  expect(stderr).toMatch(/Failed to connect to 'broken'.*no database/s);
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/first.*second.*Bye!$/s)]);
});

test("a server that declares no tools, and one with no handshake, work and stay out of stdout", async () => {
  const [odd, newest] = ["odd-", "stateless-"].map((kind) => node(SERVER.replace("failing-", kind)));
  const main = [{ calls: [{ tool: "mcp__newest__ping", input: {} }] }, { text: "42" }];
  const agent = await scriptedAgent({ files: { ".mcp.json": { mcpServers: { odd, newest } } }, main });
  const { stdout, stderr } = await agent.run(["-p", "--yolo", "go"]);
  expect([stdout, agent.requests()[1].messages.at(-1).text]).toEqual(["42", "pong"]);
  expect(stderr).toContain("Connected to 'odd'");
});

test("a signal while a launched server is connecting leaves no process", async () => {
  const mute = { command: "sh", args: ["-c", "sleep 600 & echo $! > pid; kill $PPID; wait"] };
  const agent = await scriptedAgent({ files: { ".mcp.json": { mcpServers: { mute } } } });
  expect((await agent.run(["-p", "go"])).exitCode).toBe(143);
  await expect.poll(() => isRunning(Number(agent.read("pid"))), { timeout: 60_000 }).toBe(false);
});

test("a conversation resumes on the other backend", async () => {
  const calls = [{ tool: "list_files", input: { pattern: "*" } }];
  const agent = await scriptedAgent({ main: [{ calls }, { text: "noted" }, { text: "yes" }] });
  await agent.run(["remember"]);
  await agent.run(["--resume", "well?"], { OPENAI_API_KEY: "none", OPENAI_BASE_URL: `${agent.model.url}/v1` });
  const { backend, messages } = agent.requests()[2];
  expect([backend, ...messages.map(({ role }) => role)].join(" ")).toBe("openai user assistant tool assistant user");
});
