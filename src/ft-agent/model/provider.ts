import type { Block, Message, ToolCall } from "./messages.ts";

export interface ToolSpec {
  name: string;
  description: string;
  input_schema: Record<string, unknown>;
}

/** `input` leaves out the tokens that were read from or written to the prompt cache. */
export interface Usage {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Request {
  system: string;
  messages: Message[];
  signal: AbortSignal;
}

export interface Reply {
  content: Block[];
  usage: Usage;
  /** Why the reply is not a whole answer, if it is not. */
  shortfall?: Shortfall;
}

/** By how a reply fell short: what to tell the user, and whether what came is still of use. */
export const SHORTFALLS = {
  outputLimit: { usable: true, text: "The reply was cut off at the model's output limit." },
  contextWindow: { usable: true, text: "The reply was cut off because the context window is full. Run /compact." },
  paused: { usable: true, text: "The model server paused the reply before its end." },
  refused: { usable: false, text: "The model refused to answer. Word the request differently, or run /clear." },
  filtered: {
    usable: false,
    text: "The model server's content filter stopped the reply. Word the request differently.",
  },
  offSchema: { usable: false, text: "The model's reply did not follow its schema, and was discarded. Try again." },
};

export type Shortfall = keyof typeof SHORTFALLS;

export interface StreamListener {
  onText(text: string): void;
  /** Called once for every call in the reply, in order, as soon as its arguments are complete. */
  onCall(call: ToolCall): void;
}

export interface Provider {
  /** A conversation turn. */
  stream(request: Request & { tools: ToolSpec[] }, listener: StreamListener): Promise<Reply>;
  /** A side query: no tools, no streaming. */
  complete(request: Request & { maxTokens: number }): Promise<Reply>;
}

export interface Backend {
  kind: "anthropic" | "openai";
  apiKey: string;
  baseUrl: string;
  model: string;
  thinking: boolean;
}

export class BrokenReply extends Error {
  constructor() {
    super("the reply was cut short, or is not in this API's format");
  }
}
