import { stripVTControlCharacters } from "node:util";
import { FileError } from "../../util/errors.ts";
import { readIdLabel } from "../formats/id-label.ts";
import type { Fence } from "../formats/markdown.ts";
import { ID_PATTERN } from "../formats/spec.ts";
import { columnOf, splitCells, type Table } from "../formats/table.ts";
import { isAsideHeading, isDiagnostics } from "./criteria-prose.ts";

// A criterion that ft does not read is never tested, and its scenario passes on the others. These rules find such
// lines. Prose that only mentions an ID of the file, or a name such as UTF-8, is left alone.

/** `expected.md`, and what was read from it. */
export interface ReadPage {
  file: string;
  /** Without fences and comments. */
  lines: readonly string[];
  fences: Fence[];
  tables: Table[];
  /** The indexes of the lines that opened a criterion. */
  taken: ReadonlySet<number>;
  byId: ReadonlyMap<string, { line: number; checks: readonly unknown[] }>;
}

const WRITE_IT = "Write it as `- **A1.** …` with an ID of its own, and declare that in the spec.";

const SLIPS = {
  unread: ["this looks like a criterion, but is not in a form that ft reads", `${WRITE_IT} If it is none, reword it.`],
  oddId: ["this looks like a criterion, but an ID is one to three capitals and a number, and no more", WRITE_IT],
  aside: [
    "this looks like a criterion, but what stands under a heading about diagnostics or a verdict rule is not one",
    "Move it among the criteria, or rename the heading.",
  ],
  noId: [
    "this stands among the criteria but has no ID, so nothing would test it",
    `${WRITE_IT} If it is a remark, indent it under its criterion or start it with "Note:".`,
  ],
  openFence: ["this fence is not closed, so the criteria after it are not read", "Close it."],
} as const;

type Slip = keyof typeof SLIPS;

const ITEM = /^(\s*)(?:[-*+•–—]|(\d+)[.)])\s+(\[.?\]\s+)?(?=.*[^\s*_-])/;
const DEMAND = /\b(must|shall|should|doit|doivent)\b/i;
const REMARK = /^[\W_]*(notes?|nb|n\.b|remarks?|see|cf|hint|tip|context|background|why|e\.g|example|source)\b/i;
const CRITERIA_HEADING = /^#{2,}\s.*\b(criteri|expected|assertions|acceptance|requirements)/i;
const TECHNICAL = /^(UTF|SHA|MD|AES|RSA|ISO|RFC|CVE|HTTP|TLS|PR|GPT|ES|MP|BASE|FY)$|^(S3|EC2|H\d|Q\d)$/;

// Greek and Cyrillic capitals count as letters, since some look just like Latin ones.
const LETTER = "A-Za-z\\u0391-\\u03a9\\u0410-\\u042f";
const MARKS = `[^${LETTER}\\d\\u00c0-\\u024f]*`;
const LABEL = new RegExp(
  `^(?:\\W*\\d+[.)]\\s)?(?:\\W*\\[[xX]\\])?(?:\\W*(?:[Cc]riterion|[Aa]ssertion|[Cc]heck|[Tt]est|[Nn]ew|[Aa]lso|ID|TODO)\\b)?` +
    `(${MARKS})([${LETTER}]{1,6})([-‑–_. ]?)(\\d{1,6})([A-Za-z]|bis|[.-]\\d+|[.-][a-z])?(?![A-Za-z\\d])(.*)`,
);

/** In the middle of a line, only a label in bold with its stop counts, or one in brackets at the end. */
const INNER_LABEL = /\*\*[A-Z]+\d+[.:]\*\*|[([][A-Z]+\d+[)\]]\.?$/g;

/** Most lines have no number near their start, and are spared the rest. */
const MAY_BE_A_LABEL = /^.{0,40}[\d０-９]/;

/** `- **A1.**` or `- **A1 — title.**`, which needs no second look. */
const USUAL_LABEL = /^- \*\*[A-Z]+\d+(\.\*\*|\.? )/;

