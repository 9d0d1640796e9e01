import { readIdLabel } from "../formats/id-label.ts";
import { columnOf, findTables, type Table } from "../formats/table.ts";

/** A criterion in words, for one ID or a range of them. */
export interface ProseCriterion {
  ids: string[];
  text: string;
  line: number;
}

const NOT_CRITERIA = /^#+\s.*\b(diagnostics?|verdict rules?)\b/i;
const LINE_START = /^(\s*)(#+\s+|(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)?(.*)$/;

export const isAsideHeading = (line: string) => NOT_CRITERIA.test(line) && !readIdLabel(line.replace(/^#+/, ""));

export const isDiagnostics = (table: Table) => columnOf(table, /^if\b.*\bfails?\b/i) >= 0;

function rowsWithIds(table: Table): ProseCriterion[] {
  const column = Math.max(0, columnOf(table, /^(ids?|if\b.*)$/i));
  return table.rows.flatMap(({ index, cells }) => {
    const label = readIdLabel(cells[column]?.text ?? "");
    const others = cells.filter(({ text }, at) => at !== column && text).map(({ text }) => text);
    return label ? [{ ids: label.ids, text: others.join(" — "), line: index + 1 }] : [];
  });
}

/** `- **A1.** …` or `A1: …` opens a criterion; a sentence that merely begins with "S3 buckets" does not. */
function idsOpening(text: string, marker: string | undefined): string[] | undefined {
  const label = readIdLabel(text);
  const setApart = /^[*_`]/.test(text) || marker?.startsWith("#") || /^(\s*$|[.:)]|\s+[-–—(:])/.test(label?.rest ?? "");
  return setApart ? label?.ids : undefined;
}

/** `hints` are the rows of the `Failure diagnostics` table, which are not criteria. */
export function readCriteriaProse(prose: readonly string[]) {
  const tables = new Map(findTables(prose).map((table) => [table.header.index, table]));
  const found: Record<"criteria" | "hints", ProseCriterion[]> = { criteria: [], hints: [] };
  let aside = false;
  let open: { criterion: ProseCriterion; indent: number; underHeading: boolean } | undefined;
  for (const [index, line] of prose.entries()) {
    const table = tables.get(index);
    if (table) found[aside || isDiagnostics(table) ? "hints" : "criteria"].push(...rowsWithIds(table));
    if (line.startsWith("#")) aside = isAsideHeading(line);
    if (aside || !line.trim()) continue;
    const [, indent = "", marker, text = ""] = LINE_START.exec(line) ?? [];
    const nested = open !== undefined && indent.length > open.indent + 1;
    const wrapped = !marker && Boolean(prose[index - 1]?.trim());
    // A nested or wrapped line may well start with another ID, so there it takes a bold label to open a criterion.
    const ids = (nested || (open && wrapped)) && !text.startsWith("**") ? undefined : idsOpening(text, marker);
    if (ids) {
      const criterion = { ids, text, line: index + 1 };
      open = { criterion, indent: indent.length, underHeading: Boolean(marker?.startsWith("#")) };
      found.criteria.push(criterion);
    } else if (open && (nested || wrapped || (open.underHeading && !line.startsWith("#")))) {
      open.criterion.text += `\n${line.trim()}`;
    } else {
      open = undefined;
    }
  }
  return { ...found, tables: [...tables.values()] };
}
