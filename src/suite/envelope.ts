import type { RunSettings } from "./settings.ts";

export const EVIDENCE_FORMAT = 1;

/** Where a run came from: the `ft` key of a raw file that ft wrote. */
export interface Provenance extends RunSettings {
  format: typeof EVIDENCE_FORMAT;
  version: string;
  scenario: string;
  /** Absent when the leader handed over by hand. */
  handoff?: string;
  /** Absent when what ran is not exactly one commit. */
  commit?: string;
  /** The `--agent` command, when it replaced the target's. */
  agent?: string;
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
