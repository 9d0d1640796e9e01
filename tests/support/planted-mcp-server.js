// An MCP server that keeps to the specification but for the one bug that BUG names. It serves HTTP if PORT is set.
// Its tools have the names that @modelcontextprotocol/conformance calls.

import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text as readText } from "node:stream/consumers";

const { BUG, PORT } = process.env;
const has = (bug) => BUG === bug;
const either = (bug, wrong, right) => (has(bug) ? wrong : right);
const counted = { type: "object", required: ["count"], properties: { count: { type: "integer" } } };
const input = {
  "no-input-schema": undefined,
  "invalid-input-schema": { type: "object", properties: { to: { type: "str" } } },
  "dangling-ref": { type: "object", properties: { to: { $ref: "#/$defs/Person" } } },
  "new-required-argument": { type: "object", properties: { to: { type: "string" } }, required: ["to"] },
};
const TOOLS = [
  {
    name: "test_simple_text",
    description: "Greets.",
    inputSchema: BUG in input ? input[BUG] : { type: "object", properties: { to: { type: "string" } } },
    outputSchema: counted,
  },
  { name: "test_tool_with_progress", description: "Counts.", inputSchema: { type: "object" } },
];
const refusal = (code, message) => ({ error: { code, message } });

function callTool({ name, _meta }, send) {
  if (name === "test_tool_with_progress") {
    const progressToken = either("foreign-progress-token", "other", _meta?.progressToken);
    for (const progress of progressToken === undefined ? [] : either("progress-goes-back", [0, 100, 50], [0, 50, 100]))
      send({ method: "notifications/progress", params: { progressToken, progress, total: 100 } });
    return { result: { content: [{ type: "text", text: "done" }] } };
  }
  if (name !== "test_simple_text" && !has("unknown-tool-succeeds")) return refusal(-32602, `Unknown tool ${name}`);
  if (has("stdout-noise")) console.log("debug: greeting");
  if (has("invalid-log-level")) send({ method: "notifications/message", params: { level: "loud", data: 1 } });
  if (has("undeclared-capability")) send({ id: "own", method: "roots/list" });
  const content = [either("unknown-content-type", { type: "txt", text: "Hello." }, { type: "text", text: "Hello." })];
  const structured = has("no-structured-content")
    ? {}
    : { structuredContent: { count: either("wrong-output", "1", 1) } };
  return { result: { content, ...structured }, ...(has("result-and-error") && refusal(-1, "no")) };
}

function answer({ method, params = {} }, send) {
  const serverInfo = { name: "planted", version: either("no-server-version", undefined, "1") };
  const protocolVersion = either("unknown-revision", "2031-01-01", params.protocolVersion);
  const capabilities = { tools: {}, prompts: {}, logging: {} };
  if (method === "initialize") return { result: { protocolVersion, capabilities, serverInfo } };
  if (method === "logging/setLevel" || (method === "ping" && !has("no-ping"))) return { result: {} };
  if (method === "tools/list") return either("no-tool-list", refusal(-32603, "broken"), { result: { tools: TOOLS } });
  if (method === "prompts/list")
    return { result: { prompts: [{ name: either("nameless-prompt", undefined, "hi"), description: "Hi." }] } };
  if (method === "prompts/get") return refusal(either("error-code-as-text", "-32602", -32602), "Unknown prompt");
  if (method === "tools/call") return callTool(params, send);
  return either("unknown-method-succeeds", { result: {} }, refusal(-32601, "Method not found"));
}

function take(message, write) {
  const send = (body) => write(JSON.stringify({ jsonrpc: "2.0", ...body }));
  if (!message.method) return;
  if (!("id" in message)) {
    if (has("answers-notifications")) send({ id: null, ...refusal(-32601, "Method not found") });
    if (has("dies-of-notification") && message.method.includes("/ft/")) process.exit(1);
    return;
  }
  const reply = { id: message.id, ...answer(message, send) };
  const isCall = message.params?.name === "test_simple_text";
  if (!(isCall && has("stream-without-answer"))) send(reply);
  if (isCall && has("answers-twice")) send(reply);
}

async function serve(request, response) {
  const { origin = "http://localhost", host } = request.headers;
  const isLocal = [origin, `http://${host}`].every((one) => /^http:\/\/(localhost|127\.0\.0\.1)(:|$)/.test(one));
  if (!isLocal && !has("any-origin")) return response.writeHead(403).end();
  if (request.url === "/old") return response.writeHead(307, { location: "/mcp" }).end();
  if (request.method === "DELETE") return response.writeHead(either("delete-fails", 500, 200)).end();
  if (request.method === "GET") return response.writeHead(either("get-is-404", 404, 405)).end();
  const message = JSON.parse(await readText(request));
  const texts = [];
  take(message, (text) => texts.push(text));
  const headers = { "mcp-session-id": either("spaced-session-id", "one two", "session-1") };
  if (!("id" in message && message.method))
    return response.writeHead(texts.length || has("notification-gets-200") ? 200 : 202).end(texts.join());
  if (texts.length === 1)
    return response
      .writeHead(200, { ...headers, "content-type": either("wrong-content-type", "text/plain", "application/json") })
      .end(texts[0]);
  response.writeHead(200, { ...headers, "content-type": "text/event-stream" });
  response.end(texts.map((text) => `data: ${text}\n\n`).join("") || 'data: {"cut": ');
}

if (PORT) createServer(serve).listen(PORT, "127.0.0.1");
else {
  createInterface({ input: process.stdin }).on("line", (line) => take(JSON.parse(line), console.log));
  if (has("outlives-input") || has("ignores-sigterm")) setInterval(() => {}, 1000);
  if (has("ignores-sigterm")) process.on("SIGTERM", () => {});
}
