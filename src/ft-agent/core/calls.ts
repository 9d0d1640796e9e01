import { randomUUID } from "node:crypto";
import type { ToolCall, ToolResult } from "../model/messages.ts";
import { onlyLooks } from "../permissions/rules.ts";
import { messageOf, ToolError } from "../support/errors.ts";
import { type Paths, writePrivate } from "../support/files.ts";
import { clip, wellFormed } from "../support/text.ts";
import type { Agent } from "./agent.ts";

const MAX_RESULT_BYTES = 30 * 1024;
const PREVIEW = { lines: 200, characters: 20_000 };

interface Outcome {
  call: ToolCall;
  result: ToolResult;
  /** Permission was not given. */
  refused: boolean;
}

const outcome = (call: ToolCall, content: string, is_error: boolean): Outcome => ({
  call,
  result: {
    type: "tool_result",
    tool_use_id: call.id,
    content: content.trim() ? wellFormed(content) : "(no output)",
    is_error,
  },
  refused: false,
});

const failure = (call: ToolCall, why: string): Outcome => outcome(call, why, true);

/** Keeps one result from filling the context window. */
async function spillIfLarge(text: string, paths: Paths): Promise<string> {
  const bytes = Buffer.byteLength(text);
  if (bytes <= MAX_RESULT_BYTES) return text;
  const file = paths.data("tool-results", `${randomUUID()}.txt`);
  await writePrivate(file, text);
  const lines = text.split("\n");
  const size = `${(bytes / 1024).toFixed(1)} KB, ${lines.length} lines`;
  const hint = "Use grep_search, or read_file with offset and limit, to see the rest.";
  const header = `[Result too large (${size}). Full output saved to ${file}. ${hint}]`;
  const preview = clip(lines.slice(0, PREVIEW.lines).join("\n"), PREVIEW.characters);
  return `${header}\n\nPreview (first ${PREVIEW.lines} lines):\n${preview}`;
}

async function attempt(agent: Agent, call: ToolCall, signal: AbortSignal): Promise<Outcome> {
  signal.throwIfAborted();
  const tool = agent.tools.get(call.name);
  if (!tool) {
    const offered = agent.tools.offered.map(({ name }) => name).join(", ") || "none";
    throw new ToolError(`Unknown tool: ${call.name}. The tools available here are: ${offered}.`);
  }
  const { subject, label = subject, run } = tool.prepare(call.input);
  agent.emit({ type: "call", id: call.id, name: tool.name, label });
  const action = { tool: tool.name, effect: tool.effect, subject, input: call.input };
  if (!agent.tools.covers(action, agent.session.paths)) {
    throw new ToolError(`Action denied: this agent has ${tool.name} only for some arguments, and not for these.`);
  }
  const refusal = await agent.session.permissions.check(action, signal);
  if (refusal) return { ...failure(call, refusal), refused: true };
  signal.throwIfAborted();
  return outcome(call, await run({ agent, signal, callId: call.id }), false);
}

/** Never rejects: whatever goes wrong becomes a result that the model can act on. */
async function runCall(agent: Agent, call: ToolCall, signal: AbortSignal): Promise<Outcome> {
  const done = await attempt(agent, call, signal).catch((error) => {
    if (signal.aborted) return failure(call, "Interrupted by the user.");
    return failure(call, error instanceof ToolError ? error.message : `Error: ${messageOf(error)}`);
  });
  const { content } = done.result;
  done.result.content = await spillIfLarge(content, agent.session.paths).catch(() => clip(content, PREVIEW.characters));
  return done;
}

/**
 * Runs the calls of one reply. Calls that only read start at once, side by side, while the reply still streams. Any
 * other call waits for the whole reply and for the calls before it, and the calls after it wait for it.
 */
export class CallQueue {
  /** In call order. */
  readonly outcomes: Promise<Outcome>[] = [];
  #lastChange: Promise<unknown> = Promise.resolve();
  #refusal: string | undefined;
  #release = () => {};
  readonly #released = new Promise<void>((resolve) => {
    this.#release = resolve;
  });

  constructor(
    private readonly agent: Agent,
    private readonly signal: AbortSignal,
  ) {}

  add(call: ToolCall): void {
    const run = () => (this.#refusal ? failure(call, this.#refusal) : runCall(this.agent, call, this.signal));
    if (onlyLooks(this.agent.tools.get(call.name)?.effect)) {
      this.outcomes.push(this.#lastChange.then(run));
      return;
    }
    const outcome = Promise.all([this.#released, ...this.outcomes]).then(run);
    this.#lastChange = outcome;
    this.outcomes.push(outcome);
  }

  /** The reply is complete: the waiting calls may run. */
  release(): void {
    this.#release();
  }

  /** Answers every call that has not started with `why`, instead of running it. */
  refuse(why: string): void {
    this.#refusal = why;
  }
}
