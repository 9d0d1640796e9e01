import type { IncomingHttpHeaders } from "node:http";
import type { Stop } from "../../core/formats/script.ts";
import type { Backend } from "../../core/formats/settings.ts";

/** A JSON object in a provider's own form. */
export type Body = Record<string, unknown>;

export interface ToolCall {
  id: string;
  tool: string;
  /** Text for a free-text tool, and for arguments that are not JSON. */
  input: unknown;
  /** The arguments as they are to be written, where a script gives them so. */
  arguments?: string;
}

export interface AssistantMessage {
  role: "assistant";
  text: string;
  calls: ToolCall[];
  /** The reasoning that the client sent back. */
  thinking?: string;
  /** How many signed or encrypted pieces of reasoning came with it. */
  signatures?: number;
}

export type Message =
  | { role: "user" | "system"; text: string }
  | AssistantMessage
  | { role: "tool"; text: string; id: string; isError: boolean };

export interface Tool {
  /** `NAMESPACE.NAME` for a tool in a namespace, and the type for a provider's own tool that has no name. */
  name: string;
  description: string;
  schema: unknown;
  /** Absent for a function. `custom` takes free text. */
  type?: string;
}

/** What a request says, in the same shape for every backend. */
export interface Conversation {
  system: string;
  tools: Tool[];
  /** With the earlier ones that the request only refers to. */
  messages: Message[];
}

export interface ReadRequest extends Conversation {
  model: string;
  stream: boolean;
  /** The JSON schema that the reply must follow. */
  schema?: unknown;
  /** The request lists tools, but forbids their use. */
  toolsOff?: boolean;
  /** Why the provider would refuse it, though ft can read it. */
  fault?: ModelError;
  /** What the protocol needs for the reply, or for a later request that continues this one. */
  notes?: Body;
}

export interface ModelRequest extends ReadRequest {
  backend: Backend;
  /** `main`, or the name of the kind whose markers it has. */
  kind: string;
  /** As received. `path` has its query. */
  raw: { path: string; headers: IncomingHttpHeaders; body: string };
}

/** `input` leaves out what was read from the cache or written to it. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite?: number;
}

export interface ModelError {
  status: number;
  message: string;
  /** OpenAI's code for it, such as `context_length_exceeded`. */
  code?: string;
  retryAfterMs?: number;
  headers?: Record<string, string>;
  /** It came, or is to come, as an event after the content of a stream. */
  midStream?: boolean;
}

export interface Reply {
  text?: string;
  thinking?: string;
  calls: ToolCall[];
  usage: Usage;
  /** Absent when the calls, or their absence, say it. `other` is a reason that ft has no word for. */
  stop?: Stop | "other";
  /** The provider's own word for `stop`. */
  stopAs?: string;
  /** The types of its blocks that are none of the above, such as a server tool's. */
  otherBlocks?: string[];
  error?: ModelError;

  /** The whole reply in the provider's form. Where it is given, it is sent in place of the fields above. */
  body?: Body;
  /** What of the provider's stream is missing from `body`. */
  lost?: string[];
  /** A provider's response, or what is left of it after the part that was relayed. */
  verbatim?: Head & { text: string };

  delayMs?: number;
  paceMs?: number;
  /** The silence before the ending. `Infinity` lasts until the client hangs up. */
  stallMs?: number;
  /** The ending waits for this, after the content has been streamed. */
  ending?: Promise<void>;
  /** Drops the connection before the ending. */
  cut?: boolean;
}

export interface Head {
  status: number;
  headers: Record<string, string>;
}

/** One request and what became of it. */
export interface Exchange {
  request: ModelRequest;
  /** The step that was running. */
  step: string;
  /** Milliseconds since the server started. */
  atMs: number;
  reply?: Reply;
  /** Whether what a held reply waited for came about. */
  held?: "met" | "expired";
  /** The client closed the connection before the reply's end. */
  hungUp?: boolean;
  open: boolean;
}

/** Sends the client a part of a response ahead of the rest. The head goes out with the first part. */
export type Relay = (head: Head, text: string) => void;

/** Decides what the model says: the seam between the server and the tiers. */
export interface Responder {
  /** No provider stands behind it, so the server refuses what a provider would. */
  strict?: boolean;
  /** `signal` aborts when the client hangs up. A throw becomes an HTTP 400 and fails the run. */
  respond(exchange: Exchange, signal: AbortSignal, relay?: Relay): Reply | Promise<Reply>;
  /** Runs once, after the last step. */
  finish?(): void | Promise<void>;
}

export const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0 };

export const errorReply = (error: ModelError): Reply => ({ calls: [], usage: NO_USAGE, error });

export const stopOf = ({ stop, calls }: Reply) => stop ?? (calls.length ? "tool_use" : "end_turn");

export const offersTools = ({ tools, toolsOff }: ReadRequest): boolean => tools.length > 0 && !toolsOff;

/** All the text that a request puts before the model. */
export const textOf = ({ system, messages }: Conversation): string =>
  [system, ...messages.map(({ text }) => text)].join("\n");

/** The offered tool that a script means. One in a namespace also answers to `NAMESPACE__NAME` and to its bare name. */
export function findTool(tools: Tool[], wanted: string): Tool | undefined {
  const bare = tools.filter(({ name }) => name.endsWith(`.${wanted}`));
  return (
    tools.find(({ name }) => name === wanted) ??
    tools.find(({ name }) => name.replace(".", "__") === wanted) ??
    (bare.length === 1 ? bare[0] : undefined)
  );
}