/** Something like an ID at the start of a text, after any marks, tags or emoji. */
function looseLabel(line: string) {
  const text = stripVTControlCharacters(line)
    .normalize("NFKC")
    .replace(/<\/?(b|strong|em)>/g, "**")
    .replace(/<\/?[a-z][^<>]*>/g, " ");
  const [, before = "", letters = "", gap = "", digits = "", suffix = "", rest = ""] = LABEL.exec(text) ?? [];
  if (!letters || /~~\W*$/.test(before)) return undefined;
  const written = letters + gap + digits + suffix;
  const ids = readIdLabel(written + rest)?.ids ?? [];
  const isRange = ids.length > 1;
  const isMarked = /[*_[(]$/.test(before) && /^([.:]?[*_\])]|\s+[-–—])/.test(rest);
  return {
    letters,
    gap,
    ids,
    isRange,
    number: Number(digits),
    isRegular: ID_PATTERN.test(written) || (isRange && ID_PATTERN.test(letters + gap + digits)),
    isTechnical: TECHNICAL.test(letters) || TECHNICAL.test(written),
    isCode: before.endsWith("`"),
    isMarked,
    isSetApart: isMarked || /^[*_`]*([.:)][*_]*\s+\S|\s+[-–—:]\s)/.test(rest),
    /** The ID is the subject of "must". */
    demands: rest.replace(/^[\W_]+/, "").search(DEMAND) === 0,
  };
}

/** By the letters that the file's IDs use, the highest number. */
function lastNumbers({ byId }: ReadPage): Map<string, number> {
  const last = new Map<string, number>();
  for (const id of byId.keys()) {
    const letters = id.replace(/\d+/, "");
    last.set(letters, Math.max(last.get(letters) ?? 0, Number(id.slice(letters.length))));
  }
  return last;
}

type Place = "block" | "paragraph" | "indented" | "cell" | "aside";

type Label = NonNullable<ReturnType<typeof looseLabel>>;

/** Tells an ID from a name that has a number in it. `highest` is set if the file's own IDs have these letters. */
function looksLikeAnId(label: Label, place: Place, highest: number | undefined): boolean {
  const { letters, gap, number, isMarked, isSetApart, demands } = label;
  const isOwn = highest !== undefined;
  const isCapital = letters === letters.toUpperCase();
  if (isCapital && isMarked && demands && !label.isTechnical) return true;
  // "A 404 must…" is a sentence, and `A7` may be a spreadsheet's cell.
  if (gap === " " || label.isCode) return isOwn && (isMarked || (!gap && demands));
  if (place === "aside") return isOwn && !label.isRange && (isSetApart || demands);
  // With nothing to set it apart, its number must follow on from the file's: A2, but not "A4 paper".
  const reach = place === "block" || place === "cell" ? 10 : 1;
  if (isOwn) return isSetApart || demands || (isCapital && number <= highest + reach);
  // A high number is more likely a ticket's, and a table's first column may hold data.
  const standsOut = (isMarked || (isSetApart && place !== "indented")) && number < 100 && place !== "cell";
  return isCapital && !label.isTechnical && (demands || standsOut);
}

/** Makes the test of whether a text opens with an ID that was not read. */
function labelTest(page: ReadPage) {
  const last = lastNumbers(page);
  return (text: string, place: Place, isTaken = false): Slip | undefined => {
    const label = MAY_BE_A_LABEL.test(text) && looseLabel(text);
    if (!label) return undefined;
    const { letters, number, ids, isRegular, isMarked, demands } = label;
    const known = ids.map((id) => page.byId.get(id));
    if (isRegular && known.every(Boolean)) return undefined;
    // A1.2 is read as more of A1's prose. Only a ruling reads that, or the checks that were written for its parent.
    const isSubPoint = (isTaken && !known[0]?.checks.length) || (place === "indented" && !isMarked && !demands);
    if (!isRegular && isSubPoint && page.byId.has(letters + number)) return undefined;

    if (!looksLikeAnId(label, place, last.get(letters.toUpperCase()))) return undefined;
    if (place === "aside") return "aside";
    return isRegular ? "unread" : "oddId";
  };
}

function* unreadLabels(page: ReadPage): Generator<[number, Slip | undefined]> {
  const test = labelTest(page);
  const hintRows = new Set(page.tables.filter(isDiagnostics).flatMap(({ rows }) => rows.map(({ index }) => index)));
  let aside = false;
  for (const [index, line] of page.lines.entries()) {
    if (!line) continue;
    if (line.startsWith("#")) aside = isAsideHeading(line);
    const isTaken = page.taken.has(index);
    if (/^[\s>]*\|/.test(line) || hintRows.has(index)) {
      const [first = "", second = ""] = splitCells(line.replace(/^[\s>]*/, "")).map(({ text }) => text);
      // Hints often outlive their IDs.
      if (hintRows.has(index)) yield [index, second.search(DEMAND) === 0 ? test(`${first}: x`, "aside") : undefined];
      else if (aside) yield [index, test(`${first}: ${second}`, "aside")];
      else yield [index, test(`${first} ${second}`, "cell", isTaken) ?? test(/^\S+$/.exec(second)?.[0] ?? "", "cell")];
      continue;
    }
    const shape = /^(\s\s|\t)/.test(line) ? "indented" : /^\s?([#>]|<li)/.test(line) || ITEM.test(line) ? "block" : "";
    if (!isTaken || !USUAL_LABEL.test(line)) yield [index, test(line, aside ? "aside" : shape || "paragraph", isTaken)];
    if (aside || line.slice(4).search(INNER_LABEL) < 0) continue;
    for (const { 0: inner, index: at } of line.matchAll(INNER_LABEL)) {
      const isInside = /[a-z]/i.test(line.slice(0, at)) && !line.includes("~~");
      if (isInside && (inner.startsWith("*") || DEMAND.test(line))) yield [index, test(line.slice(at), "cell")];
    }
  }
  for (const { line, text, closed, runsOn } of page.fences) {
    const isLost = (one: string) => test(one, "block") || (ITEM.test(one) && DEMAND.test(one));
    if ((!closed || runsOn) && text.split("\n").some(isLost)) yield [line - 2, "openFence"];
  }
}

interface List {
  indent: number;
  ordered: boolean;
  /** The index of the item that it is nested in. */
  parent: number | undefined;
  heading: string;
  /** A line that ends in a colon leads up to it. */
  introduced: boolean;
  items: number[];
}

function findLists(lines: readonly string[]): List[] {
  const lists: List[] = [];
  const open: List[] = [];
  let [heading, before] = ["", ""];
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const item = ITEM.exec(line);
    const indent = (/^\s*/.exec(line) as string[])[0]?.replaceAll("\t", "    ").length ?? 0;
    if (line.startsWith("#")) heading = line;
    if (item || line === heading || !lines[index - 1]?.trim()) {
      while ((open.at(-1)?.indent ?? -2) > (item ? indent + 1 : indent - 2)) open.pop();
    }
    if (item) {
      const ordered = item[2] !== undefined;
      let list = open.at(-1);
      if (!list || indent > list.indent + 1 || list.ordered !== ordered) {
        const introduced = /:\W*$/.test(before);
        if (list && indent <= list.indent + 1 && !introduced) open.pop();
        list = { indent, ordered, parent: open.at(-1)?.items.at(-1), heading, introduced, items: [] };
        open.push(list);
        lists.push(list);
      }
      list.items.push(index);
    }
    before = line;
  }
  return lists;
}

/** The items and rows that have no ID, where their neighbours do. */
function* withoutIds({ lines, tables, taken, byId }: ReadPage): Generator<number> {
  // A list of remarks may name an ID too, so only an ID's first appearance makes a list one of criteria.
  const firsts = new Set([...byId.values()].map(({ line }) => line - 1));
  const isExcused = (text: string) => REMARK.test(text) || /^~~/.test(text) || byId.has(looseLabel(text)?.ids[0] ?? "");
  const lists = lines.some((line, index) => line && !taken.has(index) && ITEM.test(line)) ? findLists(lines) : [];
  const groupTitles = new Set(lists.filter(({ items }) => items.some((one) => taken.has(one))).map((l) => l.parent));
  for (const { items, parent, heading, introduced } of lists) {
    if (taken.has(parent ?? -1) || isAsideHeading(heading)) continue;
    const ofCriteria = items.some((index) => firsts.has(index));
    const followsCriteria = lists.some((list) => list.heading === heading && list.items.some((one) => firsts.has(one)));
    const inSection = parent === undefined && !introduced && !readIdLabel(heading.replace(/^#+/, ""));
    for (const index of items.filter((one) => !taken.has(one) && !groupTitles.has(one))) {
      const line = lines[index] as string;
      const [marker, , , taskBox] = ITEM.exec(line) as RegExpExecArray;
      const isDemand = inSection && DEMAND.test(line) && (taskBox || followsCriteria || CRITERIA_HEADING.test(heading));
      if ((ofCriteria || isDemand) && !isExcused(line.slice(marker.length))) yield index;
    }
  }
  for (const table of tables.filter((one) => !isDiagnostics(one))) {
    const isHeaded = columnOf(table, /^ids?$/i) >= 0 && columnOf(table, /^(expected|criteri)/i) >= 0;
    if (!isHeaded && !table.rows.some(({ index }) => firsts.has(index))) continue;
    for (const { index, cells } of table.rows.filter((row) => !taken.has(row.index))) {
      const texts = cells.map(({ text }) => text).filter(Boolean);
      const isGroupTitle = texts.length === 1 && /^\*\*.*\*\*$/.test(texts.join()) && !DEMAND.test(texts.join());
      if (!isGroupTitle && !isExcused(texts.join(" "))) yield index;
    }
  }
}

/** Each names a line and quotes none of it. */
export function findLookalikes(page: ReadPage): FileError[] {
  const slips = new Map<number, Slip>();
  for (const index of withoutIds(page)) slips.set(index, "noId");
  for (const [index, slip] of unreadLabels(page)) if (slip) slips.set(index, slip);
  return [...slips]
    .sort(([a], [b]) => a - b)
    .map(([index, slip]) => new FileError(page.file, index + 1, SLIPS[slip][0], SLIPS[slip][1]));
}
