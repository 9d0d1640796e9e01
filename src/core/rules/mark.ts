import { EXIT, type ExitCode } from "../../util/errors.ts";
import type { Status } from "../formats/state.ts";
import type { Assertion } from "../formats/verdict.ts";
import type { Standing } from "./standing.ts";

/** The one word that every view gives a row, most urgent first. Only a verdict that still stands is `OK` or `FAIL`. */
export const MARKS = ["FAIL", "BLOCKED", "unsupported", "stale", "UNRULED", "done", "pending", "OK"] as const;

export type Mark = (typeof MARKS)[number];

export const isDecided = (mark: Mark): mark is "OK" | "FAIL" => mark === "OK" || mark === "FAIL";

export const urgencyOf = (mark: Mark) => MARKS.indexOf(mark);

export function markOfStanding({ status, stale, blocked, unsupported }: Standing): Mark {
  if (unsupported) return "unsupported";
  if (stale) return "stale";
  return blocked ? "BLOCKED" : status;
}

export function markOfResult({ status, exitCode, worksheet, stale }: RowResult): Mark {
  if (worksheet) return "UNRULED";
  if (stale) return "stale";
  return exitCode === EXIT.undecided || exitCode === EXIT.invalid ? "BLOCKED" : status;
}

/** The notes on a row, after the status that STATE.md gives it where the mark has replaced that. */
export function explainStanding(standing: Standing): string {
  const { status, stale, unsupported, notes } = standing;
  const replaced = stale || unsupported ? [`the row says ${status}`] : [];
  return [...replaced, ...notes.map((note) => note.replace(/^stale: /, ""))].join("; ");
}

export function countMarks(marks: readonly Mark[]): [Mark, number][] {
  const counts = new Map<Mark, number>();
  for (const mark of marks) counts.set(mark, (counts.get(mark) ?? 0) + 1);
  return [...counts].sort(([a], [b]) => urgencyOf(a) - urgencyOf(b));
}

/** Whether an assertion or a check went wrong, now or when it was judged. */
export const isTroubled = ({ status }: { status: string }) => !/(OK|SKIPPED)$/.test(status);

export interface RowResult {
  slug: string;
  /** The row's status afterwards. */
  status: Status;
  exitCode: ExitCode;
  message: string;
  stale?: true | undefined;
  assertions?: Assertion[] | undefined;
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
