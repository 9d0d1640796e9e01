import { FileError } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { parseJson } from "./json.ts";
import { BACKENDS, type Backend, DEFAULT_BACKEND, DRIVERS, type DriverName, TIERS, type Tier } from "./settings.ts";

export const HANDOFF_FORMAT = 1;

/** `handoff.json`: the latest handoff. Earlier ones are in git history. */
export interface Handoff {
  format: typeof HANDOFF_FORMAT;
  id: string;
  /** The commit to test. */
  commit: string;
  target?: string | undefined;
  /** Absent when the leader left the choice to the executor. */
  backend?: Backend | undefined;
  driver?: DriverName | undefined;
  tier: Tier;
  /** Only evidence from a confined run counts. */
  sandbox?: true | undefined;
  rows: string[];
  /** The git ids of what is frozen during the run, by path. */
  frozen: Record<string, string | undefined>;
  /** The git filters that change files on the leader's machine. */
  filters?: string[] | undefined;
  /** Rows that `ft reclaim` took back. */
  void?: string[];
}

/** A reclaim writes the handoff again, with the rows that it took back. No other later edit counts. */
export const amended = (first: Handoff, later: Handoff | undefined): Handoff =>
  later?.void ? { ...first, void: later.void } : first;

const isTextList = (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === "string");

export function parseHandoff(bytes: Buffer, file: string): Handoff {
  const nextStep = "Only ft writes this file. Restore it from git history, or remove it, and push.";
  const handoff = parseJson(bytes, file, nextStep) as Handoff;
  if (isRecord(handoff) && handoff.format > HANDOFF_FORMAT) {
    throw new FileError(file, undefined, `has format ${handoff.format}, from a newer ft`, "Upgrade ft.");
  }
  const whole =
    isRecord(handoff) &&
    /^[\w-]+$/.test(handoff.id ?? "") &&
    /^[0-9a-f]{40,64}$/.test(handoff.commit) &&
    TIERS.includes(handoff.tier) &&
    BACKENDS.includes(handoff.backend ?? DEFAULT_BACKEND) &&
    DRIVERS.includes(handoff.driver ?? "line") &&
    (handoff.sandbox ?? true) === true &&
    isTextList(handoff.rows) &&
    isRecord(handoff.frozen) &&
    isTextList(handoff.filters ?? []) &&
    isTextList(handoff.void ?? []);
  if (!whole) throw new FileError(file, undefined, "is not a handoff record", nextStep);
  return handoff;
}

export const formatHandoff = (handoff: Handoff) => `${JSON.stringify(handoff, null, 2)}\n`;
