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
