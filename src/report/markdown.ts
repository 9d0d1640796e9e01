import type { PhrasingContent, RootContent, TableCell } from "mdast";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { describeNothingApplied, type Mark, tally } from "../core/rules/mark.ts";
import { clip, oneLine, plural, shorten, storable } from "../util/text.ts";
import { columnsOf, groupColumns, groupReasons, type MatrixColumn, talliedMarks } from "./gather/matrix.ts";
import { failuresFirst, headlineOf, type Results } from "./gather/results.ts";
import type { RunView } from "./gather/run-view.ts";
import { describeTrouble } from "./plain-text.ts";

// GitHub refuses a comment of more than 65,536 characters.
const BUDGETS = { whole: 62_000, details: 36_000, table: 24_000, reasons: 8000, about: 2000, oneResult: 4000 };

/** Above this many rows, the table comes last and is folded. */
const MOST_ROWS = { list: 10, matrix: 50 };

const ICONS: Partial<Record<Mark, string>> = { OK: "✅", FAIL: "❌", pending: "⏳", done: "⏳", "N/A": "➖" };

const writer = remark().use(remarkGfm, { tablePipeAlign: false });
const write = (...children: RootContent[]) => writer.stringify({ type: "root", children });

const text = (value: string): PhrasingContent => ({ type: "text", value });
/** Only in code is a name safe from becoming a link or a mention. Renderers disagree on `\|` in a table. */
const code = (value: string): PhrasingContent => ({
  type: "inlineCode",
  value: storable(oneLine(value)).replaceAll("\\|", "\\\\u007c"),
});
const cell = (...children: PhrasingContent[]): TableCell => ({ type: "tableCell", children });
const strong = (value: string): PhrasingContent => ({ type: "strong", children: [text(value)] });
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

/** Agent over driver. */
function heading({ upper, lower }: MatrixColumn): PhrasingContent[] {
  if (!upper) return [text("Result")];
  return lower ? [code(upper), { type: "html", value: "<br>" }, code(lower)] : [code(upper)];
}

function table({ rows, runs }: Results): string[] {
  const columns = columnsOf(runs);
  const result = ({ mark, repeat }: RunView) => badge(mark) + (repeat ? ` (${repeat.passes}/${repeat.trials})` : "");
  const shown = fitting(
    rows,
    BUDGETS.table,
    (row) => `| \`${row[0]?.slug}\` | ${row.map(result).join(" | ")} |\n`.length,
  );
  const tallies = (columns.length > 1 ? talliedMarks(columns) : []).map((mark) =>
    [mark, ...columns.map(({ counts }) => counts.get(mark) ?? 0)].map((value) => cell(strong(String(value)))),
  );
  const lines = [
    [cell(text("Scenario")), ...columns.map((column) => cell(...heading(column)))],
    ...shown.map((row) => [cell(code(row[0]?.slug ?? "")), ...row.map((view) => cell(text(result(view))))]),
    ...tallies,
  ];
  const children = lines.map((line) => ({ type: "tableRow" as const, children: line }));
  return [write({ type: "table", children }), ...leftOut(rows.length - shown.length, "row")];
}

const paragraph = (...children: PhrasingContent[]) => write({ type: "paragraph", children });
const codeList = (items: string[]) => items.flatMap((item, index) => [...(index ? [text(", ")] : []), code(item)]);

/** What was tested: the agents' versions, or with one column its agent and driver. */
function about({ runs, columns }: Results): string[] {
  const named =
    columns.length > 1
      ? groupColumns(columnsOf(runs)).flatMap(({ name, versions }) =>
          versions.length ? `${name} ${versions.join(" and ")}` : [],
        )
      : runs.flatMap(({ facts: { target, version, driver } }) =>
          version || driver ? [target, version, driver && `(${driver} driver)`].filter(Boolean).join(" ") : [],
        );
  const shown = fitting(
    [...new Set(named)].map((one) => shorten(one, 200)),
    BUDGETS.about,
    ({ length }) => length + 4,
  );
  return shown.length ? [paragraph(text("Tested: "), ...codeList(shown), text("."))] : [];
}

function reasons({ runs }: Results): string[] {
  const blocks = groupReasons(runs).map(({ reason, places }) => {
    const lines = places.map(
      ({ slugs, columns }) => `  ${slugs.join(", ")}${columns.length ? ` on ${columns.join(", ")}` : ""}`,
    );
    return storable(clip([oneLine(reason), ...lines].join("\n"), BUDGETS.oneResult));
  });
  const shown = fitting(blocks, BUDGETS.reasons, ({ length }) => length + 1);
  if (!blocks.length) return [];
  const list = write(
    { type: "heading", depth: 3, children: [text("Not applicable")] },
    { type: "code", lang: "text", value: shown.join("\n") },
  );
  return [list, ...leftOut(blocks.length - shown.length, "reason")];
}

function untested({ runs }: Results): string[] {
  const labels = columnsOf(runs).flatMap(({ label, nothingApplied }) => (nothingApplied ? [label] : []));
  if (!labels.length) return [];
  if (!labels[0]) return [paragraph(text(describeNothingApplied()))];
  return [paragraph(text("No scenario applied to "), ...codeList(labels), text(", so nothing was tested there."))];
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
  const { name, columns, runs, rows } = results;
  const ordered = failuresFirst(runs);
  const marks = ordered.map(({ mark }) => mark);
  const nothing = untested(results);
  const icon = nothing.length && marks[0] !== "FAIL" ? undefined : ICONS[marks[0] as Mark];
  const title = [text(`${icon ?? "⚠️"} `), code(name), text(`: ${tally(marks)}`)];
  const isTelling = ({ mark, repeat, warnings }: RunView) =>
    warnings.length > 0 ||
    (repeat ? repeat.passes < repeat.trials || mark !== "OK" : !["OK", "pending", "done", "N/A"].includes(mark));
  const sections = ordered.filter(isTelling).map(section);
  const [opening, grid, setAside] = [[...nothing, ...about(results)], table(results), reasons(results)];
  const room = BUDGETS.whole - [...opening, ...grid, ...setAside].join("\n").length;
  const shown = fitting(sections, Math.min(BUDGETS.details, room), ({ length }) => length + 1);
  const folded = (parts: string[]) => [
    `<details><summary>All ${rows.length} scenarios</summary>\n`,
    ...parts,
    "</details>\n",
  ];
  const details = [...shown, ...leftOut(sections.length - shown.length, "result"), ...setAside];
  const isLong = rows.length > MOST_ROWS[columns.length > 1 ? "matrix" : "list"];
  const body = isLong ? [...details, ...folded(grid)] : [...grid, ...details];
  return [write({ type: "heading", depth: 2, children: title }), ...opening, ...body].join("\n");
}
