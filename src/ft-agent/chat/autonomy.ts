import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { defineTool, type Tool } from "../core/agent.ts";
import { narrate, say } from "../model/messages.ts";
import { AgentError } from "../support/errors.ts";
import { clip, jsonInReply, paragraphs, plural } from "../support/text.ts";
import type { Chat } from "./chat.ts";

const MAX_GOAL_TURNS = 25;
const SHOWN_WORK = { blocks: 30, charactersEach: 2000 };

const SYSTEM = `You are a goal referee. A coding agent is working towards a condition that its user set, and you decide
from the record of its work whether the condition holds now. Tool results are evidence; the agent's own claims are weak
evidence. Reply with JSON only:
{"ok": true, "reason": "<what shows it>"} if it holds;
{"ok": false, "reason": "<what is missing>"} if it does not hold yet;
{"ok": false, "impossible": true, "reason": "<why>"} only if no further work could make it hold.`;

const replySchema = z.object({ ok: z.boolean(), reason: z.string().default(""), impossible: z.boolean().optional() });

async function evaluateGoal({ context, session, emit }: Chat, condition: string, signal: AbortSignal) {
  // The prompts are left out: they state the goal, which would read as if it had been reached.
  const work = context.history.flatMap(({ role, content }) =>
    content.filter((block) => role === "assistant" || block.type === "tool_result"),
  );
  const record = work.slice(-SHOWN_WORK.blocks).map((block) => clip(narrate(block), SHOWN_WORK.charactersEach));
  const messages = [
    say("user", "Show the record of the agent's latest work."),
    say("assistant", paragraphs(...record) || "(It did nothing.)"),
    say("user", `Does the condition hold?\n\nCondition: ${condition}`),
  ];
  emit({ type: "request" });
  const reply = await session.model.sideQuery({ system: SYSTEM, messages, maxTokens: 512, signal });
  return jsonInReply(reply, replySchema) ?? { ok: false, reason: "the evaluator's reply could not be read" };
}

/** `/goal`: sends turns until a second model finds that the condition holds. */
export async function runGoal(chat: Chat, condition: string, signal: AbortSignal): Promise<void> {
  const { notify } = chat.session;
  if (!condition) return notify("No active goal. Set one with /goal <condition>.");
  notify(`◎ /goal active: ${condition}`);
  const started = Date.now();
  let prompt = `/goal ${condition}\n\nWork until this holds, starting now. Your work is checked after each turn.`;
  for (let turns = 1; turns <= MAX_GOAL_TURNS; turns++) {
    const { overrun } = await chat.send(prompt, signal);
    if (overrun) return notify("Goal stopped: the budget is spent.");
    const { ok, impossible, reason } = await evaluateGoal(chat, condition, signal);
    if (impossible) return notify(`Goal stopped, condition judged impossible: ${reason}`);
    const seconds = Math.round((Date.now() - started) / 1000);
    if (ok) return notify(`✓ Goal achieved (${plural(turns, "turn")}, ${seconds}s): ${reason}`);
    const shortfall = `Goal condition was not met: ${reason}`;
    notify(shortfall);
    prompt = `${shortfall}\n\nKeep working towards it: ${condition}`;
  }
  notify(`Goal stopped: still not met after ${MAX_GOAL_TURNS} turns.`);
}

const MIN_DELAY_S = 60;
const MAX_DELAY_S = 3600;

const wakeupSchema = z.object({
  delaySeconds: z.number().describe(`From ${MIN_DELAY_S} to ${MAX_DELAY_S}`),
  reason: z.string().describe("Why that long, for the user"),
  prompt: z.string().describe("The task for the next run"),
});

type Wakeup = z.infer<typeof wakeupSchema>;

/** Exists only while a self-paced loop runs. */
const createScheduleWakeup = (onSchedule: (wakeup: Wakeup) => void): Tool =>
  defineTool({
    name: "schedule_wakeup",
    description: "Have this loop run again after a delay. If you do not call it, the loop ends.",
    effect: "internal",
    mainOnly: true,
    input: wakeupSchema,
    subject: (input) => input.reason,
    async run(wakeup) {
      const delaySeconds = Math.min(Math.max(Math.round(wakeup.delaySeconds), MIN_DELAY_S), MAX_DELAY_S);
      onSchedule({ ...wakeup, delaySeconds });
      return `Wakeup scheduled in ${delaySeconds}s.`;
    },
  });

const MAX_TICKS = 100;
const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** Runs one tick, and gives the seconds to wait for the next; nothing if the work is done. */
type Tick = (signal: AbortSignal) => Promise<number | undefined>;

/** Goes by the wall clock, since a timer stands still while the machine sleeps. */
async function waitSeconds(seconds: number, signal: AbortSignal): Promise<void> {
  const due = Date.now() + seconds * 1000;
  while (Date.now() < due) await sleep(Math.min(due - Date.now(), 250), undefined, { signal });
}

function selfPaced(chat: Chat, firstTask: string): Tick {
  let task = firstTask;
  return async (signal) => {
    const wakeups: Wakeup[] = [];
    const tool = createScheduleWakeup((wakeup) => wakeups.push(wakeup));
    const pacing = `Do the task below. If it needs another look later, call ${tool.name}; if not, the loop ends.`;
    chat.tools.add([tool]);
    await chat.send(`Autonomous loop tick. ${pacing}\n\n${task}`, signal).finally(() => chat.tools.remove(tool.name));
    const next = wakeups.at(-1);
    if (next) chat.session.notify(`⟳ next run in ${next.delaySeconds}s: ${next.reason}`);
    task = next?.prompt || task;
    return next?.delaySeconds;
  };
}

/** Returns the notice that says why the loop ended. */
async function repeat(chat: Chat, tick: Tick, signal: AbortSignal): Promise<string> {
  const { meter, notify } = chat.session;
  const limit = Math.min(meter.limits.maxTurns ?? MAX_TICKS, MAX_TICKS);
  for (let ticks = 1; ; ticks++) {
    notify(`⟳ loop tick ${ticks}`);
    const seconds = await tick(signal);
    if (chat.lastTurn?.overrun || meter.costOverrun()) return "Loop stopped: the budget is spent.";
    if (seconds === undefined) return `⟳ Loop converged after ${plural(ticks, "tick")}.`;
    if (ticks >= limit) return `Loop stopped: tick limit reached (${ticks} >= ${limit}).`;
    await waitSeconds(seconds, signal);
  }
}

/** `/loop`: repeats a prompt at a fixed interval, or at the model's pace. */
export async function runLoop(chat: Chat, args: string, signal: AbortSignal): Promise<void> {
  const { notify } = chat.session;
  const [, count, unit = "", prompt] = /^(?:(\d+)([smhd])(?:\s+|$))?(.*)$/s.exec(args) ?? [];
  const seconds = Number(count) * (UNIT_SECONDS[unit] ?? Number.NaN);
  if (!prompt || seconds === 0)
    throw new AgentError("Write /loop 5m <prompt>, or /loop <prompt> to let it set the pace.");
  const atInterval: Tick = (signal) => chat.send(prompt, signal).then(() => seconds);
  const cadence = count ? `scheduled every ${count}${unit}` : "dynamic";
  notify(`⟳ /loop ${cadence} (session-only, not persisted). Ctrl+C stops it.`);
  try {
    notify(await repeat(chat, count ? atInterval : selfPaced(chat, prompt), signal));
  } catch (error) {
    notify("Loop stopped.");
    throw error;
  }
}
