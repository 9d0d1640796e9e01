import type * as z from "zod";
import type { StepEvidence } from "../process/failure.ts";
import type { Scenario } from "./scenario.ts";

export interface StepContext {
  id: string;
  scenario: Scenario;
  /** Aborts at the step's deadline or the scenario's. The step then throws `StepFailure("timeout", …)`. */
  signal: AbortSignal;
  /** The ending that the step declares, which does not fail the run. */
  allowed?: "crash" | "timeout";
}

/** A word of the step vocabulary. Heavy libraries are imported inside `run`, so that `lint` stays quick. */
export interface StepKind<Options = unknown> {
  /** The value under the step's key, before `${…}` is expanded. */
  schema: z.ZodType<Options>;
  /** Hands `run` its options unexpanded, as a shell string needs. Otherwise they arrive expanded. */
  expandsItself?: boolean;
  /** The deadline, in milliseconds, of a step that sets none. Otherwise only the scenario's applies. */
  timeout?: number;
  run(options: Options, context: StepContext): Promise<StepEvidence>;
}
