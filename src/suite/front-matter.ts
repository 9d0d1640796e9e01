import matter from "gray-matter";
import { FileError } from "../support/errors.ts";
import { isRecord } from "./json.ts";
import { readYaml } from "./yaml.ts";

export interface FrontMatter {
  /** By lower-case key. Values are kept as text, so a branch named `1e3` stays one. */
  values: Map<string, unknown>;
  /** Indexes of the two `---` lines. */
  open: number;
  close: number;
}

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

/** The line with its value replaced, or undefined if it does not set `key`. Quotes and a comment stay. */
export function withValue(line: string, key: string, value: string): string | undefined {
  const match = new RegExp(`^(\\s*["']?${key}["']?\\s*:)(\\s*)(["']?)(.*?)\\3(\\s+#.*|\\s*)$`, "i").exec(line);
  if (!match) return undefined;
  const [, label, gap, quote, , comment] = match;
  const written = /^\w[\w./-]*$/.test(value) ? `${quote}${value}${quote}` : JSON.stringify(value);
  return `${label}${gap || " "}${written}${comment}`;
}
