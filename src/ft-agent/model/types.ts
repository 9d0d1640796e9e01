export interface Text {
  type: "text";
  text: string;
}

export interface ToolCall {
  type: "tool_use";
  id: string;
  name: string;
  /** The parsed arguments, or their raw text if the model wrote invalid JSON. */
  input: unknown;
}

export interface ToolResult {
  type: "tool_result";
  tool_use_id: string;
  content: string;
  is_error: boolean;
}

/** Reasoning, which must go back to the server unchanged. An OpenAI-compatible server's has an empty signature. */
export type Thinking =
  { type: "thinking"; thinking: string; signature: string } | { type: "redacted_thinking"; data: string };

export type Block = Text | ToolCall | ToolResult | Thinking;

/** The one form in which conversations are kept. Each provider translates it for the wire. */
export interface Message {
  role: "user" | "assistant";
  content: Block[];
}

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
