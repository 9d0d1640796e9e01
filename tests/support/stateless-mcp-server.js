// An MCP server that speaks only the revision with no `initialize`: over HTTP if PORT is set, else over stdio.

import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function create() {
  const server = new McpServer({ name: "stateless", version: "1" });
  server.registerTool("ping", {}, () => ({ content: [{ type: "text", text: "pong" }] }));
  return server;
}

if (process.env.PORT) {
  const handler = createMcpHandler(create, { legacy: "reject" });
  createServer(async (request, response) => {
    const { method, headers } = request;
    const answer = await handler.fetch(
      new Request("http://127.0.0.1/", { method, headers, body: await buffer(request) }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  }).listen(process.env.PORT, "127.0.0.1");
} else serveStdio(create, { legacy: "reject" });
