import { isPair, isScalar, type Pair, type Scalar, visit } from "yaml";
import { FileError } from "../../util/errors.ts";
import { findNearMiss, type NearMiss } from "./variables.ts";
import { lineIn, parseYaml, plainValue, type YamlSource } from "./yaml.ts";

// What people type or paste into ft.yaml, script.yaml and steps that YAML reads as something else, often in silence.

export type Slip = [problem: string, nextStep: string];

const ODD = String.raw`[\u00a0\u1680\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]`;

function oddSpace(text: string, where: string): Slip | undefined {
  const [character] = new RegExp(where).exec(text)?.[0].match(ODD) ?? [];
  if (!character) return undefined;
  const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  const name = /[\u00a0\u202f]/.test(character) ? "a no-break space" : "an unusual or invisible space";
  return [
    `${name} (U+${code}) stands here, which YAML reads as part of the text`,
    "Retype it as an ordinary space, or remove it. If it belongs to the value, put the value in quotes.",
  ];
}

/** An unusual space at either end of an unquoted value. */
export const oddSpaceIn = (text: string) => oddSpace(text, `^${ODD}|${ODD}$`);

export const SMART_QUOTES: Slip = [
  "smart quotes (“ ” or ‘ ’) are not quotes to YAML, so they would be part of the text",
  `Retype them as " or '. If they belong to the value, put straight quotes around them.`,
];

const TAB: Slip = ["invalid YAML: a tab indents this line", "Indent with spaces."];

/** What, on a line that YAML refuses, is the likely cause. */
export function slipInLine(line: string): Slip | undefined {
  if (/^[ -]*\t/.test(line)) return TAB;
  if (line.startsWith("```")) return ["a Markdown fence was pasted with the YAML", "Remove the lines of backticks."];
  const odd = oddSpace(line, `^[ -]*${ODD}|:${ODD}|${ODD}:|${ODD}\\s*$`);
  if (odd) return odd;
  if (/(^|[:,[{-])\s*[“”„‘’]/.test(line)) return SMART_QUOTES;
  if (/^\s*[–—•] /.test(line))
    return ["a list's item starts with a dash or bullet that is not a hyphen", "Retype it as -."];
  if (/^[ -]*[\w.-]+：/.test(line)) return ["a full-width colon (U+FF1A) follows the key", "Retype it as `: `."];
  const joined = /^[ -]*([A-Za-z]\w*):(?![\s/]|$)/.exec(line);
  return joined ? [`there is no space after "${joined[1]}:"`, "Put a space after the colon."] : undefined;
}

// Someone's words, or data for the system: curly quotes may well be meant there, and `#12` is no comment.
const PROSE = /^(text|thinking|stub|type|answers|claude|message|body|stdin|install)$/;
const DATA = /^(write|input|arguments|params)$/;

const keyOf = (node: unknown) => (isPair(node) && isScalar(node.key) ? String(node.key.value) : "");

function slipInPlain(text: string, role: unknown, pairs: Pair[], after: string): Slip | undefined {
  const isKey = role === "key";
  // `key:` and a no-break space make one text of what should be a mapping.
  const odd = oddSpace(text, `^-?${ODD}|${ODD}$|${isKey ? "" : "^[a-z]\\w*"}:${ODD}`);
  if (odd) return odd;
  const keys = pairs.map(keyOf);
  const key = keys.slice(-2).join(".") === "claude.prompt" ? "claude" : (keys.at(-1) ?? "");
  const isProse = !isKey && (PROSE.test(key) || keys.some((one) => DATA.test(one)));
  const isQuoted = isKey ? /^[“”„‘]|[“”]$/.test(text) : /^([“”„].*[“”]|[‘’].*’)$/s.test(text);
  // In a list, a comma between the quotes leaves the opening one by itself.
  const isSplit = typeof role === "number" && /^“[^”]*$/.test(text) && after.startsWith(",");
  if (isSplit || (isQuoted && (!isProse || text.includes("\\")))) return SMART_QUOTES;
  if (isProse && /^ #\d/.test(after))
    return ["` #` starts a comment, so the text would end there", "Put it in quotes."];
  return undefined;
}

const nearMiss = ({ written, meant }: NearMiss): Slip => [
  `${written} is not one of ft's variables, so it would stay as it is`,
  `Did you mean ${meant}? If the text is another program's, put it in a fixture file.`,
];

/** `readYaml` for a file that a person types, with the cause named for the slips that people make. */
export function readHandwritten(source: YamlSource): unknown {
  const document = parseYaml(source.text);
  const lines = source.text.split("\n");
  const refuse = (line: number, slip: Slip | undefined) => {
    if (slip) throw new FileError(source.file, line, ...slip);
  };
  const refuseLine = (line: number) => refuse(line, slipInLine(lines[line - (source.line ?? 1)] ?? ""));

  for (const { pos } of document.errors.slice(0, 1)) {
    // A line that is not a key runs on into its neighbour, where YAML may first notice it.
    const [first, last] = [lineIn(source, pos[0]), lineIn(source, pos[1])];
    for (let line = first; line <= last + 1; line++) refuseLine(line);
    refuseLine(first - 1);
  }
  const value = plainValue(document, source);
  visit(document, {
    Scalar(role, { type, source: text = "", range }: Scalar, parents) {
      const [start = 0, end = 0] = range ?? [];
      const after = source.text.slice(end, end + 3);
      const slip = type === "PLAIN" ? slipInPlain(text, role, parents.filter(isPair), after) : undefined;
      if (slip) refuse(lineIn(source, start), slip);
      const miss = findNearMiss(text);
      const offset = miss ? source.text.slice(start, end).indexOf(miss.written) : 0;
      if (miss) refuse(lineIn(source, start + Math.max(offset, 0)), nearMiss(miss));
    },
  });
  return value;
}
