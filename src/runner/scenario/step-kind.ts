import type * as z from "zod";
import type { Tier } from "../../core/formats/settings.ts";
import type { FileError } from "../../util/errors.ts";
import type { StepEvidence } from "../process/failure.ts";
import type { Scenario } from "./scenario.ts";

export interface StepContext {
  id: string;
  scenario: Scenario;
  /** Aborts at the step's deadline or the scenario's. The step then throws `StepFailure("timeout", …)`. */
  signal: AbortSignal;
  /** The ending that the step declares, which does not fail the run. */
  allowed?: "crash" | "timeout" | "error";
}

/** A kind of step, such as `run`. Heavy libraries are imported inside `run`, so that `lint` stays quick. */
export interface StepKind<Options = unknown, Schema extends z.ZodObject = z.ZodObject> {
  /** The value under the step's key, before `${…}` is expanded. */
  schema: z.ZodType<Options>;
  /** What a completed step leaves in `$.steps.<id>`, beside `outcome`. */
  evidence: Schema;
  /** Hands `run` its options unexpanded, as a shell string needs. Otherwise they arrive expanded. */
  expandsItself?: boolean;
  /** The deadline, in milliseconds, of a step that sets none. Otherwise only the scenario's applies. */
  timeout?: number;
  run(options: Options, context: StepContext): Promise<NoInfer<z.infer<Schema>>>;
  /** What the step was told to do, in a line. */
  describe?(options: Options): string;
  show?: NoInfer<Show<Options, z.infer<Schema>>>;
}

export interface Step {
  id: string;
  /** The key that chose the kind: `run`, `mcp`. */
  name: string;
  kind: StepKind;
  /** Validated, with variables not yet expanded. */
  options: unknown;
  timeout?: number | undefined;
  always: boolean;
  outcome?: StepContext["allowed"];
  tiers?: Tier[] | undefined;
  /** An error that points at one of the step's keys. */
  refuse(key: string | undefined, problem: string, nextStep: string): FileError;
}

/** Checks a kind's functions against its two schemas. */
export const defineStep = <Options, Schema extends z.ZodObject>(kind: StepKind<Options, Schema>) => kind as StepKind;

/**
 * Picks what a report shows of stored evidence. That may be cut short or edited by hand, so any value may be missing
 * or of another type. `options` are there if the spec is at hand, and `later` is the evidence of the steps after it.
 */
export type Show<Options, Evidence> = (
  stored: { [Key in keyof Evidence]?: unknown },
  run: { options?: Options; later: StepEvidence[] },
) => {
  /** What the system under test printed, by label. Empty values are left out, here and in `recorded`. */
  printed?: Record<string, unknown>;
  /** Values that ft recorded, and the model's words. */
  recorded?: [label: string, value: unknown][];
  calls?: ShownCall[];
  /** The text of the terminal at the step's end. */
  screen?: unknown;
};

export interface ShownCall {
  tool: string;
  input: unknown;
  /** Absent when no result came back. */
  result?: string;
  /** `error` or `denied`. */
  trouble?: string;
  /** The kind of model request that asked for it: `main`, `explore`. */
  by?: string;
  /** From the request that the model answered with this call, to the one that carried its result. */
  fromMs?: number;
  toMs?: number;
}
