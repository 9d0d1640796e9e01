// A confined LLM client has no network and no key. It sends its requests to ft, which passes them on to its provider.
import type { IncomingMessage, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import type { LlmName } from "../../core/formats/settings.ts";
import { loadProtocols } from "../../model/registry.ts";
import { findProvider, openConnections, type Provider } from "../../model/responders/provider.ts";
import { invalid, messageOf } from "../../util/errors.ts";
import { listenOnLoopback } from "../../util/loopback.ts";
import type { Scenario } from "../scenario/scenario.ts";

const DUMMY_KEY = "ft-dummy-key";
const SIGN_IN_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN";
const NOT_PASSED = /^(host|connection|keep-alive|transfer-encoding|upgrade|expect|authorization|x-api-key)$/;

const passed = (headers: IncomingMessage["headers"]) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED.test(name)));

/** Gives the relay's URL. The client chooses the path under the provider's address, and no redirect is followed. */
async function relayTo({ baseUrl, headers }: Provider, scenario: Scenario, env: Record<string, string>) {
  const dispatcher = await openConnections(env);
  async function relay(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, search } = new URL(incoming.url ?? "", "http://relay");
    const url = new URL(baseUrl + pathname + search);
    const answer = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: incoming.method ?? "GET",
      headers: { ...passed(incoming.headers), ...headers },
      body: incoming,
    });
    await pipeline(answer.body, response.writeHead(answer.statusCode, passed(answer.headers)));
  }
  const server = await listenOnLoopback(
    (incoming, response) =>
      relay(incoming, response).catch((error) => {
        if (!response.headersSent) response.writeHead(502).end(`ft could not reach the provider: ${messageOf(error)}`);
      }),
    scenario.network,
  );
  scenario.defer(async () => void (await Promise.all([server.close(), dispatcher.destroy()])));
  return server.url;
}

/** The client's environment, with a relay and a dummy in place of each provider and key that it names. */
export async function behindRelays(name: LlmName, env: Record<string, string>, scenario: Scenario) {
  const protocols = await loadProtocols();
  const isSecretOrProxy = /^((ANTHROPIC|OPENAI)_\w*(KEY|TOKEN|HEADERS)|(HTTPS?|ALL)_PROXY)$/i;
  const given = Object.fromEntries(Object.entries(env).filter(([variable]) => !isSecretOrProxy.test(variable)));
  let relays = 0;
  for (const protocol of [protocols.anthropic, protocols.openai]) {
    const isAnthropic = protocol === protocols.anthropic;
    const signIn = isAnthropic ? [{ variable: SIGN_IN_TOKEN, header: "authorization", prefix: "Bearer " }] : [];
    const keys = [...protocol.upstream.keys, ...signIn].filter(({ variable }) => env[variable]);
    if (!keys.length) continue;
    const provider = findProvider({ ...protocol, upstream: { ...protocol.upstream, keys } }, env);
    // ft-agent takes an address for OpenAI as the wish to use it.
    if (isAnthropic || !relays || env[protocol.client.urlVariable])
      given[protocol.client.urlVariable] = await relayTo(provider, scenario, env);
    for (const { variable } of keys) given[variable] = DUMMY_KEY;
    relays++;
  }
  if (relays && !Object.keys(env).some((variable) => variable.startsWith("CLAUDE_CODE_USE_"))) return given;
  throw invalid(
    "in a sandbox an LLM executor reaches its provider only with a key that ft holds for it, and not by a sign-in or a cloud account",
    `Set ANTHROPIC_API_KEY, or ${name === "claude" ? `${SIGN_IN_TOKEN} from \`claude setup-token\`` : "OPENAI_API_KEY"}.`,
  );
}
