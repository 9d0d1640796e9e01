import type { Body, Exchange, ModelError, ModelRequest, ReadRequest, Reply } from "../traffic/exchange.ts";

/** All that is particular to one provider's API. The folder named after a backend exports it as `protocol`. */
export interface WireProtocol {
  /** Whether a POST to this path asks the model for a reply. Paths here have no query. */
  matches(path: string): boolean;
  /** The answer to a POST that needs no model, such as a count of tokens; nothing for any other path. */
  answerWithoutModel(path: string, tokens: number): object | undefined;
  /** What the provider's own clients send and need no answer to, written as under a target's `harmless`. */
  harmless?: string[];
  /** The largest body that the provider takes. */
  maxBytes: number;
  /** Throws on a body that is no request of this API. Some APIs name the model and ask for a stream in the path. */
  readRequest(body: unknown, path: string, recall: Recall): ReadRequest;

  /** A reply in the provider's form. `serial` counts the server's requests. */
  writeReply(reply: Reply, request: ModelRequest, serial: number): Body;
  /** Throws on a body that is no reply of this API. */
  readReply(body: Body, request: ModelRequest): Reply;
  /** What a later request may know this reply by, beside the ids of its calls. */
  namesOf?(body: Body, request: ModelRequest): string[];
  /** For an API whose streams can say more than a whole response: drops that surplus. */
  toWhole?(body: Body): Body;
  toStream(body: Body, request: ModelRequest): Stream;
  /** The inverse of `toStream`, for the data of the events so far. Throws on one that is not of this API. */
  fromStream(events: Body[]): Assembled;
  /** Whether a client may take this event for the end, and send its next request. */
  isLastEvent(event: Body): boolean;

  writeError(error: ModelError): object;
  /** The events that end a stream with an error. `sent` came before them. */
  writeStreamError(error: ModelError, body: Body, sent: Stream): string[];
  /** How the provider says that a prompt does not fit the model. */
  contextLengthError: ModelError;

  /** The variables that the provider's SDKs read, and what they expect after the host in the base URL. */
  client: { keyVariable: string; urlVariable: string; basePath: string };
  upstream: Upstream;
}

/** The latest exchange whose reply had a call with this id, or this name among its `namesOf`. */
export type Recall = (name: string) => Exchange | undefined;

/** The ending is separate so that a script can delay it or leave it out. */
export interface Stream {
  content: string[];
  ending: string[];
  /** Server-sent events, unless this is given. */
  contentType?: string;
}

export interface Assembled {
  body: Body;
  ended: boolean;
  /** What the stream held that `body` does not. */
  lost: string[];
}

/** How the live tier reaches the provider. */
export interface Upstream {
  baseUrl: string;
  /** Each variable that may hold a key, with the header that carries it. Of two for one header, the first wins. */
  keys: { variable: string; header: string; prefix?: string }[];
  /** Further headers, by the variable that the provider's SDKs read each from. */
  headerVariables?: Record<string, string>;
  /** The variable that holds any other headers, as lines of `Name: value`. */
  customHeadersVariable?: string;
  /** The client's headers and query parameters that are passed on. Never list one that carries a key. */
  passedHeaders: string[];
  passedQuery: string[];
  /** Finds a fault of the account in an error whose status blames the request. */
  accountFault: RegExp;
  /** The path under the base URL, and the body. `model`, if given, replaces the one that the client asked for. */
  prepare(request: ModelRequest, model: string | undefined): { path: string; body: string };
}
