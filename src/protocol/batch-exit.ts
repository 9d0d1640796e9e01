import { EXIT, type ExitCode } from "../support/errors.ts";

const PRECEDENCE = [EXIT.failed, EXIT.environment, EXIT.invalid, EXIT.undecided, EXIT.refused];

/** The exit code of several rows together: 0 only if each one is. */
export const batchExit = (codes: readonly ExitCode[]): ExitCode =>
  PRECEDENCE.find((code) => codes.includes(code)) ?? EXIT.ok;
