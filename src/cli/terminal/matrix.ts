import { describeNothingApplied, type Mark, markOfResult, type RowResult } from "../../core/rules/mark.ts";
import {
  type ColumnGroup,
  columnsOf,
  groupBy,
  groupColumns,
  groupReasons,
  type MatrixCell,
  type MatrixColumn,
  talliedMarks,
} from "../../report/gather/matrix.ts";
import { EXIT } from "../../util/errors.ts";
import { oneLine, widest } from "../../util/text.ts";
import { paint, paintStatus, paintTally } from "./paint.ts";
import { formatResults } from "./results.ts";

/** For output that goes to no terminal. */
const DEFAULT_WIDTH = 120;

/** Used only where they let the matrix stay one table. */
const SHORT_WORDS = new Map(
  Object.entries({ screen: "scr", headless: "hdl", BLOCKED: "BLKD", UNRULED: "UNRL", pending: "pend" }),
);

interface Table {
  slugs: string[];
  tallied: Mark[];
  markAt(slug: string, column: MatrixColumn): Mark;
  short: boolean;
}

const GROUP_GAP = "  ";
const gapIn = ({ short }: Table) => (short ? " " : GROUP_GAP);
const wordIn = ({ short }: Table, word: string) => (short && SHORT_WORDS.get(word)) || oneLine(word);
const stubWidth = ({ slugs, tallied }: Table) => widest([...slugs, ...tallied]);

const columnWidth = (table: Table, { lower, counts }: MatrixColumn) =>
  Math.max(4, widest([lower, ...counts.keys()].map((word) => wordIn(table, word))));

const innerWidth = (table: Table, { columns }: ColumnGroup) =>
  columns.map((column) => " ".repeat(columnWidth(table, column))).join(gapIn(table)).length;

const groupWidth = (table: Table, group: ColumnGroup) => Math.max(oneLine(group.name).length, innerWidth(table, group));

const tableWidth = (table: Table, columns: MatrixColumn[]) =>
  groupColumns(columns).reduce((sum, group) => sum + GROUP_GAP.length + groupWidth(table, group), stubWidth(table));

function drawTable(table: Table, columns: MatrixColumn[]): string {
  const groups = groupColumns(columns);
  const line = (stub: string, parts: string[]) => [stub.padEnd(stubWidth(table)), ...parts].join(GROUP_GAP).trimEnd();
  const across = (stub: string, cell: (column: MatrixColumn, width: number) => string) =>
    line(
      stub,
      groups.map((group) => {
        const cells = group.columns.map((column) => cell(column, columnWidth(table, column)));
        return cells.join(gapIn(table)) + " ".repeat(groupWidth(table, group) - innerWidth(table, group));
      }),
    );
  const names = groups.map((group) => oneLine(group.name).padEnd(groupWidth(table, group)));
  const lowerLine = across("", ({ lower }, width) => wordIn(table, lower).padEnd(width));
  const rules = groups.map((group) => "-".repeat(groupWidth(table, group)));
  return [
    paint("bold", line("", names)),
    ...(lowerLine ? [lowerLine] : []),
    ...table.slugs.map((slug) =>
      across(slug, (column, width) => {
        const mark = table.markAt(slug, column);
        return paintStatus(mark, width, wordIn(table, mark));
      }),
    ),
    paint("dim", line("", rules)),
    ...table.tallied.map((mark) => across(mark, ({ counts }, width) => String(counts.get(mark) ?? 0).padEnd(width))),
  ].join("\n");
}

/** Splits the columns into tables that fit, and an agent's columns only where they alone are too wide. */
function splitToFit(table: Table, columns: MatrixColumn[], width: number): MatrixColumn[][] {
  const fits = (some: MatrixColumn[]) => tableWidth(table, some) <= width;
  const pieces = groupColumns(columns).flatMap(({ columns: own }) => (fits(own) ? [own] : own.map((one) => [one])));
  const tables: MatrixColumn[][] = [];
  for (const piece of pieces) {
    const last = tables.at(-1);
    if (last && fits([...last, ...piece])) last.push(...piece);
    else tables.push([...piece]);
  }
  return tables;
}

