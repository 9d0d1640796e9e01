import type { PhrasingContent, RootContent, TableCell } from "mdast";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { type Mark, tally } from "../core/rules/mark.ts";
import { clip, oneLine, plural, storable } from "../util/text.ts";
import { failuresFirst, headlineOf, type Results } from "./gather/results.ts";
import type { RunView } from "./gather/run-view.ts";
import { describeTrouble } from "./plain-text.ts";

// GitHub refuses a comment of more than 65,536 characters.
const BUDGETS = { details: 36_000, table: 24_000, oneResult: 4000 };

const ICONS: Partial<Record<Mark, string>> = { OK: "✅", FAIL: "❌", pending: "⏳", done: "⏳" };

const writer = remark().use(remarkGfm, { tablePipeAlign: false });
const write = (...children: RootContent[]) => writer.stringify({ type: "root", children });

const text = (value: string): PhrasingContent => ({ type: "text", value });
/** Only in code is a name safe from becoming a link or a mention. Renderers disagree on `\|` in a table. */
const code = (value: string): PhrasingContent => ({
  type: "inlineCode",
  value: storable(oneLine(value)).replaceAll("\\|", "\\\\u007c"),
});
const cell = (child: PhrasingContent): TableCell => ({ type: "tableCell", children: [child] });
const badge = (mark: Mark) => `${ICONS[mark] ?? "⚠️"} ${mark}`;

const leftOut = (count: number, noun: string) =>
  count ? [`Left out for length: ${plural(count, noun)}. The HTML report has them all.\n`] : [];

/** The leading items that fit the budget. */
function fitting<T>(items: T[], budget: number, sizeOf: (item: T) => number): T[] {
  let left = budget;
  const over = items.findIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return over < 0 ? items : items.slice(0, over);
}

function table({ columns, rows }: Results): string[] {
  const result = ({ mark, repeat }: RunView) => badge(mark) + (repeat ? ` (${repeat.passes}/${repeat.trials})` : "");
  const shown = fitting(
    rows,
    BUDGETS.table,
    (row) => `| \`${row[0]?.slug}\` | ${row.map(result).join(" | ")} |\n`.length,
  );
  const lines = [
    [text("Scenario"), ...columns.map((column) => (column ? code(column) : text("Result")))],
    ...shown.map((row) => [code(row[0]?.slug ?? ""), ...row.map((view) => text(result(view)))]),
  ];
  const children = lines.map((line) => ({ type: "tableRow" as const, children: line.map(cell) }));
  return [write({ type: "table", children }), ...leftOut(rows.length - shown.length, "row")];
}

function section(view: RunView): string {
  const { mark, slug, column, actions } = view;
  const body = [headlineOf(view), describeTrouble(view), actions && `Proposed actions:\n${actions}`];
  const heading = [text(`${badge(mark)} `), code(slug), ...(column ? [text(" on "), code(column)] : [])];
  return write(
    { type: "heading", depth: 3, children: heading },
    { type: "code", lang: "text", value: storable(clip(body.filter(Boolean).join("\n\n"), BUDGETS.oneResult)) },
  );
}

/** For a pull request comment or a job summary. All that comes from a suite or its evidence stands in code. */
export function formatMarkdown(results: Results): string {
  const { name, runs, rows } = results;
  const ordered = failuresFirst(runs);
  const marks = ordered.map(({ mark }) => mark);
  const title = [text(`${ICONS[marks[0] as Mark] ?? "⚠️"} `), code(name), text(`: ${tally(marks)}`)];
  const isTelling = ({ mark, repeat, warnings }: RunView) =>
    warnings.length > 0 ||
    (repeat ? repeat.passes < repeat.trials || mark !== "OK" : !["OK", "pending", "done"].includes(mark));
  const sections = ordered.filter(isTelling).map(section);
  const shown = fitting(sections, BUDGETS.details, ({ length }) => length + 1);
  const folded = (parts: string[]) => [
    `<details><summary>All ${rows.length} scenarios</summary>\n`,
    ...parts,
    "</details>\n",
  ];
  const details = [...shown, ...leftOut(sections.length - shown.length, "result")];
  const body = rows.length > 10 ? [...details, ...folded(table(results))] : [...table(results), ...details];
  return [write({ type: "heading", depth: 2, children: title }), ...body].join("\n");
}
