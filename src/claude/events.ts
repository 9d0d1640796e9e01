/** What the client had loaded when a turn began. */
export interface Session {
  id?: string;
  model?: string;
  version?: string;
  permissionMode?: string;
  tools: string[];
  mcpServers: { name: string; status: string }[];
  skills: string[];
  agents: string[];
  plugins: string[];
}

export interface ToolUse {
  id: string;
  name: string;
  input: unknown;
  /** The call that started the sub-agent which made this one. */
  parent?: string;
}

export interface HookRun {
  event: string;
  name: string;
  outcome: string;
  exitCode?: number;
  stdout: string;
  stderr: string;
}

export interface TurnResult {
  /** False for `is_error` too, which the client sets under the subtype `success` when the API fails. */
  ok: boolean;
  subtype: string;
  text: string;
  errors: string[];
  turns?: number;
  costUsd?: number;
  /** The ids of the tool calls that were refused permission. */
  denied: string[];
}

/** Claude Code's NDJSON output, one event per content block, the same for its older and newer shapes. */
export type ClaudeEvent =
  | { type: "init"; session: Session }
  | { type: "text" | "thinking"; text: string; model?: string }
  /** Text that the client itself added to the conversation. */
  | { type: "notice"; text: string }
  | { type: "tool_use"; call: ToolUse }
  | { type: "tool_result"; id: string; text: string; isError: boolean }
  | { type: "hook"; hook: HookRun }
  | { type: "control_request"; id: string; subtype: string }
  | { type: "control_response"; id: string; ok: boolean }
  | { type: "result"; result: TurnResult }
  /** A well-formed message of a kind that ft has no use for. */
  | { type: "other"; kind: string }
  | { type: "damaged"; line: number; start: string };
