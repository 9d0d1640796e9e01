import type * as z from "zod";
import type { RunProblem } from "../../suite/envelope.ts";
import type { Job } from "../job.ts";
import type { Lookup } from "../variables.ts";

/** What one step saw. It lands in raw.json as `$.steps.<id>`. */
export type StepEvidence = Record<string, unknown>;

/** One scenario's world, shared by its steps. */
export interface Scenario {
  job: Job;
  slug: string;
  /** The folder that holds spec.md, script.yaml and fixture/. */
  folder: string;
  /** The throwaway working folder. */
  workspace: string;
  home: string;
  /** The allow-listed environment for any process that a step starts. */
  env: Record<string, string>;
  /** Replaces `${project}`, `${tokens.name}`, `${steps.id.key}` and the like in every string of a value. */
  expand<T>(value: T): T;
  /** The value of one variable, such as `tokens.name`, with its type kept. */
  lookup: Lookup;
  /** What `create` made for this scenario, made on first use: a model server, a terminal. */
  shared<T>(create: (scenario: Scenario) => T): T;
  /** Runs after the last step, newest first, before the evidence is written. */
  defer(finish: () => void | Promise<void>): void;
  /** Adds a top-level section to raw.json. */
  record(section: string, value: unknown): void;
  /** Fails the run (`RUN`) without stopping it. */
  report(problem: string): void;
  /** Leaves the run with no verdict, for a fault that is not the system's, without stopping it. */
  block(problem: string): void;
  /** What has been reported, blocked or has failed so far. */
  problems: readonly RunProblem[];
  /** The tokens made so far, by name. */
  tokens: Readonly<Record<string, string>>;
}

export interface StepContext {
  id: string;
  scenario: Scenario;
  /** Aborts at the step's deadline or the scenario's. The step then throws `StepFailure("timeout", …)`. */
  signal: AbortSignal;
  /** The ending that the step declares, which does not fail the run. */
  allowed?: "crash" | "timeout";
}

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
