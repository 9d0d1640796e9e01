// All that is evaluated on one scenario's evidence shares one deadline: its checks, its citations, a report's second look.
import { setImmediate } from "node:timers/promises";
import { DeadlinePassed, withDeadline } from "../../util/deadline.ts";
import { stringifyJson } from "../../util/json.ts";
import type { Raws } from "../formats/evidence.ts";

export const SCENARIO_DEADLINE_MS = 5000;
/** The event loop stands still while a check runs, so this leaves time to answer a signal within two seconds. */
export const CHECK_DEADLINE_MS = 1500;
const PAUSE_EVERY_MS = 100;
const WORTH_REMEMBERING_MS = 1;

const MANY_VALUES = 100_000;

function hasManyValues(evidence: unknown): boolean {
  const pending = [evidence];
  for (let count = 0; pending.length; ) {
    const next = pending.pop();
    if (typeof next !== "object" || next === null) continue;
    const members = Array.isArray(next) ? next : Object.values(next);
    count += members.length;
    if (count >= MANY_VALUES) return true;
    for (const member of members) pending.push(member);
  }
  return false;
}

/** How long one check may take. On large evidence a sound one takes a while too, so it may use all the scenario's time. */
export const checkDeadline = (evidence: unknown) =>
  hasManyValues(evidence) ? SCENARIO_DEADLINE_MS : CHECK_DEADLINE_MS;

interface Clock {
  leftMs: number;
  /** Worked out when the first check needs it. */
  checkMs?: number;
  /** The results that took time, by what was asked. */
  results: Map<string, unknown>;
}

const clocks = new WeakMap<Raws, { clock: Clock; variant: string }>();

function clockOf(raws: Raws): { clock: Clock; variant: string } {
  const known = clocks.get(raws) ?? { clock: { leftMs: SCENARIO_DEADLINE_MS, results: new Map() }, variant: "" };
  clocks.set(raws, known);
  return known;
}

/** Puts an altered copy of the evidence under the original's deadline. Copies with the same name must be alike. */
export function onSameClock(original: Raws, copy: Raws, name: string): Raws {
  clocks.set(copy, { clock: clockOf(original).clock, variant: name });
  return copy;
}

/** Runs the part of a check that may take long. It starts a thread, which is too slow to do for every check. */
export type Limit = <T>(part: () => T) => T;

class Pause {}

let pausedAt = 0;
/** Set while `withPauses` runs its work. */
let attempt: { clock: Clock; progressed: boolean } | undefined;

/**
 * Runs `work` on the scenario's time. `question` is plain data that decides the result. When the work is stopped, or no
 * time is left, the result comes from `onError`, as it does for any other error.
 */
export function onTheClock<T>(
  raws: Raws,
  question: unknown,
  work: (limit: Limit) => T,
  onError: (error: unknown) => T,
): T {
  const { clock, variant } = clockOf(raws);
  const key = () => variant + stringifyJson(question);
  if (clock.results.size && clock.results.has(key())) return clock.results.get(key()) as T;
  const start = performance.now();
  if (attempt?.clock === clock && attempt.progressed && start - pausedAt > PAUSE_EVERY_MS) throw new Pause();

  const outOfTime = () => new DeadlinePassed(`the scenario's checks have used their ${SCENARIO_DEADLINE_MS / 1000} s`);
  const limit: Limit = (part) => {
    clock.checkMs ??= checkDeadline([...raws.values()]);
    return withDeadline(part, Math.ceil(Math.min(clock.checkMs, clock.leftMs)));
  };
  let result: T;
  try {
    if (clock.leftMs <= 0) throw outOfTime();
    result = work(limit);
  } catch (error) {
    result = onError(error instanceof DeadlinePassed && clock.leftMs <= (clock.checkMs ?? 0) ? outOfTime() : error);
  }
  const took = performance.now() - start;
  clock.leftMs -= took;
  if (took < WORTH_REMEMBERING_MS) return result;
  clock.results.set(key(), result);
  if (attempt?.clock === clock) attempt.progressed = true;
  return result;
}

/**
 * Lets signals in between the checks that `work` runs on this evidence. `work` must be pure: it is broken off before a
 * check and started again, and the slow checks that it had finished answer from memory.
 */
export async function withPauses<T>(raws: Raws, signal: AbortSignal | undefined, work: () => T): Promise<T> {
  for (;;) {
    if (performance.now() - pausedAt > PAUSE_EVERY_MS) {
      // Twice, since the first may come before the event loop next looks for signals.
      await setImmediate();
      await setImmediate();
      signal?.throwIfAborted();
      pausedAt = performance.now();
    }
    attempt = { clock: clockOf(raws).clock, progressed: false };
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Pause)) throw error;
    } finally {
      attempt = undefined;
    }
  }
}
