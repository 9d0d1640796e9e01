import matter from "gray-matter";
import { FileError } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { isSlug } from "./layout.ts";
import { withoutFences } from "./markdown.ts";
import { type Cell, columnOf, findTables, plainCell, splitCells, type Table } from "./table.ts";
import { type Decoded, decode, refuseConflictMarkers } from "./text.ts";
import { readYaml } from "./yaml.ts";

export type Holder = "leading" | "executor";
export type Status = "pending" | "done" | "OK" | "FAIL";

export interface Row {
  slug: string;
  status: Status;
  updated: string;
  line: number;
  statusCell: Cell;
  updatedCell: Cell | undefined;
}

export interface FrontMatter {
  /** By lower-case key. Values are kept as text, so a branch named `1e3` stays one. */
  values: Map<string, unknown>;
  /** Indexes of the two `---` lines. */
  open: number;
  close: number;
}

export interface State {
  file: string;
  branch: string | undefined;
  holder: Holder;
  /** By slug, in the table's order. */
  rows: Map<string, Row>;
  /** What an edit needs in order to change nothing else. */
  source: { decoded: Decoded; lines: string[]; frontMatter: FrontMatter; lastTable: Table };
}

export const COLUMNS = {
  slug: /^(scenarios?|slug)$/i,
  status: /^status$/i,
  updated: /^(last[\s_-]+updated?|updated|date)$/i,
};

const STATUSES = new Map((["pending", "done", "OK", "FAIL"] as const).map((status) => [status.toLowerCase(), status]));

export const isFinal = (status: Status | undefined) => status === "OK" || status === "FAIL";

/** Git's rules for a branch name, and no leading dash, so that it is never taken for a flag. */
export const isBranchName = (name: string) =>
  !/^[-/.+]|[\p{Cc}\s~^:?*[\\]|\.\.|@\{|\/[/.]|(\.lock|[./])$|^@?$/u.test(name);

const NEXT_STEP = "Start the file with `---`, `branch: <name>`, `holder: leading` and `---`, each on its own line.";

/** A title may stand above the block. */
export function readFrontMatter(lines: readonly string[], file: string): FrontMatter {
  const open = lines.findIndex((line) => /^\s*---(?![-\s]*\|)/.test(line));
  if (open < 0) throw new FileError(file, 1, "has no front matter", NEXT_STEP);
  if (!/^-{3,}\s*(ya?ml)?$/i.test(lines[open]?.trim() ?? "")) {
    throw new FileError(file, open + 1, "the front matter is not YAML", NEXT_STEP);
  }
  const close = lines.findIndex((line, index) => index > open && /^\s*(-{3,}|\.{3})\s*$/.test(line));
  if (close < 0) throw new FileError(file, open + 1, "the front matter is not closed", NEXT_STEP);

  // gray-matter runs a `---js` block as code. It is given a plain `---` and only a YAML engine.
  const block = ["---", ...lines.slice(open + 1, close), "---"].join("\n").replaceAll("\u00a0", " ");
  const yaml = (text: string) => readYaml({ text, file, line: open + 1 }, "failsafe") as object;
  const { data } = matter(block, { engines: { yaml } });
  if (!isRecord(data)) throw new FileError(file, open + 2, "the front matter has no keys", NEXT_STEP);
  return { values: new Map(Object.entries(data).map(([key, value]) => [key.toLowerCase(), value])), open, close };
}

function readKeys({ values, open }: FrontMatter, file: string): Pick<State, "holder" | "branch"> {
  const written = String(values.get("holder") ?? "");
  const holder = written.trim().toLowerCase();
  if (holder !== "leading" && holder !== "executor") {
    const problem = holder ? `the holder ${JSON.stringify(holder)} is unknown` : "the front matter names no holder";
    throw new FileError(file, open + 1, problem, "Write `holder: leading` or `holder: executor`.");
  }
  const branch = values.get("branch") || undefined;
  if (branch === undefined || (typeof branch === "string" && isBranchName(branch))) return { holder, branch };
  const nextStep = "Name the branch that both sides push to.";
  throw new FileError(file, open + 1, `${JSON.stringify(branch)} is not a branch name`, nextStep);
}

function readRows(table: Table, file: string, rows: Map<string, Row>, seen: Map<string, number>): void {
  const column = (heading: RegExp) => columnOf(table, heading);
  const [slugAt, statusAt, updatedAt] = [column(COLUMNS.slug), column(COLUMNS.status), column(COLUMNS.updated)];
  for (const { index, cells } of table.rows) {
    const line = index + 1;
    const slug = plainCell(cells[slugAt]);
    if (!isSlug(slug)) {
      const nextStep =
        "Use the scenario's folder name: letters, digits, `-`, `_` and `.`, starting with a letter or digit.";
      throw new FileError(file, line, `${JSON.stringify(slug)} is not a scenario name`, nextStep);
    }
    const statusCell = cells[statusAt];
    const written = statusCell?.text.toLowerCase() ?? "";
    const status =
      STATUSES.get(written) ?? STATUSES.get(written.replace(/^[^\p{L}\p{N}~?!]+|[^\p{L}\p{N}~?!]+$/gu, ""));
    if (!status || !statusCell) {
      const problem = `${slug} has the unknown status ${JSON.stringify(statusCell?.text ?? "")}`;
      throw new FileError(file, line, problem, "Write pending, done, OK or FAIL.");
    }
    const first = seen.get(slug.toLowerCase());
    if (first)
      throw new FileError(file, line, `${slug} has a duplicate row, on line ${first}`, "Remove one of the two.");
    seen.set(slug.toLowerCase(), line);
    const updatedCell = cells[updatedAt];
    rows.set(slug, { slug, status, updated: plainCell(updatedCell), line, statusCell, updatedCell });
  }
}

/** A row outside the table would be a scenario that is silently never run, or a FAIL that nobody sees. */
function refuseStrayRows(lines: readonly string[], rows: Map<string, Row>, file: string): void {
  const read = new Set([...rows.values()].map(({ line }) => line));
  for (const [index, line] of lines.entries()) {
    if (read.has(index + 1) || !line.includes("|")) continue;
    const cells = splitCells(line).map(plainCell);
    const slug = cells.find((text) => /^\d+[-_]\p{L}/u.test(text) && isSlug(text));
    if (!slug || rows.has(slug) || !cells.some((text) => STATUSES.has(text.toLowerCase()))) continue;
    const problem = `the row ${slug} is outside the table of scenarios`;
    throw new FileError(file, index + 1, problem, "Move it under the other rows.");
  }
}

export function parseState(bytes: Buffer, file: string): State {
  const decoded = decode(bytes, file);
  refuseConflictMarkers(decoded.text, file);
  const lines = decoded.text.split(/\r*\n|\r/);
  const frontMatter = readFrontMatter(lines, file);
  const keys = readKeys(frontMatter, file);
  const prose = withoutFences(lines);
  const listsScenarios = (table: Table) => columnOf(table, COLUMNS.slug) >= 0 && columnOf(table, COLUMNS.status) >= 0;
  const tables = findTables(prose).filter(listsScenarios);
  const lastTable = tables.at(-1);
  if (!lastTable) {
    const nextStep = "Add a table headed `| Scenario | Status | Last update |`, with a `| --- |` line under it.";
    throw new FileError(file, undefined, "has no table of scenarios", nextStep);
  }
  const rows = new Map<string, Row>();
  const seen = new Map<string, number>();
  for (const table of tables) readRows(table, file, rows, seen);
  refuseStrayRows(prose, rows, file);
  return { file, ...keys, rows, source: { decoded, lines, frontMatter, lastTable } };
}
