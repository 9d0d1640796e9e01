import type { Config } from "../../core/formats/config.ts";
import { redactedMarker } from "../../core/formats/markers.ts";
import type { Variables } from "../../core/redact/secret-values.ts";
import { invalid, messageOf } from "../../util/errors.ts";
import { readResponse, type WireProtocol } from "../protocols/protocol.ts";
import { loadProtocols } from "../registry.ts";
import { type ModelRequest, NO_USAGE, type Reply, type Responder } from "../traffic/exchange.ts";

/** The real key and the base URL, from the same variables that the provider's SDKs read. */
export function findProvider({ client, upstream }: WireProtocol, variables: Variables) {
  const { keyVariable, urlVariable } = client;
  const key = variables[keyVariable]?.trim();
  if (!key) throw invalid(`the live tier needs ${keyVariable}`, "Set it in the environment or in .env.");
  if (/[^!-~]/.test(key))
    throw invalid(`${keyVariable} holds a space or a character that no key has`, "Copy it again.");
  const baseUrl = (variables[urlVariable]?.trim() || upstream.baseUrl).replace(/\/+$/, "");
  if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(`${baseUrl}/`)) {
    throw invalid(`${urlVariable} is not an HTTP URL`, `Write it like ${upstream.baseUrl}, or unset it.`);
  }
  return { ...upstream, baseUrl, key };
}

type Provider = ReturnType<typeof findProvider>;

export interface ForwardOptions {
  live: Config["live"];
  /** Where keys and addresses are read. */
  variables: Variables;
  report(problem: string): void;
  /** For the provider's faults, which say nothing of the system under test. */
  block(problem: string): void;
}

/** Passed on with those that the protocol names. The rest are dropped, the client's dummy key among them. */
const PASSED_HEADERS = ["accept", "user-agent"];

/** Statuses that blame the request itself. */
const BAD_REQUEST = [400, 413, 422];

async function send(request: ModelRequest, provider: Provider, model: string | undefined, signal: AbortSignal) {
  const names = [...PASSED_HEADERS, ...provider.passedHeaders];
  const passed = Object.entries(request.raw.headers).filter(([name]) => names.includes(name)) as [string, string][];
  const prepared = provider.prepare(request, model);
  // The real key must not go where the client chooses: the protocol gives the path, and no redirect is followed.
  const url = new URL(provider.baseUrl + prepared.path);
  url.search = request.raw.path.split("?")[1] ?? "";
  const response = await fetch(url, {
    method: "POST",
    headers: {
      ...Object.fromEntries(passed),
      "content-type": "application/json",
      ...provider.keyHeaders(provider.key),
    },
    body: prepared.body,
    redirect: "error",
    signal,
  });
  const body = await response.text();
  return {
    status: response.status,
    contentType: response.headers.get("content-type") ?? "application/json",
    // An error may quote the key. A short key, such as "any" for a local server, may be an ordinary word of a reply.
    body: response.ok && provider.key.length < 16 ? body : body.replaceAll(provider.key, redactedMarker("API key")),
  };
}

/** The live tier: each request goes to the provider with the real key, and its response comes back unchanged. */
export function createForwardingResponder({ live, variables, report, block }: ForwardOptions): Responder {
  let forwarded = 0;
  /** The provider's faults, by request body. A retry that succeeds removes its entry. */
  const faults = new Map<string, string>();

  async function forward(request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    const protocol = (await loadProtocols())[request.backend];
    const verbatim = await send(request, findProvider(protocol, variables), live.model, signal);
    const { status, body } = verbatim;
    if (status < 300) {
      const reply = readResponse(protocol, body);
      faults.delete(request.raw.body);
      return { ...reply, verbatim };
    }
    const message = `the provider answered ${status}: ${body.slice(0, 500)}`;
    if (BAD_REQUEST.includes(status)) report(message);
    else faults.set(request.raw.body, message);
    return { calls: [], usage: NO_USAGE, error: { status, message }, verbatim };
  }

  return {
    async respond({ request }, signal) {
      if (++forwarded > live.maxRequests) {
        throw new Error(`the scenario went over ft.yaml's live.maxRequests (${live.maxRequests})`);
      }
      return forward(request, signal).catch((error) => {
        if (signal.aborted) throw error;
        const message = `no usable response came from the provider: ${messageOf(error.cause ?? error)}`;
        faults.set(request.raw.body, message);
        return { calls: [], usage: NO_USAGE, error: { status: 502, message } };
      });
    },
    finish() {
      for (const fault of new Set(faults.values())) block(fault);
    },
  };
}
