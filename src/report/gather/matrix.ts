import { countMarks, type Mark, nothingApplied, urgencyOf } from "../../core/rules/mark.ts";

/** What the terminal's matrix and the reports' need of one result. */
export interface MatrixCell {
  slug: string;
  /** The column's label: empty when there is only one. */
  column: string;
  mark: Mark;
  notApplicable?: string | undefined;
  agentVersion?: string | undefined;
}

export interface MatrixColumn {
  label: string;
  /** The label in two lines, such as agent over driver. With one axis, `lower` is empty. */
  upper: string;
  lower: string;
  versions: string[];
  counts: Map<Mark, number>;
  nothingApplied: boolean;
}

/** Neighbouring columns with the same upper line. */
export interface ColumnGroup {
  name: string;
  versions: string[];
  columns: MatrixColumn[];
}

const distinct = <T>(items: T[]) => [...new Set(items)];

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return [...groups];
}

export const columnsOf = (cells: readonly MatrixCell[]): MatrixColumn[] =>
  groupBy(cells, ({ column }) => column).map(([label, own]) => {
    const [, upper = label, lower = ""] = /^(.*) \/ (.*)$/s.exec(label) ?? [];
    return {
      label,
      upper,
      lower,
      versions: distinct(own.flatMap(({ agentVersion }) => agentVersion || [])),
      counts: new Map(countMarks(own.map(({ mark }) => mark))),
      nothingApplied: nothingApplied(own),
    };
  });

export function groupColumns(columns: MatrixColumn[]): ColumnGroup[] {
  const groups: ColumnGroup[] = [];
  for (const column of columns) {
    const last = groups.at(-1);
    const group = last?.name === column.upper ? last : { name: column.upper, versions: [], columns: [] };
    group.columns.push(column);
    group.versions = distinct([...group.versions, ...column.versions]);
    if (group !== last) groups.push(group);
  }
  return groups;
}

/** The marks that get a line of tallies: OK, and then those that occur. */
export const talliedMarks = (columns: MatrixColumn[]): Mark[] =>
  distinct(["OK", ...columns.flatMap(({ counts }) => [...counts.keys()]).sort((a, b) => urgencyOf(a) - urgencyOf(b))]);

/** These columns in the fewest words: `headless` for all that have that lower line, `pi` for all of an agent's. */
function nameColumns(labels: string[], all: MatrixColumn[]): string[] {
  if (all.length < 2) return [];
  if (labels.length === all.length) return ["every column"];
  const left = new Set(labels);
  const whole = (line: "lower" | "upper") =>
    groupBy(all, (column) => column[line]).flatMap(([name, own]) => {
      if (!name || !own.every(({ label }) => labels.includes(label))) return [];
      return own.filter(({ label }) => left.delete(label)).length ? [name] : [];
    });
  return [...whole("lower"), ...whole("upper"), ...left];
}

/** One reason, and the scenarios that it set aside: together, where that was in the same columns. */
export interface ReasonGroup {
  reason: string;
  places: { slugs: string[]; columns: string[] }[];
}

export function groupReasons(cells: readonly MatrixCell[]): ReasonGroup[] {
  const columns = columnsOf(cells);
  const setAside = cells.filter(({ notApplicable }) => notApplicable);
  return groupBy(setAside, ({ notApplicable = "" }) => notApplicable).map(([reason, own]) => {
    const rows = groupBy(own, ({ slug }) => slug).map(([slug, row]) => ({
      slug,
      labels: row.map(({ column }) => column),
    }));
    const places = groupBy(rows, ({ labels }) => labels.join("\0")).map(([, same]) => ({
      slugs: same.map(({ slug }) => slug),
      columns: nameColumns(same[0]?.labels ?? [], columns),
    }));
    return { reason, places };
  });
}
