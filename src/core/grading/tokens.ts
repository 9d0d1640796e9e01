import { isRecord } from "../../util/json.ts";
import { isEnvelope, type Raws } from "../formats/evidence.ts";
import { hasGap } from "../formats/markers.ts";
import { findNearMiss, VARIABLE } from "../formats/variables.ts";

// `${tokens.NAME}` in a check stands for that token of the run. Evidence names its folders by their variables, so
// `${workspace}` and the like stay as text. check-slips.ts refuses a spec's other variables.

/** Gives a token's value by its name. */
type Lookup = (name: string) => string;

export const FOLDER_VARIABLES = ["project", "suite", "ft", "workspace", "home"];

const ANY_VARIABLE = /(\\*)\$(\$?)\{([^{}]+)\}/g;

const asPattern = (text: string) => `(?:${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`;

/** `spell` writes a piece of text so that it means only itself where it is put. */
function fillText(text: string, lookup: Lookup, spell: (piece: string) => string, inPattern = false): string {
  return text.replace(ANY_VARIABLE, (whole, backslashes: string, escaped: string, name: string) => {
    const plain = `\${${name}}`;
    const isVariable = plain.search(VARIABLE) === 0;
    if (inPattern && backslashes.length % 2) return whole;
    if (escaped) return isVariable || findNearMiss(plain) ? backslashes + spell(plain) : whole;
    if (isVariable && name.startsWith("tokens.")) return backslashes + spell(lookup(name.slice("tokens.".length)));
    return isVariable ? backslashes + spell(plain) : whole;
  });
}

const fillPattern = (pattern: string, lookup: Lookup) => fillText(pattern, lookup, asPattern, true);

/** A quoted text, a name after a dot that holds a token, or a token by itself. */
const PATH_PIECE = /(["'])((?:\\.|(?!\1).)*)\1|(\.{0,2})([\w-]*\$\{tokens\.[\w-]+\}[\w-]*)/gs;

function fillPath(path: string, lookup: Lookup): string {
  return path.replace(PATH_PIECE, (whole, quote = "'", quoted: string, dots: string, bare: string, at: number) => {
    const inQuotes = (piece: string) =>
      JSON.stringify(piece)
        .slice(1, -1)
        .replace(/\\.|'/g, (one) => (one.endsWith(quote) ? `\\${quote}` : one === '\\"' ? '"' : one));
    const isPattern = /(match|search)\(.*,\s*$/.test(path.slice(0, at)) && /^\s*\)/.test(path.slice(at + whole.length));
    // JSONPath doubles a backslash, so there `\\$` is the pattern's own escape.
    const text = (quoted ?? bare).replace(/(\\\\)?\$\$?\{[^{}]+\}/g, (one, backslash) =>
      backslash && isPattern ? one : fillText(one, lookup, (piece) => inQuotes(isPattern ? asPattern(piece) : piece)),
    );
    const literal = quote + text + quote;
    return dots ? `${dots === ".." ? dots : ""}[${literal}]` : literal;
  });
}

const usesVariables = (value: unknown): boolean =>
  typeof value === "string"
    ? value.includes("${")
    : value instanceof Object && Object.entries(value).some(([key, item]) => key.includes("${") || usesVariables(item));

/** The keys and indexes that lead to a part of a check. */
export type Path = readonly PropertyKey[];

/** The operators whose operand is a value, in which no key means anything to ft but a reference's `from`. */
export const LITERALS: PropertyKey[] = ["equals", "contains", "absentOr", "set", "sequence"];

/** What the text at this path of a check is. */
export function roleOf(path: Path, text: string): "path" | "pattern" | "text" {
  const key = path.at(-1);
  if ((key === "path" && path.length === 1) || (key === "from" && text.startsWith("$") && text[1] !== "{"))
    return "path";
  const schemaAt = path.indexOf("schema");
  if (path.slice(0, schemaAt < 0 ? undefined : schemaAt).some((one) => LITERALS.includes(one))) return "text";
  if (schemaAt < 0) return key === "matches" ? "pattern" : "text";
  return key === "pattern" && !path.includes("const") && !path.includes("enum") ? "pattern" : "text";
}

function fill(value: unknown, path: Path, lookup: Lookup): unknown {
  if (Array.isArray(value)) return value.map((item, index) => fill(item, [...path, index], lookup));
  if (typeof value === "string") {
    const role = roleOf(path, value);
    if (role === "text") return path[0] === "hint" || path[0] === "stored" ? value : fillText(value, lookup, String);
    return role === "path" ? fillPath(value, lookup) : fillPattern(value, lookup);
  }
  if (!isRecord(value)) return value;
  const fillKey = (key: string) =>
    path.at(-1) === "patternProperties" ? fillPattern(key, lookup) : fillText(key, lookup, String);
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [fillKey(key), fill(item, [...path, key], lookup)]),
  );
}

/** The check with any word for each token, so that its paths and patterns can be validated before there is a run. */
export const withStandIns = <T>(check: T) => (usesVariables(check) ? (fill(check, [], () => "token") as T) : check);

/** Filling a check twice would take what `$${…}` left for a variable. */
const alreadyFilled = new WeakSet<object>();

/** The check or citation with this run's tokens in place, or why it cannot be run. */
export function fillTokens<T extends object>(check: T, raws: Raws): T | string {
  if (alreadyFilled.has(check) || !usesVariables(check)) return check;
  const own = raws.get("raw" in check && typeof check.raw === "string" ? check.raw : "");
  const sources = [own, ...[...raws.values()].filter(isEnvelope)].map((raw) => isRecord(raw) && raw.tokens);
  let problem: string | undefined;
  const filled = fill(check, [], (name) => {
    const value = sources.filter(isRecord).find((tokens) => Object.hasOwn(tokens, name))?.[name];
    if (typeof value === "string" && value.trim() && !hasGap(value)) return value;
    problem ??= `the evidence has no whole token "${name}"; a check can use only the tokens that a step or fixture used`;
    return name;
  });
  alreadyFilled.add(filled as T);
  return problem ?? (filled as T);
}

/** For code that follows a check's paths itself. One that cannot be filled is left for `evaluateCheck` to block. */
export function withTokens<T extends object>(check: T, raws: Raws): T {
  const filled = fillTokens(check, raws);
  return typeof filled === "string" ? check : filled;
}
