import { say, textOf } from "../model/messages.ts";
import { type Overrun, tokensIn } from "../model/meter.ts";
import type { Reply, ToolCall, ToolResult } from "../model/types.ts";
import { paragraphs } from "../support/text.ts";
import type { Agent } from "./agent.ts";
import { CallQueue } from "./call-queue.ts";
import { compactIfFull } from "./compaction.ts";

export interface TurnEnd {
  /** The model's last words. */
  text: string;
  /** Set if the budget ended the turn. */
  overrun?: Overrun;
}

interface Step extends TurnEnd {
  calledTools: boolean;
}

async function request(agent: Agent, onCall: (call: ToolCall) => void, signal: AbortSignal): Promise<Reply> {
  const { session, context } = agent;
  context.history.push(...context.notes.splice(0).map((note) => say("user", note)));
  // The instructions are added to each request and never stored, so no compaction or restart can lose them.
  const { instructions } = await session.knowledge();
  const messages = [...(instructions ? [say("user", instructions)] : []), ...context.history];
  const system = await agent.systemPrompt();
  const tools = await Promise.all(agent.tools.offered.map((tool) => tool.spec(session)));
  let shown = "";
  const onText = (text: string) => {
    shown += text;
    agent.emit({ type: "text", text });
  };
  agent.emit({ type: "request" });
  try {
    return await session.model.converse({ system, messages, tools, signal }, { onText, onCall });
  } catch (error) {
    if (signal.aborted) context.history.push(say("assistant", paragraphs(shown, "[Interrupted by the user]")));
    throw error;
  }
}

/** One request and the calls that it makes. However it ends, every call in the history has a result. */
async function step(agent: Agent, signal: AbortSignal): Promise<Step> {
  const { session, context } = agent;
  const replyFailed = new AbortController();
  const queue = new CallQueue(agent, AbortSignal.any([signal, replyFailed.signal]));
  let overrun: Overrun | undefined;
  const onCall = (call: ToolCall) => {
    if (queue.outcomes.length === 0) overrun = session.meter.countToolTurn();
    if (overrun) queue.refuse(overrun.message);
    queue.add(call);
  };
  const reply = await request(agent, onCall, signal).catch((error) => {
    replyFailed.abort();
    throw error;
  });
  context.history.push({ role: "assistant", content: reply.content });
  context.tokens = tokensIn(reply.usage) + reply.usage.output;
  agent.emit({ type: "reply", reply });
  if (reply.truncated) session.warn("The reply was cut off at the model's output limit.");

  const calledTools = queue.outcomes.length > 0;
  if (calledTools) overrun ??= session.meter.costOverrun();
  if (overrun) queue.refuse(overrun.message);
  queue.release();
  const results: ToolResult[] = [];
  for (const pending of queue.outcomes) {
    const outcome = await pending;
    results.push(outcome.result);
    agent.emit({ type: "result", ...outcome });
  }
  if (calledTools) context.history.push({ role: "user", content: results });
  return { text: textOf(reply.content), overrun, calledTools };
}

/** The agent loop: from a prompt until the model stops calling tools or the budget is spent. */
export async function runTurn(agent: Agent, prompt: string, signal: AbortSignal): Promise<TurnEnd> {
  const message = say("user", prompt);
  let text = "";
  for (let first = true; ; first = false) {
    signal.throwIfAborted();
    const overrun = agent.session.meter.costOverrun();
    if (overrun) return { text, overrun };
    const compacted = await compactIfFull(agent, signal);
    const { history } = agent.context;
    if (first) history.push(message);
    else if (compacted) history.push(say("user", "Carry on with the task from where the summary ends."));
    const last = await step(agent, signal).catch((error) => {
      // A prompt that the server rejects would otherwise spoil every later request.
      if (history.at(-1) === message) history.pop();
      throw error;
    });
    if (!last.calledTools || last.overrun) return last;
    text = last.text;
  }
}
