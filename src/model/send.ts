import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { stringifyJson } from "../util/json.ts";
import type { WireProtocol } from "./protocols/protocol.ts";
import type { Body, Head, ModelError, ModelRequest, Reply } from "./traffic/exchange.ts";

export function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}): void {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(stringifyJson(body));
}

export function sendError(response: ServerResponse, protocol: WireProtocol, error: ModelError): void {
  const { retryAfterMs: ms } = error;
  // `retry-after` only holds whole seconds.
  const wait = ms !== undefined && { "retry-after": Math.ceil(ms / 1000), ...(ms % 1000 && { "retry-after-ms": ms }) };
  sendJson(response, error.status, protocol.writeError(error), { ...wait, ...error.headers });
}

export function sendPart(response: ServerResponse, { status, headers }: Head, text: string): void {
  if (!response.headersSent) response.writeHead(status, headers);
  response.write(text);
}

/** Ends early when the client hangs up. */
async function pause(ms: number | undefined, hungUp: AbortSignal): Promise<void> {
  if (!ms || hungUp.aborted) return;
  await (ms === Infinity ? once(hungUp, "abort") : sleep(ms, undefined, { signal: hungUp }).catch(() => {}));
}

function partsOf(protocol: WireProtocol, request: ModelRequest, body: Body, error: ModelError | undefined) {
  if (!request.stream) {
    return { contentType: "application/json", content: [], ending: [stringifyJson(protocol.toWhole?.(body) ?? body)] };
  }
  const stream = protocol.toStream(body, request);
  const ending = error ? protocol.writeStreamError(error, body, stream) : stream.ending;
  return { contentType: "text/event-stream", ...stream, ending };
}

/** Puts a reply on the wire, as slowly and as badly as it says. */
export async function sendReply(
  response: ServerResponse,
  protocol: WireProtocol,
  { request, reply }: { request: ModelRequest; reply: Reply },
  hungUp: AbortSignal,
): Promise<void> {
  const { verbatim, error, body, paceMs } = reply;
  const close = (text = "") => void (reply.cut ? response.socket?.end() : response.end(text));
  await pause(reply.delayMs, hungUp);
  if (verbatim) {
    sendPart(response, verbatim, verbatim.text);
    // A response holds back what is written to it until the next tick.
    if (reply.cut) await sleep(0);
    return close();
  }
  if (error && !(error.midStream && request.stream && body)) return sendError(response, protocol, error);
  if (!body) return void response.destroy();
  const { contentType, content, ending } = partsOf(protocol, request, body, error);
  response.writeHead(200, { "content-type": contentType });
  if (!(paceMs || reply.stallMs || reply.ending || reply.cut || error)) return close([...content, ...ending].join(""));
  for (const text of paceMs && content.length ? content : [content.join("")]) {
    response.write(text);
    await pause(paceMs, hungUp);
    if (hungUp.aborted) break;
  }
  await reply.ending;
  await pause(reply.stallMs, hungUp);
  if (!hungUp.aborted) close(ending.join(""));
}
