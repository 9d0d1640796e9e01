import { once } from "node:events";
import { FtError, messageOf } from "../../util/errors.ts";

/** What one step saw. It lands in raw.json as `$.steps.<id>`. */
export type StepEvidence = Record<string, unknown>;

/**
 * Ends a step and keeps what it saw. Unless the step declares that outcome, later steps are not reached.
 * `blocked` means that the harness could not start it, which is no fault of the system under test.
 */
export class StepFailure extends Error {
  constructor(
    readonly outcome: "crash" | "timeout" | "blocked",
    message: string,
    readonly evidence: StepEvidence = {},
  ) {
    super(message);
  }
}

/** An error that no step foresaw is the harness's own, so it blocks the run and fails nothing. */
export function asFailure(error: unknown): StepFailure {
  if (error instanceof StepFailure) return error;
  return new StepFailure(
    "blocked",
    error instanceof FtError ? `${error.message}. ${error.nextStep}` : messageOf(error),
  );
}

/** The time that clean-up gets: each deferred task, and each `always` step that starts past the scenario's deadline. */
export const CLEAN_UP_MS = 30_000;

/** The time that a step gets, past its deadline, to stop and say what it saw. */
const GRACE_MS = 10_000;

/** The same after Ctrl+C, when what it saw is not wanted. */
const INTERRUPTED_GRACE_MS = 500;

export const whenAborted = (signal: AbortSignal): Promise<unknown> =>
  signal.aborted ? Promise.resolve() : once(signal, "abort");

/** Whether the work settles in time. Input that has already come is read before the answer is no. */
export function endsWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve, false), ms);
    void Promise.allSettled([work]).then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

/** Runs work under a signal that aborts after `ms`, or with `interrupted`. Work that ignores it is left behind. */
export async function withinDeadline<T>(
  ms: number,
  work: (signal: AbortSignal) => T | Promise<T>,
  interrupted?: AbortSignal,
): Promise<T> {
  interrupted?.throwIfAborted();
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let interrupt = () => {};
  const abandoned = new Promise<never>((_, reject) => {
    const stop = (graceMs: number) => {
      clearTimeout(timer);
      controller.abort();
      timer = setTimeout(() => reject(new StepFailure("timeout", "it did not stop at the deadline")), graceMs);
    };
    timer = setTimeout(stop, ms, GRACE_MS);
    interrupt = () => stop(INTERRUPTED_GRACE_MS);
  });
  interrupted?.addEventListener("abort", interrupt);
  try {
    return await Promise.race([work(controller.signal), abandoned]);
  } finally {
    clearTimeout(timer);
    interrupted?.removeEventListener("abort", interrupt);
  }
}
