import { isRecord, stringifyJson } from "../../util/json.ts";
export type Session = ReturnType<typeof readSession>;
export type HookRun = ReturnType<typeof readHook>;
export type TurnResult = ReturnType<typeof readResult>;

export interface ToolUse {
  id: string;
  name: string;
  input: unknown;
  /** The call that started the sub-agent which made this one. */
  parent?: string;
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

// The client adds and renames fields often, so each is read on its own and none is required.
type Fields = Record<string, unknown>;

const fields = (value: unknown): Fields => (typeof value === "object" && value !== null ? (value as Fields) : {});
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const maybeText = (value: unknown) => (typeof value === "string" ? value : undefined);
const maybeNumber = (value: unknown) => (typeof value === "number" ? value : undefined);
const text = (value: unknown) => maybeText(value) ?? "";
const names = (value: unknown) => list(value).map((item) => maybeText(item) ?? text(fields(item).name));

/** Content is a string or a list of blocks. */
const blocks = (content: unknown): Fields[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : list(content).map(fields);

/** What the client had loaded when a turn began. */
function readSession(message: Fields) {
  return {
    id: maybeText(message.session_id),
    model: maybeText(message.model),
    version: maybeText(message.claude_code_version),
    permissionMode: maybeText(message.permissionMode),
    tools: names(message.tools),
    mcpServers: list(message.mcp_servers)
      .map(fields)
      .map(({ name, status }) => ({ name: text(name), status: text(status) })),
    skills: names(message.skills),
    agents: names(message.agents),
    plugins: names(message.plugins),
  };
}

function readHook(message: Fields) {
  return {
    event: text(message.hook_event),
    name: text(message.hook_name),
    outcome: text(message.outcome),
    exitCode: maybeNumber(message.exit_code),
    stdout: text(message.stdout),
    stderr: text(message.stderr),
  };
}

function resultText(content: unknown): string {
  if (isRecord(content)) return stringifyJson(content);
  return blocks(content)
    .map((block) => maybeText(block.text) ?? `[${text(block.type)}]`)
    .join("\n");
}

function readBlock(block: Fields, message: Fields): ClaudeEvent {
  const model = maybeText(fields(message.message).model);
  switch (block.type) {
    case "text":
      return message.type === "user" || model === "<synthetic>"
        ? { type: "notice", text: text(block.text) }
        : { type: "text", text: text(block.text), model };
    case "thinking":
      return { type: "thinking", text: text(block.thinking), model };
    case "tool_use": {
      const parent = maybeText(message.parent_tool_use_id);
      return { type: "tool_use", call: { id: text(block.id), name: text(block.name), input: block.input, parent } };
    }
    case "tool_result": {
      const isError = Boolean(block.is_error);
      return { type: "tool_result", id: text(block.tool_use_id), text: resultText(block.content), isError };
    }
    default:
      return { type: "other", kind: `${text(message.type)}/${text(block.type)}` };
  }
}

function readResult(message: Fields) {
  return {
    // When the API fails, the client sets `is_error` and still gives the subtype `success`.
    ok: message.subtype === "success" && !message.is_error,
    subtype: text(message.subtype),
    text: text(message.result),
    errors: [...list(message.errors), message.error].map(text).filter(Boolean),
    turns: maybeNumber(message.num_turns),
    costUsd: maybeNumber(message.total_cost_usd),
    /** The ids of the tool calls that were refused permission. */
    denied: list(message.permission_denials).map((denial) => text(fields(denial).tool_use_id)),
  };
}

/** The events of one parsed line, or undefined when it is no message at all. */
export function readMessage(value: unknown): ClaudeEvent[] | undefined {
  const message = fields(value);
  switch (message.type) {
    case "system":
      if (message.subtype === "init") return [{ type: "init", session: readSession(message) }];
      if (message.subtype === "hook_response") return [{ type: "hook", hook: readHook(message) }];
      return [{ type: "other", kind: `system/${text(message.subtype)}` }];
    case "assistant":
    case "user":
      return blocks(fields(message.message).content).map((block) => readBlock(block, message));
    case "result":
      return [{ type: "result", result: readResult(message) }];
    case "control_request": {
      const { subtype, type } = fields(message.request);
      return [{ type: "control_request", id: text(message.request_id), subtype: text(subtype ?? type) }];
    }
    case "control_response": {
      const { subtype, type, request_id } = fields(message.response);
      const id = text(request_id ?? message.request_id);
      return [{ type: "control_response", id, ok: (subtype ?? type) === "success" }];
    }
    default:
      return typeof message.type === "string" ? [{ type: "other", kind: message.type }] : undefined;
  }
}
