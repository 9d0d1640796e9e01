import { closest, distance } from "fastest-levenshtein";
import type * as z from "zod";
import { FileError } from "../../util/errors.ts";
import { isRecord, valueAt } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import { lineOfPath, parseYaml, type YamlSource } from "./yaml.ts";

type Issue = z.core.$ZodIssue;
type Path = PropertyKey[];

const isCollection = (value: unknown): value is Record<PropertyKey, unknown> =>
  typeof value === "object" && value !== null;

/** A schema may read `run: [a]` as `run: {command: [a]}`. This leaves out such keys, which the file does not have. */
function writtenPath(value: unknown, path: Path): Path {
  const written: Path = [];
  for (const key of path) {
    const parent = valueAt(value, written);
    if (isRecord(parent) || (Array.isArray(parent) && typeof key === "number")) written.push(key);
  }
  return written;
}

/** The issues of every alternative of every union, with their whole paths. */
const flatten = (issues: Issue[], above: Path = []): Issue[] =>
  issues.flatMap((issue) => {
    const path = [...above, ...issue.path];
    const inner = issue.code === "invalid_union" ? issue.errors.flatMap((one) => flatten(one, path)) : [];
    return [{ ...issue, path }, ...inner];
  });

/** The same tree as `readYaml` gives, with each scalar as it was typed. */
const typedTree = (source: YamlSource, at: Path) => valueAt(parseYaml(source.text, "failsafe").toJS(), at);

/** A copy, since an alias may use the same list in a place where its numbers stay numbers. */
function replaceAt(value: unknown, [key, ...rest]: Path, text: string): unknown {
  if (key === undefined || !isCollection(value)) return text;
  const item = replaceAt(value[key], rest, text);
  return Array.isArray(value) ? value.with(key as number, item) : { ...value, [key]: item };
}

/**
 * Wherever the schema wants text and YAML saw a number, a boolean or a null, puts the text that was typed: `3.10`, not
 * 3.1. An empty value counts as text only where the schema names `""`.
 */
export function withTypedText(schema: z.ZodType, value: unknown, source: YamlSource, at: Path): unknown {
  const issues = flatten(schema.safeParse(value).error?.issues ?? []);
  const typed = issues.length ? typedTree(source, at) : undefined;
  return issues.reduce((mended, issue) => {
    const path = writtenPath(value, issue.path);
    const found = valueAt(value, path);
    if (found === undefined || typeof found === "string" || isCollection(found)) return mended;
    const text = String(valueAt(typed, path) ?? "");
    const isWanted = text
      ? issue.code === "invalid_type" && issue.expected === "string"
      : issue.code === "invalid_value" && issue.values.includes("");
    return isWanted ? replaceAt(mended, path, text) : mended;
  }, value);
}

/** `Did you mean "x"? `, or nothing when no choice is near. */
export function suggestion(word: string, choices: string[]): string {
  const plain = (text: string) => text.toLowerCase().replace(/[-_\s]/g, "");
  const nearest = closest(plain(word), choices.map(plain));
  const isNear = nearest !== undefined && distance(plain(word), nearest) <= 2;
  return isNear ? `Did you mean "${choices.find((choice) => plain(choice) === nearest)}"? ` : "";
}

const CORRECT_IT = "Correct that entry, then run `ft lint`.";

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
  record: "a mapping",
};

/** Stands for zod's own wording, so that it can be told from a message that a schema gives. */
const UNWORDED = "\0";

function word(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "invalid_type" || issue.code === "invalid_union") return UNWORDED;
  if (issue.code !== "unrecognized_keys") return undefined;
  const schema = issue.inst as z.ZodObject | z.ZodRecord<z.ZodEnum>;
  const known = "shape" in schema ? Object.keys(schema.shape) : schema.keyType.options.map(String);
  return `${suggestion(issue.keys[0] ?? "", known)}The keys here are ${known.join(", ")}.`;
}

