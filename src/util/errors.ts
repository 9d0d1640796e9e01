export const EXIT = {
  ok: 0,
  /** A FAIL, or a lint or audit finding. */
  failed: 1,
  /** Bad usage or an invalid file. */
  invalid: 2,
  /** Not your turn, not pushed yet, edited mid-run. */
  refused: 3,
  /** Rulings needed, blocked, evidence unusable. */
  undecided: 4,
  /** Git or the environment failed. */
  environment: 5,
} as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that the user can act on. It is printed without a stack trace. */
export class FtError extends Error {
  constructor(
    readonly exitCode: ExitCode,
    cause: string,
    readonly nextStep: string,
  ) {
    super(cause);
  }
}

/** An invalid file. The place is kept apart so that `lint` can list it. */
export class FileError extends FtError {
  constructor(
    readonly file: string,
    readonly line: number | undefined,
    readonly problem: string,
    nextStep: string,
  ) {
    super(EXIT.invalid, `${file}${line === undefined ? "" : `:${line}`}: ${problem}`, nextStep);
  }
}

export const invalid = (cause: string, nextStep: string) => new FtError(EXIT.invalid, cause, nextStep);
export const refused = (cause: string, nextStep: string) => new FtError(EXIT.refused, cause, nextStep);
export const environmentFailed = (cause: string, nextStep: string) => new FtError(EXIT.environment, cause, nextStep);

/** Old versions of a file may be broken, and cannot be mended. */
export function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `ENOENT`-style code of a system error. */
export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

const PRECEDENCE = [EXIT.failed, EXIT.environment, EXIT.invalid, EXIT.undecided, EXIT.refused];

/** The exit code of several rows together: 0 only if each one is. */
export const batchExit = (codes: readonly ExitCode[]): ExitCode =>
  PRECEDENCE.find((code) => codes.includes(code)) ?? EXIT.ok;
