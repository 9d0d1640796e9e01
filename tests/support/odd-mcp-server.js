// An MCP server that pages its list, sends what no schema knows, and misbehaves on request.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

let calls = 0;

const tools = {
  count: (args) => ({ result: { calls: ++calls, args, unheardOf: true } }),
  hang: () => undefined,
  die: () => process.exit(7),
  flood: () => ({ result: { text: "x".repeat(17 * 2 ** 20) } }),
};

function answer({ method, params }) {
  if (method === "initialize") {
    if (process.argv.includes("--refuse")) return { error: { code: -32602, message: "not you" } };
    const serverInfo = { name: "odd", version: "1" };
    return { result: { protocolVersion: params.protocolVersion, capabilities: {}, serverInfo } };
  }
  if (method === "tools/call") return tools[params.name](params.arguments);
  if (method === "prompts/list") return { result: { prompts: [], nextCursor: "again" } };
  if (method === "resources/list") return { result: { resources: [{ name: "only" }], nextCursor: "" } };
  if (method !== "tools/list") return { error: { code: -32601, message: "no such method", data: { method } } };
  const page = Number(params?.cursor ?? 0);
  return { result: { tools: [{ name: `t${page}` }], nextCursor: page < 2 ? String(page + 1) : undefined } };
}

function reply(request) {
  const body = request.id === undefined ? undefined : answer(request);
  return body && JSON.stringify({ jsonrpc: "2.0", id: request.id, ...body });
}

if (process.env.PORT) {
  createServer(async (request, response) => {
    if (request.headers.authorization !== "Bearer dummy") return response.writeHead(401).end("who are you");
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = await json(request);
    if (message.id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n", () => {
      const line = reply(message);
      if (line) response.end(`data: ${line}\n\n`);
    });
  }).listen(process.env.PORT, "127.0.0.1");
} else {
  console.log("starting up");
  for await (const text of createInterface(process.stdin)) {
    const request = JSON.parse(text);
    if (request.params?.name === "count") console.log('{"jsonrpc":"2.0","method":"notifications/message"}');
    const line = reply(request);
    if (line) console.log(line);
  }
}
