import type { Variables } from "../../redact/secret-values.ts";
import type { Config } from "../../suite/config.ts";
import { messageOf } from "../../support/errors.ts";
import { redactedMarker } from "../../support/markers.ts";
import { type ModelRequest, NO_USAGE, type Reply, type Responder } from "../exchange.ts";
import { findProvider, type Provider } from "./provider.ts";
import { readResponse } from "./read-response.ts";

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
