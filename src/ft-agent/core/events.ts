import type { Reply, ToolCall, ToolResult, Usage } from "../model/types.ts";
import type { Action } from "../permissions/action.ts";

/** All that the agent has to tell. The terminal and the NDJSON stream are two views of it. */
export type AgentEvent = (
  | { type: "turn-start"; tools: string[] }
  | { type: "request" }
  | { type: "text"; text: string }
  | { type: "reply"; reply: Reply }
  | { type: "call"; id: string; name: string; label: string }
  | { type: "approval"; action: Action }
  | { type: "result"; call: ToolCall; result: ToolResult; refused: boolean }
  | { type: "sub-agent-start"; name: string; description: string }
  | { type: "sub-agent-end"; name: string; outcome: "completed" | "stopped" }
  | { type: "mcp"; server: string; status: "connected" | "failed"; detail: string }
  | { type: "notice" | "warning" | "error" | "print"; text: string }
  | { type: "turn-end"; usage: Usage; cost: number }
) & {
  /** On a sub-agent's events: the id of the call that started it. */
  parent?: string;
};

export type Emit = (event: AgentEvent) => void;

/** Puts a question to the person. Gives nothing once their input has ended. */
export type Ask = (question: string, signal: AbortSignal) => Promise<string | undefined>;
