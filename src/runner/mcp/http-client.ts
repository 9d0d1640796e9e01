import { createParser, type EventSourceMessage } from "eventsource-parser";
import undici, { type Dispatcher } from "undici";
import { redactedMarker } from "../../core/formats/markers.ts";
import { messageOf } from "../../util/errors.ts";
import { VERSION } from "../../util/package.ts";
import { createTextDecoder } from "../process/bounded-output.ts";
import type { Authoriser } from "./oauth-client.ts";
import { type Fields, MAX_MESSAGE_BYTES, type Receiver, TOO_LARGE } from "./wire.ts";

const MOST_REDIRECTS = 5;

export interface HttpRequest {
  method: "GET" | "POST" | "DELETE";
  url: URL;
  headers: Record<string, string>;
  body?: string | undefined;
  signal?: AbortSignal | undefined;
}

export type HttpResponse = Dispatcher.ResponseData & { challenges: Fields[] };

export const isSuccess = ({ statusCode }: HttpResponse) => statusCode >= 200 && statusCode < 300;

export const mediaTypeOf = ({ headers }: HttpResponse) =>
  String(headers["content-type"] ?? "")
    .replace(/;.*/s, "")
    .trim()
    .toLowerCase();

/** A cookie is often a key, and has no shape by which redaction would know it. */
export const withoutCookies = (headers: object): Fields =>
  Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      /^(set-)?cookie$/.test(name) ? redactedMarker("cookie") : value,
    ]),
  );

/** A 301, 302 or 303 would turn a POST into a GET, and so lose the message. */
const isFollowed = (status: number, method: string) =>
  [307, 308, ...(method === "GET" ? [301, 302, 303] : [])].includes(status);

/** One connection's HTTP requests. It adds the user's headers and a token, and records each request and response. */
export class HttpClient {
  private readonly headers: Record<string, string>;

  constructor(
    private readonly receiver: Receiver,
    private readonly dispatcher: Dispatcher,
    headers: Record<string, string> | undefined,
    private readonly authoriser: Authoriser | undefined,
  ) {
    this.headers = Object.fromEntries(new Headers(headers));
  }

  async request(request: HttpRequest): Promise<HttpResponse> {
    const challenges: Fields[] = [];
    // The end of a session is not worth a new token.
    const authorise = request.method === "DELETE" ? undefined : this.authoriser?.forRequest();
    for (;;) {
      const response = Object.assign(await this.follow(request), { challenges });
      const { statusCode: status, headers } = response;
      const challenge = [headers["www-authenticate"] ?? []].flat().join(", ");
      const getToken = authorise?.(status, challenge);
      if (!getToken) return response;
      await this.discard(response);
      challenges.push({ status, challenge });
      await getToken();
    }
  }

  private async follow({ method, url: first, headers: own, body, signal }: HttpRequest) {
    for (let url = first, redirects = 0; ; redirects++) {
      // What the user gave may be a key, which another origin must not see.
      const given = url.origin === first.origin && { ...this.headers, ...this.authoriser?.headers() };
      const headers = { "user-agent": `ft/${VERSION}`, ...own, ...given };
      this.receiver.wire.sent(body, { http: `${method} ${url}`, headers: withoutCookies(headers) });
      const response = await undici.request(url, { method, headers, body, signal, dispatcher: this.dispatcher });
      // An aborted body that nobody reads would throw.
      response.body.on("error", () => {});
      const { statusCode: status } = response;
      this.receiver.wire.add({ status, headers: withoutCookies(response.headers) });
      const location = String(response.headers.location ?? "");
      if (!location || !isFollowed(status, method) || redirects >= MOST_REDIRECTS) return response;
      await this.discard(response);
      url = new URL(location, url);
    }
  }

  /** Each piece of a body as text. One that grows too large between two messages ends the connection. */
  private async read({ body }: Dispatcher.ResponseData, take: (text: string) => boolean): Promise<string | undefined> {
    const decode = createTextDecoder();
    let size = 0;
    try {
      for await (const chunk of body) {
        size += chunk.length;
        if (size > MAX_MESSAGE_BYTES) {
          this.receiver.end(TOO_LARGE, true);
          return TOO_LARGE;
        }
        if (take(decode(chunk))) size = 0;
      }
      take(decode());
      return undefined;
    } catch (error) {
      return `the server dropped the connection (${messageOf(error)})`;
    }
  }

  /** `broke` is why the body ended early. */
  async readText(response: Dispatcher.ResponseData): Promise<{ text: string; broke: string | undefined }> {
    let text = "";
    const broke = await this.read(response, (piece) => {
      text += piece;
      return false;
    });
    return { text: text.replace(/^\uFEFF/, ""), broke };
  }

  /** Reads a body that holds no message, and records it. */
  async discard(response: Dispatcher.ResponseData): Promise<string> {
    const { text } = await this.readText(response);
    if (text) this.receiver.wire.received(text);
    return text;
  }

  /** Reads a stream of events to its end, and gives the reason if it broke. */
  async readEvents(
    response: HttpResponse,
    onEvent: (event: EventSourceMessage) => void,
    onRetry?: (milliseconds: number) => void,
  ): Promise<string | undefined> {
    const { wire } = this.receiver;
    let events = 0;
    let isOver = false;
    const parser = createParser({
      onRetry,
      onError: ({ line }) => line && wire.received(line),
      onEvent(event) {
        events++;
        // An event that the stream's end cut short is never delivered, but its words are kept.
        if (isOver) wire.received(event.data);
        else onEvent(event);
      },
    });
    const broke = await this.read(response, (piece) => {
      const before = events;
      parser.feed(piece);
      return events > before;
    });
    isOver = true;
    parser.feed("\n\n");
    return broke;
  }

  destroy(): Promise<void> {
    return this.dispatcher.destroy();
  }
}
