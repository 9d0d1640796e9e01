import { compareNumber, isInteger, parse, splitNumber } from "lossless-json";

// These two have the form of core/formats/markers.ts, so the grader takes them for unknown values.
const DUPLICATE_KEY = "[ft:cut duplicate key]";
const inexactNumber = (written: string) => `[ft:cut number ${written.slice(0, 100)}${written.length > 100 ? "…" : ""}]`;

/** C's `%.17g` prints the double 0.1 as 0.10000000000000001, which loses nothing when it is read back. */
const DIGITS_OF_A_DOUBLE = 17;

/** The value of a number in JSON's syntax: a double, a bigint for a large integer, or undefined if neither holds it. */
export function exactNumber(written: string): number | bigint | undefined {
  const double = Number(written);
  if (isInteger(written)) return Number.isSafeInteger(double) ? double : BigInt(written);
  if (!Number.isFinite(double)) return undefined;
  const { sign, digits, exponent } = splitNumber(written);
  // From 1e21 on, JavaScript too writes an exponent.
  if (Math.abs(double) > Number.MAX_SAFE_INTEGER && Math.abs(double) < 1e21)
    return digits.length <= exponent + 1 ? BigInt(sign + digits.padEnd(exponent + 1, "0")) : undefined;
  const spellings = [String(double), double.toPrecision(DIGITS_OF_A_DOUBLE)];
  const isSpelling = spellings.some((spelling) => compareNumber(spelling, written) === 0);
  return isSpelling || isExpansionOf(double, digits, exponent) ? double : undefined;
}

/** SQLite prints the double 19.99 as 19.989999999999998436: its binary value, with a last digit or two that may be off. */
function isExpansionOf(double: number, digits: string, exponent: number): boolean {
  if (digits.length <= DIGITS_OF_A_DOUBLE) return false;
  const scaled = (of: string) => BigInt(of.padEnd(21, "0").slice(0, 21));
  const [binary, shortest] = [splitNumber(double.toExponential(20)), splitNumber(String(double))];
  const off = (from: string) => Math.abs(Number(scaled(digits) - scaled(from)));
  // 1.0000000000000000001 is near the double 1 too, but its last digit does not come from the binary value.
  return binary.exponent === exponent && off(binary.digits) < Math.min(100, off(shortest.digits));
}

function closingQuote(text: string, opening: number): number {
  for (let end = text.indexOf('"', opening + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text[end - 1 - escapes] === "\\") escapes++;
    if (escapes % 2 === 0) return end;
  }
  return text.length;
}

/** What one pass over a JSON text shows. */
export interface JsonOutline {
  depth: number;
  keys: number;
  /** Whether a number has an exponent or over 15 digits, so that a double may not hold it. */
  hasLongNumber: boolean;
}

export function outlineJson(text: string): JsonOutline {
  const outline = { depth: 0, keys: 0, hasLongNumber: false };
  const landmark = /["[\]{}:]|\d(?:[\d.]{15}|[eE])/g;
  let depth = 0;
  while (landmark.test(text)) {
    const character = text[landmark.lastIndex - 1];
    if (character === '"') landmark.lastIndex = closingQuote(text, landmark.lastIndex - 1) + 1;
    else if (character === ":") outline.keys++;
    else if (character === "]" || character === "}") depth--;
    else if (character === "[" || character === "{") outline.depth = Math.max(outline.depth, ++depth);
    else outline.hasLongNumber = true;
  }
  return outline;
}

function countKeys(value: unknown): number {
  let count = 0;
  for (const pending = [value]; pending.length; ) {
    const next = pending.pop();
    if (typeof next !== "object" || next === null) continue;
    const items = Array.isArray(next) ? next : Object.values(next);
    if (items !== next) count += items.length;
    for (const item of items) if (typeof item === "object") pending.push(item);
  }
  return count;
}

/**
 * `JSON.parse`, with its errors, but nothing is lost unseen. A large integer is a bigint. A marker stands for any other
 * number that a double cannot hold, and for the value of a key that is given twice with different values.
 */
export function parseExactJson(text: string, outline?: JsonOutline): unknown {
  const value = JSON.parse(text);
  const { keys, hasLongNumber } = outline ?? outlineJson(text);
  // The library is several times as slow, so it reads only the texts of which the built-in parser may have lost a part.
  if (!hasLongNumber && keys === countKeys(value)) return value;
  return parse(text, null, {
    parseNumber: (written) => exactNumber(written) ?? inexactNumber(written),
    onDuplicateKey: () => DUPLICATE_KEY,
  });
}

/** Undefined for a text that is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

/** `JSON.stringify`, with a bigint as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch {
    // Not the library's `stringify`, which writes broken JSON for an object that has the key "isLosslessNumber".
    const tag = crypto.randomUUID();
    const tagged = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? tag + item : item), indent);
    return tagged.replace(new RegExp(`"${tag}(-?\\d+)"`, "g"), "$1");
  }
}

export function mapStrings(
  value: unknown,
  onValue: (text: string) => unknown,
  onKey: (key: string) => string,
): unknown {
  if (typeof value === "string") return onValue(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, onValue, onKey));
  if (value === null || typeof value !== "object" || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [onKey(key), mapStrings(item, onValue, onKey)]));
}

/** Rewrites every string and key of plain data. */
export const mapText = <T>(value: T, rewrite: (text: string) => string) => mapStrings(value, rewrite, rewrite) as T;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** What these keys and indexes lead to, or undefined. */
export const valueAt = (value: unknown, path: readonly PropertyKey[]): unknown =>
  path.reduce((parent, key) => (typeof parent === "object" ? parent?.[key as keyof object] : undefined), value);
