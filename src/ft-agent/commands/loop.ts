import { setTimeout as sleep } from "node:timers/promises";
import type { Chat } from "../core/chat.ts";
import { AgentError } from "../support/errors.ts";
import { plural } from "../support/text.ts";
import { createScheduleWakeup, type Wakeup } from "../tools/schedule-wakeup.ts";
import type { Command } from "./command.ts";

const MAX_TICKS = 100;
const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** Runs one tick, and gives the seconds to wait for the next; nothing if the work is done. */
type Tick = (signal: AbortSignal) => Promise<number | undefined>;

/** Goes by the wall clock, since a timer stands still while the machine sleeps. */
async function waitSeconds(seconds: number, signal: AbortSignal): Promise<void> {
  const due = Date.now() + seconds * 1000;
  while (Date.now() < due) await sleep(Math.min(due - Date.now(), 250), undefined, { signal });
}

function everyInterval(chat: Chat, prompt: string, seconds: number): Tick {
  return async (signal) => {
    await chat.send(prompt, signal);
    return seconds;
  };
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

export const loop: Command = {
  name: "loop",
  usage: "[interval] <prompt>",
  summary: "Repeat a prompt every 30s, 5m, 2h or 1d, or at the model's pace",
  async run(chat, args, signal) {
    const { notify } = chat.session;
    const [, count, unit = "", prompt] = /^(?:(\d+)([smhd])(?:\s+|$))?(.*)$/s.exec(args) ?? [];
    const seconds = Number(count) * (UNIT_SECONDS[unit] ?? Number.NaN);
    if (!prompt || seconds === 0)
      throw new AgentError("Write /loop 5m <prompt>, or /loop <prompt> to let it set the pace.");
    const cadence = count ? `scheduled every ${count}${unit}` : "dynamic";
    notify(`⟳ /loop ${cadence} (session-only, not persisted). Ctrl+C stops it.`);
    try {
      notify(await repeat(chat, count ? everyInterval(chat, prompt, seconds) : selfPaced(chat, prompt), signal));
    } catch (error) {
      notify("Loop stopped.");
      throw error;
    }
  },
};
