import { FileError } from "../../util/errors.ts";
import { isRecord, stringifyJson } from "../../util/json.ts";
import type { Confined } from "./assurance.ts";
import { parseJson } from "./json.ts";
import type { RunSettings } from "./settings.ts";

export const EVIDENCE_FORMAT = 1;

/** Where a run came from: the `ft` key of a raw file that ft wrote. */
export interface Provenance extends RunSettings {
  format: typeof EVIDENCE_FORMAT;
  version: string;
  /** Absent in evidence from a release that rounded integers past 2^53. */
  exactNumbers?: true;
  scenario: string;
  /** Absent when the leader handed over by hand. */
  handoff?: string;
  /** Absent when what ran is not exactly one commit. */
  commit?: string;
  /** The `--agent` command, when it replaced the target's. */
  agent?: string;
  /** What the agent gave as its version, where the target says how to ask. */
  agentVersion?: string;
  /** Absent unless the run was confined. */
  sandbox?: Confined | undefined;
  startedAt: string;
  durationMs: number;
}

export interface RunProblem {
  /** Absent for a problem of the whole run, such as a failed set-up command or an unused reply. */
  step?: string;
  message: string;
}

/**
 * `failed`: a step crashed, timed out or was not reached, or the script was missed; the verdict adds a FAIL, `RUN`.
 * `blocked`: the harness could not start the run, so there is no verdict.
 */
export interface RunOutcome {
  status: "completed" | "failed" | "blocked";
  problems: RunProblem[];
  /** Why no step was run: the target or driver lacks what the scenario needs. The status is then `blocked`. */
  notApplicable?: string;
}

/** A raw file written by ft. One written by hand is any JSON. */
export interface Envelope {
  ft: Provenance;
  run: RunOutcome;
  /** Per-run random values that steps and fixtures used, by name. */
  tokens: Record<string, string>;
  steps: Record<string, Record<string, unknown>>;
  [section: string]: unknown;
}

/** A scenario's raw files by name: `""` for `<slug>.raw.json`, `guest` for `<slug>.guest.raw.json`. */
export type Raws = ReadonlyMap<string, unknown>;

const NEXT_STEP = "Produce the file again from a complete run.";

/** Whether ft wrote this raw file. `parseRaw` has checked the rest of its shape. */
export const isEnvelope = (raw: unknown): raw is Envelope => isRecord(raw) && isRecord(raw.ft) && "format" in raw.ft;

/** Otherwise the target, the backend and the tier had no part in the run. One that was set aside was so by them. */
export const usedModel = ({ model, run, steps }: Envelope): boolean =>
  Boolean(model || run.notApplicable) || Object.values(steps ?? {}).some((step) => step?.requests || step?.state);

function hasWholeOutcome({ run }: Envelope): boolean {
  return (
    isRecord(run) &&
    ["completed", "failed", "blocked"].includes(run.status) &&
    Array.isArray(run.problems) &&
    run.problems.every((problem) => typeof problem?.message === "string")
  );
}

export function parseRaw(bytes: Buffer, file: string): unknown {
  const raw = parseJson(bytes, file, NEXT_STEP);
  if (!isEnvelope(raw)) return raw;
  if (raw.ft.format !== EVIDENCE_FORMAT) {
    const problem = `has evidence format ${stringifyJson(raw.ft.format)}; this ft reads format ${EVIDENCE_FORMAT}`;
    throw new FileError(file, undefined, problem, "Upgrade ft.");
  }
  if (!hasWholeOutcome(raw)) throw new FileError(file, undefined, "does not say how the run ended (`run`)", NEXT_STEP);
  return raw;
}
