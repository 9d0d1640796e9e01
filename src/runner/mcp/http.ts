// The two HTTP transports. The SDK's own round large integers, and drop or throw on whatever they cannot validate.
import { setTimeout as sleep } from "node:timers/promises";
import type { EventSourceMessage } from "eventsource-parser";
import { STATELESS_REVISION } from "../../core/formats/mcp-server.ts";
import { shorten } from "../../util/text.ts";
import { endsWithin, StepFailure } from "../process/failure.ts";
import { type HttpClient, type HttpResponse, isSuccess, mediaTypeOf, withoutCookies } from "./http-client.ts";
import type { Fields, Outgoing, Receiver, Transport } from "./wire.ts";

const [JSON_TYPE, STREAM_TYPE] = ["application/json", "text/event-stream"];

/** The wait before a stream is opened again, unless the server names one. */
const RETRY_MS = 250;

/** How long ft waits for the head of the server's own stream, which some servers hold back until its first event. */
const LISTEN_MS = 500;

/** How long a server gets to answer DELETE, and then to end its streams. */
const [DELETE_MS, DRAIN_MS] = [2000, 100];

const isStream = (response: HttpResponse) => isSuccess(response) && mediaTypeOf(response) === STREAM_TYPE;

const describe = (response: HttpResponse) =>
  `HTTP ${response.statusCode} and ${mediaTypeOf(response) || "no content type"}`;

/** Tells the message of its response. False if that is a refusal. */
async function isAccepted(response: HttpResponse, message: Outgoing, http: HttpClient): Promise<boolean> {
  const { statusCode: status, headers, challenges } = response;
  message.onResponse?.({ status, headers: withoutCookies(headers), ...(challenges.length > 0 && { challenges }) });
  if (!isSuccess(response)) message.refuse(status, await http.discard(response));
  return isSuccess(response);
}

function deliver(text: string, receiver: Receiver, origin?: Outgoing): void {
  if (text.trim() && !receiver.receive(text, origin))
    receiver.breach("json-rpc", `the server sent what is not a JSON-RPC message: ${shorten(text.trim(), 200)}`, origin);
}

function deliverEvent({ event = "message", data }: EventSourceMessage, receiver: Receiver, origin?: Outgoing): void {
  if (event === "message") deliver(data, receiver, origin);
  else receiver.wire.received(`event: ${event}\ndata: ${data}`);
}

/** Where a stream had got to, for opening it again. */
interface Position {
  lastId?: string | undefined;
  retryMs: number;
}

export class StreamableHttp implements Transport {
  private session: string | undefined;
  private shutdown: Fields | undefined;
  private wasAborted = false;
  private readonly closing = new AbortController();
  private readonly streams = new Set<Promise<unknown>>();

  constructor(
    private readonly url: URL,
    private readonly http: HttpClient,
    private readonly receiver: Receiver,
  ) {}

  private headers(own: Record<string, string | undefined>): Record<string, string> {
    const all = { "mcp-session-id": this.session, "mcp-protocol-version": this.receiver.revision, ...own };
    return Object.fromEntries(Object.entries(all).filter((entry): entry is [string, string] => entry[1] !== undefined));
  }

