import { type Message, narrate, say, type ToolCall, type ToolResult, textOf } from "../model/messages.ts";
import { type Overrun, tokensIn } from "../model/model.ts";
import { type Reply, SHORTFALLS } from "../model/provider.ts";
import { AgentError } from "../support/errors.ts";
import { clip, paragraphs } from "../support/text.ts";
import { type Agent, Context } from "./agent.ts";
import { CallQueue } from "./calls.ts";

const FULL_AT = 0.75;
const MAX_TOOL_TEXT = 4000;

/** The system prompt and the task of a compaction request. */
const SYSTEM = `You are a history condenser. A coding agent's conversation has grown too long, and your summary will
replace it. The agent will have nothing else to go on.`;

const TASK = `Summarize the conversation above. Keep what the user asked for and ruled out, in their words where it
matters; decisions and their reasons; the files read and changed; errors met; and what remains to be done. Keep names,
paths and values exact. Reply with the summary only.`;

function asProse({ role, content }: Message): Message {
  const parts = content.map((block) => (block.type === "text" ? block.text : clip(narrate(block), MAX_TOOL_TEXT)));
  return say(role, paragraphs(...parts) || "(nothing)");
}

/** Replaces the history with a summary of it. On any failure the history stays as it was. */
export async function compact(agent: Agent, signal: AbortSignal, focus = ""): Promise<void> {
  const task = say("user", paragraphs(TASK, focus && `Give most room to: ${focus}`));
  const messages = [...agent.context.history.map(asProse), task];
  agent.emit({ type: "request" });
  const summary = await agent.session.model.sideQuery({ system: SYSTEM, messages, maxTokens: 4096, signal });
  if (!summary.trim()) throw new AgentError("The model's summary was empty, so nothing was compacted. Try /compact.");
  agent.context = new Context([
    say("user", `[Previous conversation summary]\n${summary}`),
    say("assistant", "I have the summary and will go on from it."),
  ]);
  agent.session.notify("Conversation compacted.");
}

async function compactIfFull(agent: Agent, signal: AbortSignal): Promise<boolean> {
  if (agent.context.tokens <= agent.session.config.contextTokens * FULL_AT) return false;
  agent.session.notify("The context window is filling up.");
  await compact(agent, signal);
  return true;
}

export interface TurnEnd {
  /** The text of the model's last reply. */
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
  if (reply.shortfall) session.warn(SHORTFALLS[reply.shortfall].text);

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
