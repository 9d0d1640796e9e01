import type { Dispatcher } from "undici";
import * as z from "zod";
import type { Config } from "../../core/formats/config.ts";
import { redactedMarker } from "../../core/formats/markers.ts";
import type { Variables } from "../../core/redact/secret-values.ts";
import { messageOf } from "../../util/errors.ts";
import { ResponseReader } from "../protocols/response-reader.ts";
import { loadProtocols } from "../registry.ts";
import {
  type Exchange,
  errorReply,
  type Head,
  type ModelError,
  type ModelRequest,
  type Relay,
  type Reply,
  type Responder,
} from "../traffic/exchange.ts";
import type { Blame } from "../traffic/unanswered.ts";
import { blameFor, isRetry } from "./faults.ts";
import { findProvider, openConnections, type Provider, SHORTEST_SECRET, upstreamRequest } from "./provider.ts";

export interface ForwardOptions extends Blame {
  live: Config["live"];
  /** Where keys, addresses and proxies are read. */
  variables: Variables;
}

/** The response headers that a client acts on. */
const RETURNED_HEADERS = /^(content-type|retry-after(-ms)?|x-should-retry|(x-)?request-id|(anthropic|x)-ratelimit-.+)$/;
const SHOWN_CHARACTERS = 500;

function headOf({ statusCode: status, headers }: Dispatcher.ResponseData, provider: Provider): Head {
  const returned = Object.entries(headers).filter(([name]) => RETURNED_HEADERS.test(name));
  const given = Object.fromEntries(
    returned.map(([name, value]) => [name, withoutKeys(String(value), provider, { status: 200 })]),
  );
  return { status, headers: { "content-type": "application/json", ...given } };
}

/** An error may quote the key. A short key, such as "any" for a local server, may be an ordinary word of a reply. */
const withoutKeys = (text: string, { secrets }: Provider, { status }: Pick<Head, "status">) =>
  secrets
    .filter(({ length }) => status >= 300 || length >= SHORTEST_SECRET)
    .reduce((sofar, secret) => sofar.replaceAll(secret, redactedMarker("API key")), text);

function unusable(cause: unknown): ModelError {
  const why = cause instanceof z.ZodError ? z.prettifyError({ issues: cause.issues.slice(0, 1) }) : messageOf(cause);
  return { status: 502, message: `no usable response came from the provider: ${why}` };
}

/** A body in runs of whole lines, so that `clean` never meets a key that is cut in two. */
async function* linesOf(body: AsyncIterable<Uint8Array>, clean: (text: string) => string): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let unread = "";
  for await (const chunk of body) {
    unread += decoder.decode(chunk, { stream: true });
    const end = unread.lastIndexOf("\n") + 1;
    if (end) yield clean(unread.slice(0, end));
    unread = unread.slice(end);
  }
  if (unread) yield clean(unread);
}

/** Reads a successful response. With `relay`, the client gets it as it arrives, all but the last event. */
async function receive(lines: AsyncIterable<string>, head: Head, reader: ResponseReader, relay: Relay | undefined) {
  let held = "";
  let broken: string | undefined;
  try {
    for await (const text of lines) {
      reader.push(text);
      // The last event waits until the server knows the reply, which the client's next request may refer to.
      if (relay && !reader.sawLast) relay(head, text);
      else held += text;
      if (reader.sawLast) break;
    }
  } catch (error) {
    broken = messageOf(error);
  }
  return { verbatim: { ...head, text: held }, broken };
}

/** The live tier: each request goes to the provider with the real key, and its response comes back unchanged. */
export function createForwardingResponder({ live, variables, report, block }: ForwardOptions): Responder {
  let forwarded = 0;
  let connections: Promise<Dispatcher> | undefined;
  /** The errors that no retry has made good so far. */
  let faults: { exchange: Exchange; error: ModelError }[] = [];

  async function forward(request: ModelRequest, signal: AbortSignal, relay: Relay | undefined): Promise<Reply> {
    const protocol = (await loadProtocols())[request.backend];
    const provider = findProvider(protocol, variables);
    connections ??= openConnections(variables);
    const sent = upstreamRequest(protocol, provider, request, live.model);
    const response = await (await connections).request({ ...sent, signal });
    const head = headOf(response, provider);
    const { status } = head;
    if (status >= 300) {
      const text = withoutKeys(await response.body.text(), provider, head);
      if (status < 400) throw new Error(`it answered ${status}, and ft follows no redirect`);
      const message = `the provider answered ${status}: ${text.slice(0, SHOWN_CHARACTERS)}`;
      return { ...errorReply({ status, message }), verbatim: { ...head, text } };
    }
    const lines = linesOf(response.body, (text) => withoutKeys(text, provider, head));
    const streaming = request.stream && !head.headers["content-type"]?.includes("html");
    const reader = new ResponseReader(protocol, request);
    const { verbatim, broken } = await receive(lines, head, reader, streaming ? relay : undefined);
    let reply: Reply;
    try {
      reply = reader.read();
    } catch (error) {
      // The client has had a part of it already, so it gets the rest too.
      if (streaming) return { ...errorReply(unusable(error)), verbatim };
      throw error;
    }
    if (reply.error) {
      const message = `the provider sent an error in its reply: ${reply.error.message.slice(0, SHOWN_CHARACTERS)}`;
      return { ...reply, error: { ...reply.error, message }, verbatim };
    }
    if (!reply.cut || (signal.aborted && reply.body)) return { ...reply, verbatim };
    const why = broken ?? `it has no ending${verbatim.text && `: ${verbatim.text.slice(0, SHOWN_CHARACTERS)}`}`;
    if (!streaming || signal.aborted) throw new Error(why);
    return { ...reply, error: unusable(why), verbatim, cut: broken !== undefined };
  }

  return {
    async respond(exchange, signal, relay) {
      if (++forwarded > live.maxRequests) {
        throw new Error(`the scenario went over ft.yaml's live.maxRequests (${live.maxRequests})`);
      }
      // Only a request that began after an error can be the retry of it.
      const earlier = faults;
      const reply = await forward(exchange.request, signal, relay).catch((error) => {
        if (signal.aborted) throw error;
        return errorReply(unusable(error));
      });
      if (reply.cut && !reply.error) return reply;
      // A retry settles the error before it: with a success, or with its own error.
      faults = faults.filter((fault) => !earlier.includes(fault) || !isRetry(fault.exchange, fault.error, exchange));
      if (reply.error) faults.push({ exchange, error: reply.error });
      return reply;
    },
    async finish() {
      const protocols = await loadProtocols();
      const blamed = faults.map(({ exchange: { request }, error }) =>
        blameFor(request, error, protocols[request.backend], live.model),
      );
      const distinct = new Map(blamed.map(({ who, problem }) => [problem, who]));
      for (const [problem, who] of distinct) (who === "system" ? report : block)(problem);
      await connections?.then((open) => open.destroy()).catch(() => {});
    },
  };
}
