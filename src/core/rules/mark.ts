import { batchExit, EXIT, type ExitCode } from "../../util/errors.ts";
import type { Assurance } from "../formats/assurance.ts";
import type { Status } from "../formats/state.ts";
import type { AgentFacts, Assertion } from "../formats/verdict.ts";
import type { Standing } from "./standing.ts";

/** The one word that every view gives a row, most urgent first. Only a verdict that still stands is `OK` or `FAIL`. */
export const MARKS = ["FAIL", "BLOCKED", "unsupported", "stale", "UNRULED", "done", "pending", "OK", "N/A"] as const;

export type Mark = (typeof MARKS)[number];

export const OUTCOME_EXIT = { OK: EXIT.ok, FAIL: EXIT.failed, BLOCKED: EXIT.undecided, UNRULED: EXIT.undecided };

export const isDecided = (mark: Mark): mark is "OK" | "FAIL" => mark === "OK" || mark === "FAIL";

export const urgencyOf = (mark: Mark) => MARKS.indexOf(mark);

export function markOfStanding({ status, stale, blocked, unsupported, notApplicable }: Standing): Mark {
  if (unsupported) return "unsupported";
  if (stale) return "stale";
  if (notApplicable) return "N/A";
  return blocked ? "BLOCKED" : status;
}

export function markOfResult({ status, exitCode, worksheet, stale, notApplicable }: RowResult): Mark {
  if (worksheet) return "UNRULED";
  if (stale) return "stale";
  if (notApplicable) return "N/A";
  return exitCode === EXIT.undecided || exitCode === EXIT.invalid ? "BLOCKED" : status;
}

/** Of a run, one column of a matrix, or the rows chosen for a verdict. It showed nothing, so it is no success. */
export const nothingApplied = (rows: readonly { notApplicable?: string | undefined }[]) =>
  rows.length > 0 && rows.every(({ notApplicable }) => notApplicable);

export const describeNothingApplied = (column = "") =>
  `No scenario applied${column && ` to ${column}`}, so nothing was tested${column && " there"}.`;

/** The exit code of those same rows together. One that is set aside counts neither for nor against the others. */
export const exitOfRows = (rows: readonly RowResult[]): ExitCode =>
  nothingApplied(rows) ? EXIT.undecided : batchExit(rows.flatMap((row) => (row.notApplicable ? [] : [row.exitCode])));

/** The notes on a row, after the status that STATE.md gives it where the mark has replaced that. */
export function explainStanding(standing: Standing): string {
  const { status, stale, unsupported, notes } = standing;
  const replaced = (stale && status !== "done") || unsupported ? [`the row says ${status}`] : [];
  return [...replaced, ...notes.map((note) => note.replace(/^(stale|not applicable): /, ""))].join("; ");
}

export function countMarks(marks: readonly Mark[]): [Mark, number][] {
  const counts = new Map<Mark, number>();
  for (const mark of marks) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => urgencyOf(a) - urgencyOf(b));
}

/** Whether an assertion or a check went wrong, now or when it was judged. */
export const isTroubled = ({ status }: { status: string }) => !/(OK|SKIPPED)$/.test(status);

export interface RowResult extends AgentFacts, Assurance {
  slug: string;
  /** The row's status afterwards. */
  status: Status;
  exitCode: ExitCode;
  message: string;
  stale?: true | undefined;
  /** Why it was set aside. Its own `exitCode` is then 4, so that no reader takes it for an OK. */
  notApplicable?: string | undefined;
  assertions?: Assertion[] | undefined;
  /** On a FAIL: the first step that went wrong, in a few lines. */
  cause?: string | undefined;
  /** The notes and hints are left out, since the criteria are sealed. */
  sealed?: true | undefined;
  hints?: string[] | undefined;
  warnings?: string[] | undefined;
  worksheet?: Worksheet | undefined;
}

/** What a leader needs in order to rule. */
export interface Worksheet {
  criteria: Question[];
  /** The whole file but for its checks: a criterion may rest on a fence, a table or a rule elsewhere in it. */
  text: string;
  evidence: string[];
}

export interface Question {
  id: string;
  desc: string;
  text: string;
}

/** `1 FAIL, 3 OK` */
export const tally = (marks: readonly Mark[], show: (mark: Mark) => string = String) =>
  countMarks(marks)
    .map(([mark, count]) => `${count} ${show(mark)}`)
    .join(", ");
