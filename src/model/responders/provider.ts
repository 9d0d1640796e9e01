import type { Dispatcher } from "undici";
import type { Variables } from "../../core/redact/secret-values.ts";
import { invalid } from "../../util/errors.ts";
import type { WireProtocol } from "../protocols/protocol.ts";
import type { ModelRequest } from "../traffic/exchange.ts";

/** Where the provider is, and the headers that say who asks. */
export interface Provider {
  baseUrl: string;
  headers: Record<string, string>;
  secrets: string[];
}

/** A custom header's value this long is taken for a secret. */
export const SHORTEST_SECRET = 16;

function customHeaders(variable: string | undefined, variables: Variables): [string, string][] {
  const lines = (variables[variable ?? ""] ?? "").split("\n").filter((line) => line.trim());
  return lines.map((line) => {
    const [, name, value] = /^\s*([\w-]+)\s*:([ -~\t]*)\r?$/.exec(line) ?? [];
    if (!name) throw invalid(`${variable} holds a line that is no header`, "Write each line as `Name: value`.");
    return [name.toLowerCase(), (value ?? "").trim()];
  });
}

/** Reads the same variables as the provider's SDKs. */
export function findProvider({ client, upstream }: WireProtocol, variables: Variables): Provider {
  const read = (name: string) => variables[name]?.trim() ?? "";
  const keys = upstream.keys.filter(({ variable }) => read(variable));
  if (keys.length === 0) {
    const names = upstream.keys.map(({ variable }) => variable).join(" or ");
    throw invalid(`the live tier needs ${names}`, "Set it in the environment or in .env.");
  }
  const odd = keys.find(({ variable }) => /[^!-~]/.test(read(variable)));
  if (odd) throw invalid(`${odd.variable} holds a space or a character that no key has`, "Copy it again.");
  const baseUrl = (read(client.urlVariable) || upstream.baseUrl).replace(/\/+$/, "");
  if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(`${baseUrl}/`)) {
    throw invalid(`${client.urlVariable} is not an HTTP URL`, `Write it like ${upstream.baseUrl}, or unset it.`);
  }
  const custom = customHeaders(upstream.customHeadersVariable, variables);
  const named = Object.entries(upstream.headerVariables ?? {}).filter(([variable]) => read(variable));
  return {
    baseUrl,
    headers: Object.fromEntries([
      ...keys.toReversed().map(({ variable, header, prefix = "" }) => [header, prefix + read(variable)]),
      ...named.map(([variable, header]) => [header, read(variable)]),
      ...custom,
    ]),
    secrets: [
      ...keys.map(({ variable }) => read(variable)),
      ...custom.map(([, value]) => value).filter(({ length }) => length >= SHORTEST_SECRET),
    ],
  };
}

/** Connections that go through the proxy that the variables name. Only the step's deadline limits a reply's time. */
export async function openConnections(variables: Variables): Promise<Dispatcher> {
  const { EnvHttpProxyAgent } = (await import("undici")).default;
  const read = (name: string) => (variables[name.toLowerCase()] || variables[name] || "").trim();
  const proxy = (name: string) => {
    const url = read(name).replace(/^(?![a-z\d]+:\/\/)(?=.)/i, "http://");
    if (url && !URL.canParse(url)) throw invalid(`${name} is not a URL`, "Write it like http://proxy:3128.");
    return url;
  };
  return new EnvHttpProxyAgent({
    httpProxy: proxy("HTTP_PROXY"),
    httpsProxy: proxy("HTTPS_PROXY"),
    noProxy: read("NO_PROXY"),
    // As curl does: many proxies only open a tunnel to port 443.
    proxyTunnel: false,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
}

/** Passed on with those that the protocol names. The rest are dropped, the client's dummy key among them. */
const PASSED_HEADERS = ["accept", "user-agent"];

/** The real key must not go where the client chooses: the protocol gives the path, and no redirect is followed. */
export function upstreamRequest({ upstream }: WireProtocol, provider: Provider, request: ModelRequest, model?: string) {
  const { path, body } = upstream.prepare(request, model);
  const url = new URL(provider.baseUrl + path);
  for (const [name, value] of new URLSearchParams(request.raw.path.split("?")[1])) {
    if (upstream.passedQuery.includes(name)) url.searchParams.set(name, value);
  }
  const names = [...PASSED_HEADERS, ...upstream.passedHeaders];
  const passed = Object.entries(request.raw.headers).filter(([name]) => names.includes(name));
  const headers = { ...Object.fromEntries(passed), "content-type": "application/json", ...provider.headers };
  return { origin: url.origin, path: url.pathname + url.search, method: "POST", headers, body };
}
