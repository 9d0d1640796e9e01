import type { ClaudeEvent, HookRun, Session, ToolUse, TurnResult } from "./events.ts";

export interface ToolCall extends ToolUse {
  /** Absent, as is `isError`, when the run ended before the tool answered. */
  result?: string;
  isError?: boolean;
  denied: boolean;
}

/** A whole run of the client. */
export interface Transcript {
  session?: Session;
  /** The model that last answered, which after a fallback is not the one asked for. */
  model?: string;
  text: string[];
  thinking: string[];
  notices: string[];
  toolCalls: ToolCall[];
  hooks: HookRun[];
  /** The last result. */
  result?: TurnResult;
  interrupted: boolean;
  /** Why the run cannot be taken as finished, worded to follow the client's name. */
  problem?: string;
}

const INTERRUPT_NOTICE = "[Request interrupted by user";

const ENDINGS: Record<string, string> = {
  error_max_turns: "reached its turn cap",
  error_max_budget_usd: "reached its cost cap",
};

const isInterrupt = (event: ClaudeEvent) =>
  (event.type === "control_request" && event.subtype === "interrupt") ||
  (event.type === "notice" && event.text.startsWith(INTERRUPT_NOTICE));

function describeFailure({ subtype, errors, text }: TurnResult): string {
  if (Object.hasOwn(ENDINGS, subtype)) return ENDINGS[subtype] as string;
  return `ended with an error: ${errors.join("; ") || text || subtype}`;
}

function findProblem(events: ClaudeEvent[]): string | undefined {
  if (events.some(isInterrupt)) return "was interrupted";
  for (const event of events) {
    if (event.type === "result" && !event.result.ok) return describeFailure(event.result);
    // The lost line may have been a tool call, so what is left is not the whole run.
    if (event.type === "damaged") return `wrote a line that is no message (line ${event.line}: ${event.start})`;
  }
  const last = events.findLast(({ type }) => ["result", "text", "thinking", "tool_use", "tool_result"].includes(type));
  return last?.type === "result" ? undefined : "ended with no result";
}

export function foldEvents(events: ClaudeEvent[]): Transcript {
  const transcript: Transcript = {
    text: [],
    thinking: [],
    notices: [],
    toolCalls: [],
    hooks: [],
    interrupted: events.some(isInterrupt),
    problem: findProblem(events),
  };
  const calls = new Map<string, ToolCall>();
  for (const event of events) {
    switch (event.type) {
      case "init":
        transcript.session = event.session;
        transcript.model ??= event.session.model;
        break;
      case "text":
      case "thinking":
        transcript[event.type].push(event.text);
        transcript.model = event.model ?? transcript.model;
        break;
      case "notice":
        transcript.notices.push(event.text);
        break;
      case "tool_use": {
        const call = { ...event.call, denied: false };
        calls.set(call.id, call);
        transcript.toolCalls.push(call);
        break;
      }
      case "tool_result":
        Object.assign(calls.get(event.id) ?? {}, { result: event.text, isError: event.isError });
        break;
      case "hook":
        transcript.hooks.push(event.hook);
        break;
      case "result":
        transcript.result = event.result;
        for (const id of event.result.denied) Object.assign(calls.get(id) ?? {}, { denied: true });
        break;
    }
  }
  return transcript;
}