function drawToFit(full: Table, columns: MatrixColumn[], width: number): string[] {
  const short = { ...full, short: true };
  if (tableWidth(full, columns) <= width || tableWidth(short, columns) > width)
    return splitToFit(full, columns, width).map((some) => drawTable(full, some));
  const words = new Set([...columns.map(({ lower }) => lower), ...full.tallied]);
  const legend = [...SHORT_WORDS].flatMap(([word, shown]) => (words.has(word) ? [`${shown} = ${word}`] : []));
  return [drawTable(short, columns), paint("dim", legend.join(", "))];
}

/** Fills lines with the pieces, none of which is broken. */
function wrap(pieces: string[], width: number, indent = 0): string {
  const lines: string[] = [];
  for (const piece of pieces) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + piece.length <= width) lines[lines.length - 1] = `${last} ${piece}`;
    else lines.push(" ".repeat(last === undefined ? indent : indent + 2) + piece);
  }
  return lines.join("\n");
}

const withCommas = (items: string[]) =>
  items.map((item, index) => oneLine(item) + (index < items.length - 1 ? "," : ""));

function describeVersions(columns: MatrixColumn[], width: number): string {
  const known = groupColumns(columns).filter(({ versions }) => versions.length);
  const named = known.map(({ name, versions }) => `${name} ${versions.join(" and ")}`);
  // One agent's columns are named by their drivers or backends alone.
  const [only, other] = new Set(known.flatMap(({ versions }) => versions));
  if (only && !other && columns.every(({ lower, versions }) => !lower && versions.length))
    return `Version: ${oneLine(only)}`;
  return known.length ? wrap(["Versions:", ...withCommas(named)], width) : "";
}

function describeReasons(cells: MatrixCell[], width: number): string {
  const lines = groupReasons(cells).flatMap(({ reason, places }) => [
    wrap(oneLine(reason).split(" "), width, 2),
    ...places.map(({ slugs, columns }) => wrap([...withCommas(slugs), "on", ...withCommas(columns)], width, 6)),
  ]);
  return lines.length ? ["Not applicable:", ...lines].join("\n") : "";
}

/** One cause, such as a missing program, may block a whole column. What reads the same is told once. */
function describeTrouble(label: string, results: RowResult[], width: number): string {
  const troubled = results.filter(
    (row) => !row.notApplicable && (row.exitCode !== EXIT.ok || row.warnings || "repeat" in row),
  );
  const heading = `${oneLine(label)}: ${paintTally(results.map(markOfResult))}`;
  const lines = groupBy(troubled, (row) => formatResults([{ ...row, slug: "" }])).flatMap(([, same]) => {
    const others = withCommas(same.slice(1).map(({ slug }) => slug));
    return [formatResults(same.slice(0, 1)), ...(others.length ? [wrap(["Likewise:", ...others], width, 2)] : [])];
  });
  return lines.length ? [heading, ...lines].join("\n") : "";
}

/** Scenario by implementation, then why any were set aside, then what went wrong in each column. */
export function formatMatrix(
  ran: { label: string; results: RowResult[] }[],
  width = process.stdout.columns || DEFAULT_WIDTH,
): string {
  const cells = ran.flatMap(({ label, results }) =>
    results.map((row): MatrixCell => ({ ...row, column: label, mark: markOfResult(row) })),
  );
  const marks = new Map(cells.map(({ slug, column, mark }) => [`${slug}\0${column}`, mark]));
  const columns = columnsOf(cells);
  const table: Table = {
    slugs: [...new Set(cells.map(({ slug }) => slug))],
    tallied: talliedMarks(columns),
    markAt: (slug, { label }) => marks.get(`${slug}\0${label}`) ?? "pending",
    short: false,
  };
  const untested = columns.filter((column) => column.nothingApplied);
  return [
    ...drawToFit(table, columns, width),
    describeVersions(columns, width),
    describeReasons(cells, width),
    ...ran.map(({ label, results }) => describeTrouble(label, results, width)),
    untested.map(({ label }) => paint("yellow", describeNothingApplied(oneLine(label)))).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
