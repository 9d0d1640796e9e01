import * as z from "zod";
import type { Chat } from "../core/chat.ts";
import { narrate, say } from "../model/messages.ts";
import { clip, jsonInReply, paragraphs, plural } from "../support/text.ts";
import type { Command } from "./command.ts";

const MAX_TURNS = 25;
const EVIDENCE = { blocks: 30, charactersEach: 2000 };

const SYSTEM = `You are a goal referee. A coding agent is working towards a condition that its user set, and you decide
from the record of its work whether the condition holds now. Tool results are evidence; the agent's own claims are weak
evidence. Reply with JSON only:
{"ok": true, "reason": "<what shows it>"} if it holds;
{"ok": false, "reason": "<what is missing>"} if it does not hold yet;
{"ok": false, "impossible": true, "reason": "<why>"} only if no further work could make it hold.`;

const rulingSchema = z.object({ ok: z.boolean(), reason: z.string().default(""), impossible: z.boolean().optional() });

async function judge({ context, session, emit }: Chat, condition: string, signal: AbortSignal) {
  // The prompts are left out: they state the goal, which would read as if it had been reached.
  const work = context.history.flatMap(({ role, content }) =>
    content.filter((block) => role === "assistant" || block.type === "tool_result"),
  );
  const record = work.slice(-EVIDENCE.blocks).map((block) => clip(narrate(block), EVIDENCE.charactersEach));
  const messages = [
    say("user", "Show the record of the agent's latest work."),
    say("assistant", paragraphs(...record) || "(It did nothing.)"),
    say("user", `Does the condition hold?\n\nCondition: ${condition}`),
  ];
  emit({ type: "request" });
  const reply = await session.model.sideQuery({ system: SYSTEM, messages, maxTokens: 512, signal });
  return jsonInReply(reply, rulingSchema) ?? { ok: false, reason: "the evaluator's reply could not be read" };
}

export const goal: Command = {
  name: "goal",
  usage: "<condition>",
  summary: "Keep working until a condition holds",
  async run(chat, condition, signal) {
    const { notify } = chat.session;
    if (!condition) return notify("No active goal. Set one with /goal <condition>.");
    notify(`◎ /goal active: ${condition}`);
    const started = Date.now();
    let prompt = `/goal ${condition}\n\nWork until this holds, starting now. Your work is checked after each turn.`;
    for (let turns = 1; turns <= MAX_TURNS; turns++) {
      const { overrun } = await chat.send(prompt, signal);
      if (overrun) return notify("Goal stopped: the budget is spent.");
      const { ok, impossible, reason } = await judge(chat, condition, signal);
      if (impossible) return notify(`Goal stopped, condition judged impossible: ${reason}`);
      const seconds = Math.round((Date.now() - started) / 1000);
      if (ok) return notify(`✓ Goal achieved (${plural(turns, "turn")}, ${seconds}s): ${reason}`);
      const shortfall = `Goal condition was not met: ${reason}`;
      notify(shortfall);
      prompt = `${shortfall}\n\nKeep working towards it: ${condition}`;
    }
    notify(`Goal stopped: still not met after ${MAX_TURNS} turns.`);
  },
};
