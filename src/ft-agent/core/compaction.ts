import { narrate, say } from "../model/messages.ts";
import type { Message } from "../model/types.ts";
import { AgentError } from "../support/errors.ts";
import { clip, paragraphs } from "../support/text.ts";
import { type Agent, Context } from "./agent.ts";

const FULL_AT = 0.75;
const MAX_TOOL_TEXT = 4000;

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

export async function compactIfFull(agent: Agent, signal: AbortSignal): Promise<boolean> {
  if (agent.context.tokens <= agent.session.config.contextTokens * FULL_AT) return false;
  agent.session.notify("The context window is filling up.");
  await compact(agent, signal);
  return true;
}