/** Why a value is not of any of the kinds wanted. */
function wrongKind(found: unknown, kinds: string[]): [problem: string, nextStep: string] {
  const wanted = kinds.join(" or ") || "another value";
  if (found === undefined) return ["is missing", `Add it, with ${wanted}.`];
  if (found === null)
    return ["has no value", `Give it ${wanted}, or remove the line. Check what is indented under it.`];
  if (typeof found === "bigint" && wanted.includes("number")) return ["is too large", CORRECT_IT];
  if (isCollection(found)) {
    const quote = isRecord(found) && kinds.includes("text") ? "Put a text that holds `: ` in quotes." : CORRECT_IT;
    return [`expected ${wanted}, found ${Array.isArray(found) ? "a list" : "a mapping"}`, quote];
  }
  const shown = typeof found === "string" ? JSON.stringify(shorten(found, 60)) : String(found);
  const literal = wanted.includes("number") ? /^-?\d+(\.\d+)?$/ : wanted.includes("true") && /^(true|false)$/i;
  if (typeof found === "string" && literal && literal.test(found))
    return [`expected ${wanted}, but the quotes make ${shown} text`, "Remove the quotes."];
  const joined = typeof found === "string" && wanted.includes("mapping") && /^[\w-]+:\S/.test(found);
  const asList = kinds.includes("a list") ? "Put it in [ ], or on a line of its own after `- `." : CORRECT_IT;
  return [`expected ${wanted}, found ${shown}`, joined ? "Put an ordinary space after the colon." : asList];
}

function explain(issues: Issue[], value: unknown): { path: Path; problem: string; nextStep: string } {
  // A misspelt key also makes the right one go missing, so it is named first.
  const first = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
  const all = flatten([first]).map((issue) => ({
    ...issue,
    path: writtenPath(
      value,
      issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path,
    ),
  }));
  // Of a union's alternatives, the one that got furthest has the real reason.
  const depth = all.reduce((most, { path }) => Math.max(most, path.length), 0);
  const deepest = all.filter(({ path }) => path.length === depth);
  const unknown = deepest.find(({ code }) => code === "unrecognized_keys");
  if (unknown) return { path: unknown.path, problem: "unknown key", nextStep: unknown.message };

  const { path } = deepest[0] as Issue;
  const here = deepest.filter((issue) => issue.path.join() === path.join());
  const found = valueAt(value, path);
  const worded = here.find(({ message, code }) => message !== UNWORDED && code !== "invalid_value");
  if (worded) return { path, problem: (found === null ? "has no value: " : "") + worded.message, nextStep: CORRECT_IT };
  const choices = here.flatMap((issue) => (issue.code === "invalid_value" ? issue.values : []));
  const kinds = here.flatMap((issue) =>
    issue.code === "invalid_type" ? [KINDS[issue.expected] ?? issue.expected] : [],
  );
  const only = here.length === 1 && choices.length > 0 && found !== null && found !== undefined && here[0];
  const isQuoted = choices.some((choice) => typeof choice !== "string" && String(choice) === found);
  if (isQuoted) return { path, problem: `the quotes make "${found}" text`, nextStep: "Remove the quotes." };
  const guess = typeof found === "string" ? suggestion(found, choices.map(String)) : "";
  if (only) return { path, problem: only.message, nextStep: guess + CORRECT_IT };
  const [problem, nextStep] = wrongKind(found, [...new Set([...choices.filter(Boolean).map(String), ...kinds])]);
  return { path, problem, nextStep: guess + nextStep };
}

function pathOfNonNumber(value: unknown): Path | undefined {
  if (!isCollection(value)) return typeof value === "number" && !Number.isFinite(value) ? [] : undefined;
  for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const below = pathOfNonNumber(item);
    if (below) return [key, ...below];
  }
  return undefined;
}

function refusal(source: YamlSource, path: Path, problem: string, nextStep: string): FileError {
  const name = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  const place = name ? `${name.replace(/^\./, "")}: ` : "";
  return new FileError(source.file, lineOfPath(source, path), place + problem, nextStep);
}

/** For an outer schema, whose parts each go through `validate` afterwards. */
export function validateShape<T>(schema: z.ZodType<T>, value: unknown, source: YamlSource, at: Path = []): T {
  const result = schema.safeParse(value, { error: word });
  if (result.success) return result.data;
  const { path, problem, nextStep } = explain(result.error.issues, value);
  throw refusal(source, [...at, ...path], problem, nextStep);
}

/** Checks a value read from `source` at the path `at`, and points an error at its line. */
export function validate<T>(schema: z.ZodType<T>, given: unknown, source: YamlSource, at: Path = []): T {
  const value = withTypedText(schema, given, source, at);
  const inexact = pathOfNonNumber(value);
  if (!inexact) return validateShape(schema, value, source, at);
  const problem = `the number ${valueAt(typedTree(source, at), inexact)} cannot be kept exactly`;
  const nextStep = "Put it in quotes to give it as text, or write it with fewer digits.";
  throw refusal(source, [...at, ...inexact], problem, nextStep);
}
