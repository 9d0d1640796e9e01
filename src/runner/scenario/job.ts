import type { Config } from "../../core/formats/config.ts";
import type { RunOutcome } from "../../core/formats/evidence.ts";
import type { RunSettings } from "../../core/formats/settings.ts";
import type { ProcessOwner } from "../process/processes.ts";

/** Everything needed to run scenarios. It knows nothing of git. */
export interface Job extends ProcessOwner {
  /** The code under test: an export without criteria, reports or `.git`, or the checkout under `--in-place`. */
  project: string;
  /** The suite folder of the export, without criteria or reports. */
  suite: string;
  /** The suite folder as messages name it: `tests/functional`. */
  suiteName: string;
  config: Config;
  slugs: string[];
  settings: RunSettings;
  handoff?: string;
  commit?: string;
  /** Skips the set-up commands. */
  inPlace: boolean;
  /** Confines the job even if ft.yaml does not. */
  sandbox?: boolean | undefined;
  /** What no sandbox shows, beside the checkout, the home folder and the leader's key. */
  findPrivate?(): Promise<{ keys: string[]; folders: string[] }>;
  jobs?: number;
  /** Replaces the target's command. */
  agent?: string;
  /** The LLM that follows specs which have no steps. */
  with?: "claude" | "ft-agent";
  /** The user's own suite folder, where a live run is saved for replay. */
  recordTo?: string;
  /** The user's repository root: env files are read from there down to the suite. */
  checkout: string;
}

/** One scenario's redacted files, by their names in `reports/`. */
export interface Artifacts {
  slug: string;
  outcome: RunOutcome;
  files: Record<string, string>;
}

export type JobEvent =
  | { type: "setup"; command: string }
  | { type: "started"; slug: string }
  | { type: "step"; slug: string; step: string }
  /** The scenario was interrupted, and goes on only with its `always` steps. */
  | { type: "interrupted"; slug: string }
  | { type: "finished"; slug: string; durationMs: number; artifacts: Artifacts };

export type JobListener = (event: JobEvent) => void;

export interface Progress {
  listen: JobListener;
  close(): void | Promise<void>;
}
