import { FtError } from "../../support/errors.ts";

export interface Diagnosis {
  name: string;
  /** `warning`: only some uses of ft need it. */
  status: "ok" | "warning" | "problem";
  message: string;
  /** How to mend it. */
  nextStep?: string;
}

/** Runs one check, which returns what it found or throws what is wrong. */
export async function examine(
  name: string,
  ifItFails: Diagnosis["status"],
  check: () => string | Promise<string>,
): Promise<Diagnosis> {
  try {
    return { name, status: "ok", message: await check() };
  } catch (error) {
    if (!(error instanceof FtError)) throw error;
    return { name, status: ifItFails, message: error.message, nextStep: error.nextStep };
  }
}
