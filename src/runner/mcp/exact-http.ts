import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type JSONRPCMessage, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { type EventSourceMessage, EventSourceParserStream } from "eventsource-parser/stream";
import { mapStrings, tryParseJson } from "../../util/json.ts";

// The SDK's HTTP transport calls JSON.parse and JSON.stringify itself, which round or refuse a large integer. So each
// one passes through it as a tagged string, and is an integer again on the other side.

type Fetch = (input: string | URL, init?: RequestInit) => Promise<Response>;

const TAG = randomUUID();
const TAGGED = new RegExp(`"${TAG}(-?\\d+)"`, "g");

const toTaggedJson = (value: unknown) =>
  JSON.stringify(value, (_, item) => (typeof item === "bigint" ? TAG + item : item));
const untagJson = (text: string) => text.replace(TAGGED, "$1");
const untag = (value: unknown) =>
  mapStrings(value, (text) => (text.startsWith(TAG) ? BigInt(text.slice(TAG.length)) : text), String);

/** A text that JSON.parse reads without loss is left as it came. */
function tagJson(text: string): string {
  const exact = tryParseJson(text);
  return exact === undefined || isDeepStrictEqual(exact, JSON.parse(text)) ? text : toTaggedJson(exact);
}

function tagEvents(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let retry: number | undefined;
  const write = new TransformStream<EventSourceMessage, string>({
    transform({ id, event, data }, output) {
      const fields = Object.entries({ id, event, retry }).filter(([, value]) => value !== undefined);
      const lines = tagJson(data).split("\n");
      const all = [...fields, ...lines.map((line) => ["data", line])];
      output.enqueue(`${all.map(([name, value]) => `${name}: ${value}\n`).join("")}\n`);
    },
    flush: (output) => output.enqueue(retry === undefined ? "" : `retry: ${retry}\n\n`),
  });
  const onRetry = (milliseconds: number) => {
    retry = milliseconds;
  };
  return body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream({ onRetry }))
    .pipeThrough(write)
    .pipeThrough(new TextEncoderStream());
}

const tagging =
  (fetch: Fetch): Fetch =>
  async (input, init) => {
    const response = await fetch(
      input,
      typeof init?.body === "string" ? { ...init, body: untagJson(init.body) } : init,
    );
    if (!response.body) return response;
    const type = response.headers.get("content-type") ?? "";
    const isStream = response.ok && (init?.method === "GET" || /^text\/event-stream/i.test(type));
    return new Response(isStream ? tagEvents(response.body) : tagJson(await response.text()), response);
  };

/** The SDK's streamable HTTP transport, with values as exact as `parseExactJson` and `stringifyJson` keep them. */
export function exactHttpTransport(url: URL, headers: Record<string, string> | undefined, fetch: Fetch): Transport {
  const sdk = new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch: tagging(fetch) });
  const transport: Transport = {
    hasPerRequestStream: sdk.hasPerRequestStream,
    get sessionId() {
      return sdk.sessionId;
    },
    setProtocolVersion: (version) => sdk.setProtocolVersion(version),
    start: () => sdk.start(),
    close: () => sdk.close(),
    send: (message, options) =>
      sdk.send(JSON.parse(toTaggedJson(message)), options).catch((error) => {
        // A refusal quotes the body.
        if (error instanceof Error && error.message.includes(TAG)) error.message = untagJson(error.message);
        throw error;
      }),
  };
  sdk.onmessage = (message) => transport.onmessage?.(untag(message) as JSONRPCMessage);
  sdk.onerror = (error) => transport.onerror?.(error);
  sdk.onclose = () => transport.onclose?.();
  return transport;
}
