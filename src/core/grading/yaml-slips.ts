import { exactNumber } from "../../util/json.ts";
import { oddSpaceIn, type Slip, SMART_QUOTES, slipInLine } from "../formats/handwritten.ts";
import { isNegated } from "./check-slips.ts";
import { type Path, roleOf } from "./tokens.ts";

// Why YAML refuses a checks fence, and operands that it reads as something other than what was typed.
// Where an honest suite may hold the same spelling, it is refused only if a broken system could pass with it.

/** A value that is no list or mapping, with how it was typed. */
export interface Scalar {
  /** From the check. */
  path: Path;
  value: unknown;
  source: string;
  /** The rest of its line. */
  after: string;
}

/** What was probably mistyped on this line. The word before a colon may be part of a value, so it is not quoted. */
export function slipInCheckLine(line: string): Slip | undefined {
  const slip = slipInLine(line);
  return slip && [slip[0].replace(/^invalid YAML: /, "").replace(/".*:"/, "a key's colon"), slip[1]];
}

/** js-yaml's own reasons may quote the text, so only these are passed on. */
const REASONS: [RegExp, Slip][] = [
  [
    /duplicated mapping key/,
    ["a key is given twice", "Give the second test an entry of its own, and start each entry with `- id:`."],
  ],
  [
    /escape sequence|hexadecimal/,
    ["in double quotes a backslash starts an escape, and this is none", "Put the text in single quotes."],
  ],
  [/quoted scalar/, ["a quote is not closed", "Close it."]],
  [/alias|\btag\b/, ["YAML takes a leading * or ! for its own", "Put the value in quotes."]],
];

/** YAML often notices a slip only on the line after it. */
export function causeOf(reason: string, [before = "", line = ""]: (string | undefined)[]): Slip | undefined {
  const known = REASONS.find(([words]) => words.test(reason))?.[1];
  const inBrackets = [line, before].find((one) => /[{[]/.test(one)) ?? "";
  if (!known && /[{[,:][^"'}\]]*\s#.*[}\]]\s*$/.test(inBrackets))
    return ["` #` starts a comment, which hides the closing bracket", "Put the value in quotes."];
  return known ?? slipInCheckLine(line) ?? slipInCheckLine(before);
}

const BOUNDS: PropertyKey[] = ["gte", "lte", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const WHOLE_VALUE: PropertyKey[] = ["equals", "absentOr", "set", "sequence", "const", "enum"];
const PART_OF_TEXT: PropertyKey[] = ["contains", "startsWith"];

const QUOTE_IT = "If the # belongs to the value, put the value in quotes.";

/** Whether the comment after an unquoted text may be the rest of it, and a check without that rest may pass wrongly. */
function mayBeCutShort({ after }: Scalar, path: Path): boolean {
  // A remark is written `# why`, or stands further off. What follows `issue` in `issue #42` is neither.
  const isNumber = /^ #(\s*\d+\s*$|\d|[\da-f]{3}([\da-f]{3})?\b)/i.test(after);
  if (!isNumber && !/^ #\S/.test(after)) return false;
  const negations = path.filter((key) => key === "not" || key === "none").length;
  // Ruling out a shorter text rules out the longer one too.
  if (negations === 1 && PART_OF_TEXT.includes(path.at(-1) as PropertyKey)) return false;
  // A whole value that is cut short fails on a sound system, so its author would have noticed.
  return isNumber || negations > 0 || !path.some((key) => WHOLE_VALUE.includes(key));
}

function plainTextSlip(scalar: Scalar, text: string, path: Path): Slip | undefined {
  if (mayBeCutShort(scalar, path))
    return [
      "` #` starts a comment, so the text would end there",
      `${QUOTE_IT} If it is a remark, put a space after it.`,
    ];
  if (/^(&\S*[;=]|! )/.test(scalar.source))
    return ["YAML takes a leading & or ! for its own, and drops that word", "Put the value in quotes."];
  if (!isNegated(path)) return undefined;
  return /^([“”„].*[“”]|[‘’].*’)$/s.test(text) ? SMART_QUOTES : oddSpaceIn(text);
}

function isExact(source: string): boolean {
  const inJsonSyntax = source.replace(/^\+|\.(?!\d)/g, "").replace(/^(-?)\./, "$10.");
  return !/^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(inJsonSyntax) || exactNumber(inJsonSyntax) !== undefined;
}

export function slipInScalar(scalar: Scalar): Slip | undefined {
  const { path, value, source, after } = scalar;
  if (path[0] === "hint" || path[0] === "id" || path[0] === "tiers" || path[0] === "backends") return undefined;
  if (value === null && !/^(~|null|\*)/i.test(source)) {
    if (/^\s*#/.test(after)) return ["` #` starts a comment, so there is no value", QUOTE_IT];
    // Inside a mapping to compare with, an empty value is a usual way to write null.
    const isInner = path.slice(0, -1).some((key) => WHOLE_VALUE.includes(key)) && typeof path.at(-1) === "string";
    return isInner && !source
      ? undefined
      : ["there is no value", "Write it, in quotes if it starts with #. For null, write null."];
  }
  if (typeof value === "number" && !BOUNDS.includes(path.at(-1) as PropertyKey) && !isExact(source))
    return ["this number cannot be held exactly", "Write it with fewer digits, or test it with gte and lte."];
  if (typeof value !== "string" || path[0] === "path" || path.at(-1) === "from") return undefined;
  if (!/^["'|>*]/.test(source)) return plainTextSlip(scalar, value, path);
  // As in "C:\bin" or "\berror\b". By itself, or before a bracket, such a character is probably meant.
  const hasControl = source[0] === '"' && /\\[abfvNLP_][A-Za-z]|\\e[a-z]{2}|\w\\b/.test(source.replaceAll("\\\\", " "));
  if (!hasControl || !isNegated(path) || roleOf(path, value) !== "text") return undefined;
  return [
    "in double quotes, a backslash and a letter such as \\b make a control character",
    'Put the text in single quotes. If the character is meant, write its code, as in "\\x08".',
  ];
}
