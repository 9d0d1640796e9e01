import { randomUUID } from "node:crypto";
import type { Chat } from "../chat/chat.ts";
import type { AgentEvent } from "../core/session.ts";
import { argumentsOf } from "../model/messages.ts";
import { NO_USAGE } from "../model/model.ts";
import type { Usage } from "../model/provider.ts";
import { VERSION } from "../support/version.ts";

/** How a run ended. `text` is the answer, or else what went wrong. */
export interface Ending {
  kind: "answered" | "failed" | "interrupted" | "turns" | "cost";
  text: string;
}

// As in Claude Code, a failed request has the subtype "success": readers must go by `is_error`.
const SUBTYPES: Record<Ending["kind"], string> = {
  answered: "success",
  failed: "success",
  interrupted: "error_during_execution",
  turns: "error_max_turns",
  cost: "error_max_budget_usd",
};

const wireUsage = (usage: Usage) => ({
  input_tokens: usage.input,
  output_tokens: usage.output,
  cache_read_input_tokens: usage.cacheRead,
  cache_creation_input_tokens: usage.cacheWrite,
});

const writeLine = (line: object, session_id: string) =>
  process.stdout.write(`${JSON.stringify({ ...line, session_id, uuid: randomUUID() })}\n`);

function resultOf({ kind, text }: Ending) {
  const subtype = SUBTYPES[kind];
  const outcome = subtype === "success" ? { result: text } : { errors: [text] };
  return { type: "result", subtype, is_error: kind !== "answered", ...outcome };
}

/** A run that could not start still ends in a `result`. */
export function reportFailedStart(text: string): void {
  const nothingSpent = { num_turns: 0, duration_ms: 0, total_cost_usd: 0, usage: wireUsage(NO_USAGE) };
  writeLine({ ...resultOf({ kind: "failed", text }), ...nothingSpent, permission_denials: [] }, randomUUID());
}

/** Reports a run in the shapes of Claude Code's `--output-format stream-json`. */
export class NdjsonReport {
  readonly #started = Date.now();
  readonly #servers: { name: string; status: string }[] = [];
  readonly #denials: object[] = [];
  #replies = 0;

  constructor(private readonly chat: Chat) {}

  show(event: AgentEvent): void {
    const { paths, config, permissions } = this.chat.session;
    const { model } = config.backend;
    const parent_tool_use_id = event.parent ?? null;
    if (event.type === "mcp") this.#servers.push({ name: event.server, status: event.status });
    else if (event.type === "turn-start") {
      const setup = { cwd: paths.cwd, tools: event.tools, mcp_servers: this.#servers, model };
      this.#write({ type: "system", subtype: "init", ...setup, permissionMode: permissions.mode, version: VERSION });
    } else if (event.type === "reply") {
      if (!event.parent) this.#replies++;
      const header = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model };
      for (const block of event.reply.content) {
        const content = [block.type === "tool_use" ? { ...block, input: argumentsOf(block) } : block];
        const message = { ...header, content, stop_reason: null, usage: wireUsage(event.reply.usage) };
        this.#write({ type: "assistant", message, parent_tool_use_id });
      }
    } else if (event.type === "result") {
      const { call, result, refused } = event;
      if (refused) this.#denials.push({ tool_name: call.name, tool_use_id: call.id, tool_input: call.input });
      const message = { role: "user", content: [result] };
      this.#write({ type: "user", message, parent_tool_use_id, tool_use_result: result.content });
    }
  }

  finish(ending: Ending): void {
    const { meter } = this.chat.session;
    this.#write({
      ...resultOf(ending),
      num_turns: this.#replies,
      duration_ms: Date.now() - this.#started,
      total_cost_usd: meter.costOf(meter.total),
      usage: wireUsage(meter.total),
      permission_denials: this.#denials,
    });
  }

  #write(line: object): void {
    writeLine(line, this.chat.id);
  }
}
