import { FileError } from "../support/errors.ts";

/** It names a place and an ID, never a criterion's text: the leader who reads it must stay blind. */
export interface Finding {
  file: string;
  line?: number | undefined;
  slug?: string | undefined;
  id?: string | undefined;
  /** What `--prove` found. */
  kind?: string | undefined;
  message: string;
}

/** Reads a file, or records why it is invalid. */
export function attempt<T>(findings: Finding[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    findings.push({ file: error.file, line: error.line, message: `${error.problem}. ${error.nextStep}` });
    return undefined;
  }
}
