import { FtError, messageOf } from "../../util/errors.ts";

/** An error that no step foresaw is the harness's own, so it blocks the run and fails nothing. */
export function asFailure(error: unknown): StepFailure {
  if (error instanceof StepFailure) return error;
  return new StepFailure(
    "blocked",
    error instanceof FtError ? `${error.message}. ${error.nextStep}` : messageOf(error),
  );
}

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
