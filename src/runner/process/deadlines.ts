import { once } from "node:events";
import { StepFailure } from "./failure.ts";

/** The time that clean-up gets: each deferred task, and each `always` step that starts past the scenario's deadline. */
export const CLEAN_UP_MS = 30_000;

/** The time that a step gets, past its deadline, to stop and say what it saw. */
const GRACE_MS = 10_000;

export const whenAborted = (signal: AbortSignal): Promise<unknown> =>
  signal.aborted ? Promise.resolve() : once(signal, "abort");

/** Runs work under a signal that aborts after `ms`. Work that ignores the signal is left behind. */
export async function withinDeadline<T>(ms: number, work: (signal: AbortSignal) => T | Promise<T>): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const abandoned = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      controller.abort();
      timer = setTimeout(() => reject(new StepFailure("timeout", "it did not stop at the deadline")), GRACE_MS);
    }, ms);
  });
  try {
    return await Promise.race([work(controller.signal), abandoned]);
  } finally {
    clearTimeout(timer);
  }
}
