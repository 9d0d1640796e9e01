export interface Cell {
  /** The cell's text, trimmed. */
  text: string;
  /** Where the cell lies in its line, padding included. */
  start: number;
  end: number;
}

export interface TableRow {
  /** Index into the lines. */
  index: number;
  cells: Cell[];
}

export interface Table {
  header: TableRow;
  rows: TableRow[];
}

export function splitCells(line: string): Cell[] {
  const cells: Cell[] = [];
  let start = 0;
  for (let pipe = line.indexOf("|"); ; pipe = line.indexOf("|", pipe + 1)) {
    if (pipe > 0 && line[pipe - 1] === "\\") continue;
    const end = pipe < 0 ? line.length : pipe;
    const text = line.slice(start, end).trim();
    // The blank before the first pipe and after the last is not a cell.
    if (text || (start > 0 && pipe >= 0)) cells.push({ text, start, end });
    if (pipe < 0) return cells;
    start = pipe + 1;
  }
}

const isRule = (line: string) => line.includes("|") && line.includes("-") && /^[\s|:-]+$/.test(line);

/**
 * The tables among lines that hold no fence. Rows that follow a blank line still belong to the table above,
 * though a renderer would drop them: a row that is silently not read is a test that is silently not run.
 */
export function findTables(lines: readonly string[]): Table[] {
  const tables: Table[] = [];
  let table: Table | undefined;
  let adjacent = false;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string;
    if (!line.includes("|")) {
      adjacent = false;
      if (line.startsWith("#")) table = undefined;
    } else if (adjacent && isRule(line)) {
      // A rule between rows only divides them.
    } else if (!adjacent && isRule(lines[index + 1] ?? "")) {
      table = { header: { index, cells: splitCells(line) }, rows: [] };
      tables.push(table);
      adjacent = true;
      index++;
    } else if (table && (adjacent || line.trimStart().startsWith("|"))) {
      const cells = splitCells(line);
      if (cells.some(({ text }) => text)) table.rows.push({ index, cells });
    }
  }
  return tables;
}

const WRAPPED = /^(?:([*_`])(.+)\1|\[(.+)\]\(.*\))$/;

/** A cell without its bold, italics, backticks or link. */
export function plainCell(cell: Cell | undefined): string {
  let text = cell?.text ?? "";
  for (let inner = WRAPPED.exec(text); inner; inner = WRAPPED.exec(text)) text = (inner[2] ?? inner[3] ?? "").trim();
  return text.replace(/\\([_*|])/g, "$1");
}

/** The index of the column whose heading matches, or -1. */
export const columnOf = ({ header }: Table, heading: RegExp) =>
  header.cells.findIndex((cell) => heading.test(plainCell(cell)));
