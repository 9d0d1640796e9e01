import { printable } from "../../util/text.ts";

// Fences and tables are read by line: a full GFM parse costs milliseconds a file and seconds for a long table.

export interface Fence {
  /** The words after the opening marks, in lower case: `yaml checks`. */
  info: string;
  text: string;
  /** The line of the file on which `text` starts. */
  line: number;
  closed: boolean;
  /** Another fence opens inside it, so its own closing marks were probably forgotten. */
  runsOn?: true;
}

const OPENING = /^([ \t]*)(?:(`{3,})([^`]*)|(~{3,})(.*))$/;

const mayOpen = (line: string) => line.includes("```") || line.includes("~~~");

/** `prose` is the file's lines, with those of fences left empty. */
export function splitFences(text: string): { fences: Fence[]; prose: string[] } {
  const prose = text.split("\n");
  const fences: Fence[] = [];
  for (let index = 0; index < prose.length; index++) {
    const opening = mayOpen(prose[index] as string) && OPENING.exec(prose[index] as string);
    if (!opening) continue;
    const indent = (opening[1] as string).length;
    const marks = (opening[2] ?? opening[4]) as string;
    const info = (opening[3] ?? opening[5] ?? "").trim().toLowerCase().split(/\s+/).join(" ");
    const fence: Fence = { info, text: "", line: index + 2, closed: false };
    const body: string[] = [];
    prose[index] = "";
    while (!fence.closed && ++index < prose.length) {
      const line = prose[index] as string;
      prose[index] = "";
      const depth = indent || mayOpen(line) ? line.length - line.trimStart().length : 0;
      // Marks indented four deeper than the opening are content, as in a YAML block that holds Markdown.
      const hasMarks = depth < indent + 4 && line.startsWith(marks, depth);
      fence.closed = hasMarks && /^(`+|~+)$/.test(line.trim());
      if (hasMarks && !fence.closed) fence.runsOn = true;
      if (!fence.closed) body.push(line.slice(Math.min(depth, indent)));
    }
    fence.text = body.join("\n");
    fences.push(fence);
  }
  return { fences, prose };
}

/** `prose` with its HTML comments left empty, and a test of whether a fence lies inside one. */
export function withoutComments(prose: readonly string[]) {
  const text = prose.join("\n");
  if (!text.includes("<!--")) return { visible: prose, isHidden: (_: Fence) => false };
  // A code span is matched too, so that a comment's marks inside one open nothing.
  const blank = (by: string) =>
    text.replace(/`[^`\n]*`|<!--.*?-->/gs, (found) => (found[0] === "`" ? found : found.replace(/^.*$/gm, by)));
  const marked = blank("<!---->").split("\n");
  return { visible: blank("").split("\n"), isHidden: ({ line }: Fence) => Boolean(marked[line - 2]) };
}

/** The fences marked `yaml <name>`. */
export const yamlFences = (fences: Fence[], name: string): Fence[] =>
  fences.filter(({ info }) => info === `yaml ${name}` || info === `yml ${name}`);

/** The lines with those of fences left empty. */
export const withoutFences = (lines: readonly string[]): readonly string[] =>
  lines.some(mayOpen) ? splitFences(lines.join("\n")).prose : lines;

/** The text without its fences of checks and of snapshots. */
export function withoutChecks(text: string): string {
  const lines = text.split("\n");
  const { fences } = splitFences(text);
  const checks = yamlFences(fences, "checks");
  for (const fence of fences.filter((one) => checks.includes(one) || one.info.startsWith("json snapshot ")).reverse()) {
    lines.splice(fence.line - 2, fence.text.split("\n").length + 2);
  }
  const rest = lines.join("\n");
  return rest.replace(/\n{3,}/g, "\n\n").trim();
}

const longestBacktickRun = (text: string) =>
  (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);

/** A fence that no run of backticks in `text` can close early. */
export function fenced(info: string, text: string): string {
  const marks = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${marks}${info}\n${text}\n${marks}`;
}

/** Text for one line or table cell, in a code span if it holds anything that Markdown or HTML would act on. */
export function inert(text: string): string {
  const line = printable(text.replace(/\s*\n\s*/g, " ")).trim();
  if (!/[\\`*_[\]<>|&~$@#]|:\/\/|www\./.test(line)) return line;
  const marks = "`".repeat(longestBacktickRun(line) + 1);
  const padding = marks.length > 1 ? " " : "";
  // Renderers disagree on a backslash before an escaped pipe, so that pipe is spelt out.
  return marks + padding + line.replaceAll("\\|", "\\\\u007c").replaceAll("|", "\\|") + padding + marks;
}

/** The text that `inert` wrapped. Anything else is returned with only its pipes unescaped. */
export function fromInert(cell: string): string {
  const [, marks, inner] = /^(`+)(.*[^`])\1$/s.exec(cell) ?? [];
  const text = marks && inner && !inner.includes(marks) ? inner.trim() : cell;
  return text.replaceAll("\\|", "|");
}
