import { describeReproduction, describeSigner } from "../../core/formats/assurance.ts";
import { unreachedLast, withUnreachedJoined } from "../../core/formats/format-verdict.ts";
import {
  describeNothingApplied,
  markOfResult,
  nothingApplied,
  type RowResult,
  type Worksheet,
} from "../../core/rules/mark.ts";
import type { JobEvent } from "../../runner/scenario/job.ts";
import { briefly, indented, oneLine, printable, seconds, widest } from "../../util/text.ts";
import { paint, paintStatus, paintTally } from "./paint.ts";

/** What is left of the note on the run once the cause has been told. */
function beyond(cause: string | undefined, note: string): string {
  const told = cause?.split("\n").filter((line) => line.trim()) ?? [];
  const rest = told.reduce((text, line) => text.replace(line, "").replace(line.replace(/^Step \S+: /, ""), ""), note);
  return cause
    ? rest
        .replace(/Not reached: [^.]*\./, "")
        .replace(/^\s*\n/gm, "")
        .trim()
    : note;
}

function details({ assertions = [], message, cause, sealed, status }: RowResult): string[] {
  // A note that only repeats the row's message is left out, and so is the plain "needs a ruling" of a worksheet.
  const troubled = assertions
    .filter(
      ({ status, note }) =>
        status !== "OK" && status !== "SKIPPED" && !message.startsWith(note) && note !== "Needs a ruling.",
    )
    .map((one) => (one.id === "RUN" ? { ...one, note: beyond(cause, one.note) } : one));
  const telling = withUnreachedJoined(unreachedLast(troubled.filter(({ note }) => note)));
  return [
    ...(cause?.split("\n").slice(1) ?? []).map((line) => indented(line, 2)),
    ...telling.map(({ id, status, note }) => `  ${id} ${paintStatus(status)}  ${indented(note, 4).trimStart()}`),
    ...(sealed && status !== "OK" ? ["  The notes are sealed. Add --show-sealed to print them."] : []),
  ];
}

/** A pass rate says more than one trial's cause. */
const headline = (row: RowResult) =>
  row.cause && !("repeat" in row) ? (row.cause.split("\n")[0] as string) : briefly(row.message);

export function formatResults(results: RowResult[]): string {
  const width = widest(results.map(({ slug }) => slug));
  const lines = results.flatMap((row) => [
    `${paintStatus(markOfResult(row), 7)}  ${row.slug.padEnd(width)}  ${indented(headline(row), 4).trimStart()}`,
    ...(row.cause && "repeat" in row ? [indented(row.cause.split("\n")[0] as string, 2)] : []),
    ...details(row),
    ...(row.signer ? [indented(`Signed by ${describeSigner(row.signer)}.`, 2)] : []),
    ...(row.reproduction && row.reproduction.result !== "blocked"
      ? [indented(describeReproduction(row.reproduction), 2)]
      : []),
    ...(row.warnings ?? []).map((warning) => `  ${paint("yellow", "Warning")}  ${oneLine(warning)}`),
    ...(row.hints ?? []).map((hint) => indented(`Hint for ${hint}`, 2)),
  ]);
  const closing = [
    ...(results.length > 1 ? [paintTally(results.map(markOfResult))] : []),
    ...(nothingApplied(results) ? [paint("yellow", describeNothingApplied())] : []),
  ];
  return [...lines, ...(closing.length ? ["", ...closing] : [])].join("\n");
}

export function formatWorksheet(
  { slug, sealed }: RowResult,
  { criteria, text, evidence }: Worksheet,
  command: string,
): string {
  if (sealed)
    return `${slug} needs rulings, and its criteria are sealed. For the worksheet, run: ${command} --show-sealed`;
  const example = {
    id: criteria[0]?.id,
    status: "OK | FAIL | BLOCKED",
    note: "why",
    evidence: [{ path: "$.…", quote: "…" }],
  };
  return [
    `Worksheet for ${slug}. Rule on each ID from the evidence, not from the executor's claims.`,
    ...evidence.map((path) => `  Evidence: ${path}`),
    "",
    "To rule on:",
    ...criteria.map(({ id, desc }) => `  ${id}: ${printable(desc)}`),
    "",
    "The criteria:",
    indented(text, 4),
    "",
    "Answer with a JSON list, one ruling an ID:",
    `  [${JSON.stringify(example)}]`,
    'An OK must cite evidence: a quote found in every value at a path, any check such as {"path": "$.items[*]", "count": 3},',
    'or {"report": true, "quote": "…"}, which counts as the executor\'s word. Add "raw": "name" for another raw file.',
    `Then run: ${command} --rulings FILE`,
  ].join("\n");
}

export const describeInterruption = (slug: string) =>
  `${slug} was interrupted. Running its always steps; press Ctrl+C again to skip them.`;

/** How a run ended, which is not its verdict. */
export function describeEnding({ slug, durationMs, artifacts }: JobEvent & { type: "finished" }): string {
  const { status, problems, notApplicable } = artifacts.outcome;
  if (notApplicable) return `${slug} N/A: ${oneLine(notApplicable)}`;
  const ending = status === "completed" ? "ran" : `${status}: ${problems[0]?.message.split("\n")[0]}`;
  return `${slug} (${seconds(durationMs)}) ${ending}`;
}
