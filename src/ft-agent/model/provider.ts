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
  /** The reply hit the output limit. */
  truncated: boolean;
}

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
