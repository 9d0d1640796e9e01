import type { Config } from "../../core/formats/config.ts";
import { redactedMarker } from "../../core/formats/markers.ts";
import type { Backend } from "../../core/formats/settings.ts";
import type { Variables } from "../../core/redact/secret-values.ts";
import { invalid, messageOf } from "../../util/errors.ts";
import { readResponse } from "../protocols/read-response.ts";
import { type ModelRequest, NO_USAGE, type Reply, type Responder } from "../traffic/exchange.ts";

export interface Provider {
  url: URL;
  key: string;
  /** The headers that carry the key. */
  credentials: Record<string, string>;
}

/** The variables and addresses are those of the providers' own SDKs. */
const PROVIDERS = {
  anthropic: {
    keyVariable: "ANTHROPIC_API_KEY",
    urlVariable: "ANTHROPIC_BASE_URL",
    hosted: "https://api.anthropic.com",
    endpoint: "/v1/messages",
    credentials: (key: string) => ({ "x-api-key": key }),
  },
  openai: {
    keyVariable: "OPENAI_API_KEY",
    urlVariable: "OPENAI_BASE_URL",
    hosted: "https://api.openai.com/v1",
    endpoint: "/chat/completions",
    credentials: (key: string) => ({ authorization: `Bearer ${key}` }),
  },
};

export const KEY_VARIABLES = Object.values(PROVIDERS).map(({ keyVariable }) => keyVariable);

export function findProvider(backend: Backend, variables: Variables): Provider {
  const { keyVariable, urlVariable, hosted, endpoint, credentials } = PROVIDERS[backend];
  const key = variables[keyVariable]?.trim();
  if (!key) throw invalid(`the live tier needs ${keyVariable}`, "Set it in the environment or in .env.");
  if (/[^!-~]/.test(key))
    throw invalid(`${keyVariable} holds a space or a character that no key has`, "Copy it again.");
  const address = (variables[urlVariable]?.trim() || hosted).replace(/\/+$/, "") + endpoint;
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw invalid(`${urlVariable} is not an HTTP URL`, `Write it like ${hosted}, or unset it.`);
  }
  return { url: new URL(address), key, credentials: credentials(key) };
}

export interface ForwardOptions {
  live: Config["live"];
  /** Where keys and addresses are read. */
  variables: Variables;
  report(problem: string): void;
  /** For the provider's faults, which say nothing of the system under test. */
  block(problem: string): void;
}

/** The client's other headers stay behind, its stand-in key among them. */
const PASSED_HEADERS = ["anthropic-version", "anthropic-beta", "accept", "user-agent"];

/** Statuses that blame the request itself. */
const BAD_REQUEST = [400, 413, 422];

async function send({ raw }: ModelRequest, provider: Provider, model: string | undefined, signal: AbortSignal) {
  const passed = Object.entries(raw.headers).filter(([name]) => PASSED_HEADERS.includes(name)) as [string, string][];
  // The client chooses the query alone: the key goes to one endpoint, and follows no redirect.
  const url = new URL(provider.url);
  url.search = raw.path.split("?")[1] ?? "";
  const response = await fetch(url, {
    method: "POST",
    headers: { ...Object.fromEntries(passed), "content-type": "application/json", ...provider.credentials },
    body: model ? JSON.stringify({ ...JSON.parse(raw.body), model }) : raw.body,
    redirect: "error",
    signal,
  });
  const body = await response.text();
  return {
    status: response.status,
    contentType: response.headers.get("content-type") ?? "application/json",
    // A refusal may quote the key. Local servers take any word for one, and a word may be in an honest reply.
    body: response.ok && provider.key.length < 16 ? body : body.replaceAll(provider.key, redactedMarker("API key")),
  };
}

/** The live tier: each request goes to the provider with the real key, and its response comes back unchanged. */
export function createForwardingResponder({ live, variables, report, block }: ForwardOptions): Responder {
  let forwarded = 0;
  /** The provider's faults, by request body. A retry that succeeds makes one good. */
  const faults = new Map<string, string>();

  async function forward(request: ModelRequest, signal: AbortSignal): Promise<Reply> {
    const provider = findProvider(request.backend, variables);
    const verbatim = await send(request, provider, live.model, signal);
    const { status, body } = verbatim;
    if (status < 300) {
      const reply = readResponse(request.backend, body);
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
