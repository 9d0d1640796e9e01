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

function details({ assertions = [], message }: RowResult): string[] {
  // A note that only repeats the row's message is left out, and so is the plain "needs a ruling" of a worksheet.
  const telling = assertions.filter(
    ({ status, note }) => status !== "OK" && status !== "SKIPPED" && note !== message && note !== "Needs a ruling.",
  );
  return telling.map(({ id, status, note }) =>
    `  ${id} ${paintStatus(status)}  ${indented(note, 4).trimStart()}`.trimEnd(),
  );
}

export function formatResults(results: RowResult[]): string {
  const width = widest(results.map(({ slug }) => slug));
  const lines = results.flatMap((row) => [
    `${paintStatus(markOfResult(row), 7)}  ${row.slug.padEnd(width)}  ${indented(briefly(row.message), 4).trimStart()}`,
    ...details(row),
    ...(row.warnings ?? []).map((warning) => `  ${paint("yellow", "Warning")}  ${oneLine(warning)}`),
    ...(row.hints ?? []).map((hint) => indented(`Hint for ${hint}`, 2)),
  ]);
  const closing = [
    ...(results.length > 1 ? [paintTally(results.map(markOfResult))] : []),
    ...(nothingApplied(results) ? [paint("yellow", describeNothingApplied())] : []),
  ];
  return [...lines, ...(closing.length ? ["", ...closing] : [])].join("\n");
}

export function formatWorksheet(slug: string, { criteria, text, evidence }: Worksheet, command: string): string {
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
