// An MCP server that writes its JSON by hand, so that no number is rounded on its side. It echoes each request's text.
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const VALUES = '"id": 4611686018427387905, "huge": 1e999, "ok": false, "ok": true';
const NOTIFICATION = `{"jsonrpc": "2.0", "method": "notifications/message", "params": {${VALUES}}}`;

function reply(line) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return undefined;
  const serverInfo = { name: "exact", version: "1" };
  const result =
    method === "initialize"
      ? JSON.stringify({ protocolVersion: params.protocolVersion, capabilities: {}, serverInfo })
      : `{${VALUES}, "received": ${JSON.stringify(line)}}`;
  const body =
    params?.name === "refuse" ? `"error": {"code": -1, "message": "no", "data": {${VALUES}}}` : `"result": ${result}`;
  return `{"jsonrpc": "2.0", "id": ${JSON.stringify(id)}, ${body}}`;
}

if (process.env.PORT) {
  createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const line = reply(await text(request));
    if (!line) return response.writeHead(202).end();
    if (request.url === "/json")
      return response.writeHead(line.includes('"error"') ? 400 : 200, { "content-type": "application/json" }).end(line);
    const overTwoLines = line.replace(', "huge"', ',\r\ndata: "huge"');
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${NOTIFICATION}\n\nevent: message\r\ndata: ${overTwoLines}\r\n\r\n`);
  }).listen(process.env.PORT, "127.0.0.1");
} else {
  for await (const line of createInterface(process.stdin)) {
    if (reply(line)) console.log(`${NOTIFICATION}\n${reply(line)}`);
  }
}
