// An MCP server with one tool that works, and one for each way in which a call can fail.
import { createInterface } from "node:readline";

const tools = {
  echo: ({ text }) => ({ result: { content: [{ type: "text", text }] } }),
  refuse: () => ({ result: { content: [{ type: "text", text: "not today" }], isError: true } }),
  reject: () => ({ error: { code: -32602, message: "bad request" } }),
  crash: () => process.exit(1),
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    result: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "failing", version: "1" } },
  }),
  "tools/list": () => ({
    result: { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" } })) },
  }),
  "tools/call": (params) => tools[params.name](params.arguments),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...methods[method](params) }));
}
