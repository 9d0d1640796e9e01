// A server on the official SDK that asks its client for input, in every revision: over HTTP if PORT is set, else stdio.
// With ISSUER it takes only that authorisation server's tokens.

import { createPublicKey, verify } from "node:crypto";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createMcpHandler, fromJsonSchema, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const { PORT, ISSUER } = process.env;
const saying = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });

function create() {
  const server = new McpServer({ name: "asking", version: "1" });
  const requestedSchema = {
    type: "object",
    properties: { sure: { type: "boolean" }, times: { type: "integer", default: 2 } },
  };
  const questions = {
    confirm: () => inputRequired.elicit({ message: "Sure?", requestedSchema }),
    summarise: () =>
      inputRequired.createMessage({
        messages: [{ role: "user", content: { type: "text", text: "Go" } }],
        maxTokens: 9,
      }),
    roots: () => inputRequired.listRoots(),
  };
  for (const [name, ask] of Object.entries(questions)) {
    server.registerTool(name, {}, ({ mcpReq: { inputResponses } }) =>
      inputResponses?.it ? saying(inputResponses.it) : inputRequired({ inputRequests: { it: ask() } }),
    );
  }
  const region = fromJsonSchema({
    type: "object",
    properties: { region: { type: "string", "x-mcp-header": "Region" } },
  });
  server.registerTool("locate", { inputSchema: region }, saying);
  server.registerTool("admin", {}, () => saying("in"));
  server.registerTool("hold", {}, async ({ mcpReq: { signal, notify, _meta } }) => {
    await notify({ method: "notifications/progress", params: { progressToken: _meta.progressToken, progress: 1 } });
    await sleep(600_000, undefined, { signal }).catch(() => console.error("let go"));
    return saying("over");
  });
  return server;
}

async function claimsOf(authorization = "") {
  const [head, body, signature] = authorization.replace("Bearer ", "").split(".");
  if (!signature) return undefined;
  const { keys } = await (await fetch(`${ISSUER}/jwks`)).json();
  const key = createPublicKey({ key: keys[0], format: "jwk" });
  const isSigned = verify("sha256", Buffer.from(`${head}.${body}`), key, Buffer.from(signature, "base64url"));
  return isSigned ? JSON.parse(Buffer.from(body, "base64url")) : undefined;
}

/** True if it has answered the request itself. */
async function guard(request, body, response) {
  const resource = `http://127.0.0.1:${PORT}/mcp`;
  if (request.url.startsWith("/.well-known/oauth-protected-resource"))
    return response.end(JSON.stringify({ resource, authorization_servers: [ISSUER], scopes_supported: ["read"] }));
  const claims = await claimsOf(request.headers.authorization);
  if (claims?.aud !== resource || claims.exp * 1000 < Date.now())
    return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
  const scope = body.includes('"admin"') ? "admin" : "read";
  if (claims.scope.split(" ").includes(scope)) return false;
  return response.writeHead(403, { "www-authenticate": `Bearer error="insufficient_scope", scope="${scope}"` }).end();
}

if (PORT) {
  const handler = createMcpHandler(create);
  createServer(async (request, response) => {
    const { method, headers } = request;
    const body = await buffer(request);
    if (ISSUER && (await guard(request, body, response))) return;
    const gone = new AbortController();
    response.on("close", () => response.writableEnded || gone.abort());
    const init = { method, headers, body: method === "POST" ? body : undefined, signal: gone.signal };
    const answer = await handler.fetch(new Request("http://127.0.0.1/", init));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    (answer.body ? Readable.fromWeb(answer.body) : Readable.from([])).pipe(response);
  }).listen(PORT, "127.0.0.1");
} else serveStdio(create);
