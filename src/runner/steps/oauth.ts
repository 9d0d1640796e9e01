import type { IncomingMessage, ServerResponse } from "node:http";
import * as z from "zod";
import { listenOnLoopback } from "../../util/loopback.ts";
import { ownIssuers } from "../scenario/issuers.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { readBody } from "./http-message.ts";

type Claims = Record<string, unknown>;
type TokenRequest = IncomingMessage & { body: Record<string, string | undefined> };

const schema = z.preprocess(
  (given) => given ?? {},
  z.strictObject({ claims: z.record(z.string(), z.unknown()).optional().describe("Added to every access token.") }),
);

function clientOf({ body, headers }: TokenRequest): string {
  const basic = Buffer.from(headers.authorization?.replace(/^Basic /i, "") ?? "", "base64").toString();
  return body.client_id ?? basic.replace(/:.*/s, "");
}

/** An authorisation server that approves everyone. The library knows nothing of MCP's audiences, so they are added here. */
export const oauthStep = defineStep({
  schema,
  evidence: z.object({
    url: z.string(),
    jwksUrl: z.string(),
    introspectionUrl: z.string(),
    issued: z.array(z.unknown()),
  }),
  show: ({ url, issued }) => ({ recorded: Object.entries({ url, issued }) }),
  async run(options, { scenario }) {
    const { OAuth2Issuer, OAuth2Service } = await import("oauth2-mock-server");
    const issuer = new OAuth2Issuer();
    const service = new OAuth2Service(issuer);
    await issuer.keys.generate("RS256");
    const claimsByClient = new Map<string, Claims>();
    const scopes = new Map<unknown, unknown>();
    const signing = new WeakMap<IncomingMessage, Claims>();
    const byToken = new Map<unknown, Claims>();
    const issued: Claims[] = [];

    service.on("beforeAuthorizeRedirect", ({ url }: { url: URL }, request: IncomingMessage) => {
      scopes.set(url.searchParams.get("code"), new URL(request.url ?? "", url).searchParams.get("scope"));
    });
    service.on("beforeTokenSigning", ({ payload }: { payload: Claims }, request: TokenRequest) => {
      // The second token of a request is its ID token.
      if (signing.has(request)) return void Object.assign(payload, { sub: signing.get(request)?.sub });
      const { resource, code, refresh_token, scope = scopes.get(code ?? refresh_token) } = request.body;
      const client_id = clientOf(request);
      const own = { sub: "ft-user", client_id, aud: resource, scope: scope ?? "" };
      signing.set(request, Object.assign(payload, own, options.claims, claimsByClient.get(client_id)));
    });
    service.on("beforeResponse", ({ body }: { body: Claims }, request: IncomingMessage) => {
      const claims = signing.get(request) as Claims;
      body.scope = claims.scope;
      scopes.set(body.refresh_token, claims.scope);
      byToken.set(body.access_token, claims);
      issued.push(claims);
    });

    // The library calls every token active.
    async function introspect(request: IncomingMessage, response: ServerResponse) {
      const claims = byToken.get(new URLSearchParams((await readBody(request)).body).get("token"));
      const active = claims !== undefined && Number(claims.exp) * 1000 > Date.now();
      response
        .writeHead(200, { "content-type": "application/json" })
        .end(JSON.stringify({ ...(active && claims), active }));
    }

    const server = await listenOnLoopback((request, response) => {
      if (request.url === "/introspect") return void introspect(request, response);
      request.url = request.url?.replace("/oauth-authorization-server", "/openid-configuration");
      service.requestHandler(request, response);
    }, scenario.network);
    const { url } = server;
    issuer.url = url;
    scenario.shared(ownIssuers).set(url, claimsByClient);
    scenario.defer(server.close);
    return { url, jwksUrl: `${url}/jwks`, introspectionUrl: `${url}/introspect`, issued };
  },
});