  async send(message: Outgoing): Promise<void> {
    const { text: body, signal, isRequest, method } = message;
    const headers = this.headers({
      accept: `${JSON_TYPE}, ${STREAM_TYPE}`,
      "content-type": JSON_TYPE,
      ...message.headers,
    });
    const response = await this.http.request({ method: "POST", url: this.url, headers, body, signal });
    if (method === "initialize") this.keepSession(response);
    if (!(await isAccepted(response, message, this.http))) return;
    const breach = (problem: string) => this.receiver.breach("http-transport", problem, message);
    if (!isRequest && response.statusCode !== 202)
      breach(`the server took ${method ?? "an answer"} with HTTP ${response.statusCode}, where 202 is required`);
    if (isStream(response)) {
      if (isRequest) await this.readAnswer(response, message);
      else this.track(this.readStream(response, { retryMs: RETRY_MS }, message));
      return;
    }
    const { text, broke } = await this.http.readText(response);
    if (!isRequest) {
      // "Accepted" is what Express writes for a bare 202.
      if (/^\s*[[{]/.test(text)) deliver(text, this.receiver, message);
      else if (text) this.receiver.wire.received(text);
      return;
    }
    if (mediaTypeOf(response) !== JSON_TYPE) breach(`the server answered ${method} with ${describe(response)}`);
    deliver(text, this.receiver, message);
    const words = text.trim() ? `only this: ${shorten(text.trim(), 300)}` : "no body";
    if (message.isOpen())
      throw new StepFailure("crash", broke ?? `the server sent ${describe(response)} with ${words}`);
  }

  private keepSession({ headers }: HttpResponse): void {
    this.session = [headers["mcp-session-id"]].flat()[0];
    if (this.session !== undefined && !/^[!-~]+$/.test(this.session))
      this.receiver.breach("http-transport", "the session id must hold only visible ASCII characters");
  }

  private track<T>(reading: Promise<T>): Promise<T> {
    this.streams.add(reading);
    void Promise.allSettled([reading]).then(() => this.streams.delete(reading));
    return reading;
  }

  private readStream(response: HttpResponse, position: Position, origin?: Outgoing) {
    return this.http.readEvents(
      response,
      (event) => {
        position.lastId = event.id || position.lastId;
        deliverEvent(event, this.receiver, origin);
      },
      (milliseconds) => {
        position.retryMs = Math.min(milliseconds, 2 ** 31 - 1);
      },
    );
  }

  private openStream({ lastId }: Position): Promise<HttpResponse> {
    const headers = this.headers({ accept: STREAM_TYPE, "last-event-id": lastId });
    return this.http.request({ method: "GET", url: this.url, headers });
  }

  /** A server that numbers its events may end a stream early, and give the rest on the next one. */
  private async readAnswer(first: HttpResponse, message: Outgoing): Promise<void> {
    const position: Position = { retryMs: RETRY_MS };
    for (let response = first; ; ) {
      const before = position.lastId;
      const broke = await this.track(this.readStream(response, position, message));
      if (!message.isOpen()) return;
      const failure = new StepFailure("crash", broke ?? "the server ended the stream");
      if (position.lastId === before || this.receiver.revision === STATELESS_REVISION) throw failure;
      await sleep(position.retryMs, undefined, { signal: this.closing.signal });
      response = await this.openStream(position).catch(() => Promise.reject(failure));
      if (isStream(response)) continue;
      await this.http.discard(response);
      throw failure;
    }
  }

  /** Opens the stream on which the server sends what belongs to no request. */
  async listen(): Promise<void> {
    const position: Position = { retryMs: RETRY_MS };
    const first = this.openStream(position);
    const keepListening = async () => {
      for (let response = await first; ; response = await this.openStream(position)) {
        if (!isStream(response)) {
          if (response === (await first) && ![401, 403, 405].includes(response.statusCode)) {
            const problem = `the server answered GET with ${describe(response)}, where a stream or 405 is required`;
            this.receiver.breach("http-transport", problem);
          }
          return this.http.discard(response);
        }
        await this.readStream(response, position);
        await sleep(position.retryMs, undefined, { signal: this.closing.signal });
      }
    };
    // A server that has gone shows at the next request.
    this.track(keepListening());
    await endsWithin(first, LISTEN_MS);
  }

  async close(): Promise<void> {
    this.closing.abort();
    if (this.session !== undefined) {
      const shutdown: Fields = { by: "DELETE" };
      this.shutdown = shutdown;
      const deleting = this.http.request({ method: "DELETE", url: this.url, headers: this.headers({}) });
      const read = (response: HttpResponse) => {
        shutdown.status = response.statusCode;
        return this.http.discard(response);
      };
      await endsWithin(deleting.then(read), DELETE_MS);
      if (!shutdown.status && !this.wasAborted)
        this.receiver.breach("http-transport", "the server gave no answer to the DELETE of its session");
    }
    await endsWithin(Promise.allSettled(this.streams), DRAIN_MS);
    await this.http.destroy();
  }

  abort(): void {
    this.wasAborted = true;
    this.closing.abort();
    void this.http.destroy();
  }

  evidence = () => ({ ...(this.shutdown && { shutdown: this.shutdown }) });
}

/** The transport of revision 2024-11-05: every answer comes on one stream, whose first event says where to post. */
export class HttpWithSse implements Transport {
  private endpoint: Promise<URL | undefined> | undefined;

  constructor(
    private readonly url: URL,
    private readonly http: HttpClient,
    private readonly receiver: Receiver,
  ) {}

  private async openStream(first: Outgoing): Promise<URL | undefined> {
    const response = await this.http.request({ method: "GET", url: this.url, headers: { accept: STREAM_TYPE } });
    if (!(await isAccepted(response, first, this.http))) return undefined;
    if (!isStream(response)) {
      const words = shorten((await this.http.discard(response)).trim(), 300);
      throw new StepFailure("crash", `the server sent ${describe(response)} in place of a stream (${words})`);
    }
    return new Promise((resolve) => {
      const onEvent = (event: EventSourceMessage) => {
        deliverEvent(event, this.receiver);
        if (event.event !== "endpoint") return;
        const endpoint = URL.canParse(event.data, this.url.href) ? new URL(event.data, this.url) : undefined;
        if (endpoint?.origin === this.url.origin) resolve(endpoint);
        else this.receiver.end(`the server named an endpoint on another origin, ${shorten(event.data, 200)},`);
      };
      void this.http
        .readEvents(response, onEvent)
        .then((broke) => this.receiver.end(broke ?? "the server ended the stream"));
    });
  }

  async send(message: Outgoing): Promise<void> {
    this.endpoint ??= this.openStream(message);
    const url = await this.endpoint;
    if (!url) return;
    const { revision } = this.receiver;
    const headers = { "content-type": JSON_TYPE, ...(revision && { "mcp-protocol-version": revision }) };
    const response = await this.http.request({ method: "POST", url, headers, body: message.text });
    if (await isAccepted(response, message, this.http)) await this.http.discard(response);
  }

  close = () => this.http.destroy();
  abort = () => void this.http.destroy();
  evidence = () => ({});
}
