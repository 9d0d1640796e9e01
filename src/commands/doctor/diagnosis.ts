import { FtError } from "../../util/errors.ts";

export interface Diagnosis {
  name: string;
  /** `warning`: only some uses of ft need it. */
  status: "ok" | "warning" | "problem";
  message: string;
  /** How to mend it. */
  nextStep?: string;
  /** The version that an agent printed, and the one that its target was written for. */
  version?: string | undefined;
  tested?: string | undefined;
  /** The entries of a target's `tools` that do not fit the agent. */
  misfits?: string[];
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
