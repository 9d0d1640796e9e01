import { FileError } from "../../util/errors.ts";
import { COLUMNS, type Holder, readFrontMatter, type State, type Status } from "./state.ts";
import { type Cell, plainCell } from "./table.ts";
import { encode } from "./text.ts";

export interface StateEdit {
  holder?: Holder | undefined;
  branch?: string | undefined;
  statuses?: ReadonlyMap<string, Status>;
  /** Slugs to append as pending rows. */
  added?: readonly string[];
}

export const today = () => new Date().toISOString().slice(0, 10);

/** Keeps the cell's emphasis, and its width where the table is padded. */
function withCell(line: string, cell: Cell, value: string): string {
  const old = line.slice(cell.start, cell.end);
  const [, lead = "", marks = "", after = ""] = /^(\s?)\s*([*_`]*).*?(\s*)$/s.exec(old) ?? [];
  const written = `${lead}${marks}${value}${[...marks].reverse().join("")}${after.slice(0, 1)}`;
  return line.slice(0, cell.start) + (after ? written.padEnd(old.length) : written) + line.slice(cell.end);
}

/** The line with its value replaced, or undefined if it does not set `key`. Quotes and a comment stay. */
function withValue(line: string, key: string, value: string): string | undefined {
  const match = new RegExp(`^(\\s*["']?${key}["']?\\s*:)(\\s*)(["']?)(.*?)\\3(\\s+#.*|\\s*)$`, "i").exec(line);
  if (!match) return undefined;
  const [, label, gap, quote, , comment] = match;
  const written = /^\w[\w./-]*$/.test(value) ? `${quote}${value}${quote}` : JSON.stringify(value);
  return `${label}${gap || " "}${written}${comment}`;
}

function newRow({ source }: State, slug: string): string {
  const values = Object.entries({ slug, status: "pending", updated: "-" }) as [keyof typeof COLUMNS, string][];
  const cells = source.lastTable.header.cells.map((cell) => {
    const value = values.find(([column]) => COLUMNS[column].test(plainCell(cell)))?.[1] ?? "";
    return ` ${value} `.padEnd(cell.end - cell.start);
  });
  return `|${cells.join("|")}|`;
}

/** The file with only the cells and keys concerned changed. Prose, other columns, line ends and encoding stay. */
export function editState(state: State, edit: StateEdit, date = today()): Buffer {
  const { decoded, frontMatter, lastTable } = state.source;
  const lines = [...state.source.lines];
  const ends: string[] = decoded.text.match(/\r*\n|\r/g) ?? [];
  const insert = (after: number, added: string[]) => {
    lines.splice(after + 1, 0, ...added);
    ends.splice(after, 0, ...added.map(() => ends[0] ?? "\n"));
  };

  for (const [slug, status] of edit.statuses ?? []) {
    const row = state.rows.get(slug);
    if (!row || row.status === status) continue;
    const changes: [Cell, string][] = [[row.statusCell, status]];
    if (row.updatedCell) changes.push([row.updatedCell, date]);
    // Right to left, so that one change does not move the next cell.
    for (const [cell, value] of changes.sort(([a], [b]) => b.start - a.start)) {
      lines[row.line - 1] = withCell(lines[row.line - 1] as string, cell, value);
    }
  }
  const lastLine = lastTable.rows.at(-1)?.index ?? lastTable.header.index + 1;
  const newRows = (edit.added ?? []).map((slug) => newRow(state, slug));
  insert(lastLine, newRows);

  for (const key of ["holder", "branch"] as const) {
    const value = edit[key];
    if (value === undefined || value === state[key]) continue;
    const indentOf = (index: number) => (lines[index] as string).search(/\S/);
    const [at] = Array.from({ length: frontMatter.close - frontMatter.open }, (_, offset) => frontMatter.open + offset)
      .filter((index) => withValue(lines[index] as string, key, value))
      .sort((a, b) => indentOf(a) - indentOf(b));
    if (at === undefined) insert(frontMatter.close - 1, [withValue(`${key}:`, key, value) as string]);
    else lines[at] = withValue(lines[at] as string, key, value) as string;
    if (readFrontMatter(lines, state.file).values.get(key) !== value) {
      const nextStep = `Write it on one line, as \`${key}: value\`.`;
      throw new FileError(state.file, frontMatter.open + 1, `\`${key}\` cannot be edited in place`, nextStep);
    }
  }
  return encode({ ...decoded, text: lines.map((line, index) => line + (ends[index] ?? "")).join("") });
}
