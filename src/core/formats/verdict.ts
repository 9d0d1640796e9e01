import { FileError } from "../../util/errors.ts";
import { parseExactJson } from "../../util/json.ts";
import type { Assurance } from "./assurance.ts";
import { readIdLabel } from "./id-label.ts";
import { fromInert, splitFences } from "./markdown.ts";
import type { Backend, DriverName, Tier } from "./settings.ts";
import { isAssignedId } from "./spec.ts";
import { columnOf, findTables, plainCell } from "./table.ts";
import { readText } from "./text.ts";

export const ASSERTION_STATUSES = ["OK", "FAIL", "BLOCKED", "UNRULED", "SKIPPED"] as const;

export interface Assertion {
  id: string;
  status: (typeof ASSERTION_STATUSES)[number];
  note: string;
}

/** The note of an ID whose checks fail only because the run stopped before what they read. */
export const NOT_REACHED = "Not reached: the run stopped first.";

/**
 * What a sealed verdict shows of its IDs. One that ft assigned is numbered anew, since an executor could work out
 * which path it stands for.
 */
export function publicAssertions(assertions: readonly Assertion[]): Assertion[] {
  let count = 0;
  return assertions.map(({ id, status }) => ({ id: isAssignedId(id) ? `CK${++count}` : id, status, note: "" }));
}

/** Only `OK` and `FAIL` are final. The other two leave the row `done`. */
export type Outcome = "OK" | "FAIL" | "UNRULED" | "BLOCKED";

export function outcomeOf(assertions: readonly Assertion[]): Outcome {
  const has = (status: Assertion["status"]) => assertions.some((assertion) => assertion.status === status);
  if (has("FAIL")) return "FAIL";
  if (has("UNRULED")) return "UNRULED";
  return has("OK") && !has("BLOCKED") ? "OK" : "BLOCKED";
}

export const VERDICT_FORMAT = 1;
export const RECORD_FENCE = "json ft-verdict";

/** What a run rested on beside its spec, by path from the suite's folder. Null stands for what did not exist. */
export interface Inputs {
  /** The blob ids of ft.yaml, the script and the recording. */
  yaml: Record<string, string | null>;
  /** A digest of the files in each fixture. */
  fixtures: Record<string, string | null>;
}

/** What a verdict judged. Commits and files are named by their git ids. */
export interface VerdictRecord extends Assurance {
  format: typeof VERDICT_FORMAT;
  outcome: Outcome;
  /** Why the scenario was set aside. The outcome is then `BLOCKED`, so a release that lacks this key sees no OK. */
  notApplicable?: string | undefined;
  /** Null when it is unknown. */
  testedCommit: string | null;
  evidenceCommit: string | null;
  /** By raw name: `""` for the plain file. */
  raws?: Record<string, string | undefined> | undefined;
  spec: string | null;
  criteria: string | null;
  /** Absent from older verdicts, for which history tells. */
  inputs?: Inputs | undefined;
  handoff?: string | undefined;
  /** The commit at which this run began. */
  openedAt?: string | undefined;
  target?: string | undefined;
  agent?: string | undefined;
  agentVersion?: string | undefined;
  backend?: Backend | undefined;
  driver?: DriverName | undefined;
  tier: Tier;
  freeze: "verified" | "not verified";
  /** The model that made the rulings. */
  judge?: string | undefined;
  /** Kept so that `ft audit` can check the citations again. A sealed verdict has them in its sealed part only. */
  rulings?: unknown[] | undefined;
  /** On a FAIL: the first step that went wrong, in a few lines. */
  cause?: string | undefined;
  /** What does not fail this run, but should be looked at. */
  warnings?: string[] | undefined;
  sealed?: true | undefined;
}

export const warningsIn = (record: VerdictRecord | undefined): string[] =>
  Array.isArray(record?.warnings) ? record.warnings.map(String) : [];

export const causeIn = (record: VerdictRecord | undefined) =>
  typeof record?.cause === "string" ? record.cause : undefined;

/** Why the scenario was set aside, if the record says that it was. */
export const notApplicableIn = (record: VerdictRecord | undefined): string | undefined =>
  (record?.outcome === "BLOCKED" && typeof record.notApplicable === "string" && record.notApplicable) || undefined;

/** Which agent ran, and how ft talked to it. */
export type AgentFacts = Pick<VerdictRecord, "driver" | "agentVersion">;

export const agentFactsIn = (source: AgentFacts | undefined): AgentFacts => ({
  ...(typeof source?.driver === "string" && { driver: source.driver }),
  ...(typeof source?.agentVersion === "string" && { agentVersion: source.agentVersion }),
});

/** What a sealed verdict shows of its record. Citations, warnings and the whole cause would tell what the criteria read. */
export const publicRecord = (record: VerdictRecord, cause?: string): VerdictRecord => ({
  ...record,
  cause: record.sealed ? record.cause : cause,
  rulings: undefined,
  reproduction: record.reproduction && { ...record.reproduction, differences: undefined },
  warnings: record.warnings && ["This verdict has a warning, which is sealed with its notes."],
  sealed: true,
});

export interface Verdict {
  text: string;
  assertions: Assertion[];
  /** Absent from a verdict written by hand. */
  record: VerdictRecord | undefined;
}

/** Undefined for a verdict written by hand. */
export function readVerdictRecord(text: string, file: string): VerdictRecord | undefined {
  const opening = `\`\`\`${RECORD_FENCE}\n`;
  const start = text.lastIndexOf(opening);
  // One that is quoted, in a diagnosis, is not this verdict's.
  if (start < 0 || !/[\n`]/.test(text.charAt(start - 1))) return undefined;
  try {
    const record = parseExactJson(text.slice(start + opening.length, text.indexOf("\n```", start))) as VerdictRecord;
    if (record.format === VERDICT_FORMAT) return record;
  } catch {
    // Reported below, as a newer format is.
  }
  const nextStep = "Upgrade ft, restore the file from git history, or run `ft rerun`.";
  throw new FileError(file, undefined, "has a record that this ft cannot read", nextStep);
}

function statusIn(cell: string): Assertion["status"] {
  const word = cell
    .replace(/[^\p{L}]+/gu, " ")
    .trim()
    .toUpperCase();
  return ASSERTION_STATUSES.find((status) => status === word) ?? "BLOCKED";
}

function readVerdictTable(text: string): Assertion[] {
  const table = findTables(splitFences(text).prose).find((table) => columnOf(table, /^id$/i) >= 0);
  const cellOf = (heading: RegExp) => (table ? columnOf(table, heading) : -1);
  const [idAt, statusAt, noteAt] = [cellOf(/^id$/i), cellOf(/^(status|verdict)$/i), cellOf(/^(notes?|evidence)$/i)];
  return (table?.rows ?? []).flatMap(({ cells }) => {
    const label = plainCell(cells[idAt]);
    const status = statusIn(cells[statusAt]?.text ?? "");
    const note = fromInert(cells[noteAt]?.text ?? "");
    return (readIdLabel(label)?.ids ?? [label]).map((id) => ({ id, status, note }));
  });
}

export function parseVerdict(bytes: Buffer, file: string): Verdict {
  const text = readText(bytes, file);
  return { text, assertions: readVerdictTable(text), record: readVerdictRecord(text, file) };
}
