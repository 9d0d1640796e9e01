import type { IncomingHttpHeaders } from "node:http";
import type { Backend } from "../../core/formats/settings.ts";

export interface ToolCall {
  id: string;
  tool: string;
  input: unknown;
}

export type Message =
  | { role: "user" | "system"; text: string }
  | { role: "assistant"; text: string; calls: ToolCall[] }
  | { role: "tool"; text: string; id: string; isError: boolean };

/** What a request says, in the same shape for every backend. */
export interface Conversation {
  system: string;
  tools: { name: string; description: string; schema: unknown }[];
  messages: Message[];
}

export interface ModelRequest extends Conversation {
  backend: Backend;
  /** `main`, or the name of the marker that its system prompt holds. */
  kind: string;
  model: string;
  stream: boolean;
  /** As received. `path` has its query. */
  raw: { path: string; headers: IncomingHttpHeaders; body: string };
}

export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
}

export interface Reply {
  text?: string;
  thinking?: string;
  calls: ToolCall[];
  usage: Usage;
  error?: { status: number; message: string };
  /** Drops the connection before the ending. */
  cut?: boolean;
  /** The ending waits for this, after the content has been streamed. */
  ending?: Promise<void>;
  /** A provider's own response, sent in place of a rendering of the fields above. */
  verbatim?: { status: number; contentType: string; body: string };
}

/** One request and what became of it. */
export interface Exchange {
  request: ModelRequest;
  /** Milliseconds since the server started. */
  atMs: number;
  reply?: Reply;
  /** Whether what a held reply waited for came about. */
  held?: "met" | "expired";
  open: boolean;
}

/** Decides what the model says: the seam between the server and the tiers. */
export interface Responder {
  /** `signal` aborts when the client hangs up. A throw becomes an HTTP 400 and fails the run. */
  respond(exchange: Exchange, signal: AbortSignal): Reply | Promise<Reply>;
  /** Runs once, after the last step. */
  finish?(): void | Promise<void>;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0 };

/** All the text that a request puts before the model. */
export const textOf = ({ system, messages }: Conversation): string =>
  [system, ...messages.map(({ text }) => text)].join("\n");
