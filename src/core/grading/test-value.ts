import { deepCompareStrict, Validator } from "@cfworker/json-schema";
import { withDeadline } from "../../util/deadline.ts";
import { hasGap, piecesFor } from "../formats/markers.ts";
import { compilePattern } from "../formats/values.ts";
import type { ValueTest } from "./check.ts";
import { KEYWORDS_BY_TYPE } from "./json-schema.ts";

export const CHECK_DEADLINE_MS = 2000;

/** An upper bound on backtracking: each quantifier tries every length, from every start, in every alternative. */
function isSurelyQuick(pattern: string, length: number): boolean {
  if (/\)[*+{]/.test(pattern)) return false;
  const count = (marks: RegExp) => pattern.match(marks)?.length ?? 0;
  return (length + 1) ** (1 + count(/[*+{]/g)) * 2 ** count(/[|?]/g) < 1e7;
}

/** Throws `DeadlinePassed` on a pattern that backtracks without end. */
export function testPattern(pattern: string, text: string): boolean {
  const test = () => compilePattern(pattern).test(text);
  return isSurelyQuick(pattern, text.length) ? test() : withDeadline(test, CHECK_DEADLINE_MS);
}

/** True, false, or why the test says nothing of this value. `not` and `none` never turn that into a pass. */
export type Truth = boolean | string;

const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
const wrongType = (value: unknown, wanted: string) => `its type is ${typeOf(value)}, not ${wanted}`;
const GAP = "part of it was cut or redacted";

export const holdsGap = (value: unknown) => hasGap(typeof value === "string" ? value : JSON.stringify(value));

/** What is found in a cut value is there; what is not found may have been cut. */
const foundOrUnknown = (found: boolean, value: unknown): Truth => found || (holdsGap(value) && GAP);

const onString = (value: unknown, test: (text: string) => Truth) =>
  typeof value === "string" ? test(value) : wrongType(value, "string");

function compare(value: unknown, bound: unknown, holds: (value: number, bound: number) => boolean): Truth {
  if (typeof bound !== "number") return "the bound is not a number";
  return typeof value === "number" ? holds(value, bound) : wrongType(value, "number");
}

function equals(value: unknown, operand: unknown): Truth {
  if (operand !== null && typeOf(value) !== typeOf(operand)) return wrongType(value, typeOf(operand));
  if (Number.isInteger(value) && !Number.isSafeInteger(value) && value === operand)
    return "it is too large to compare exactly";
  return foundOrUnknown(deepCompareStrict(value, operand), value);
}

function contains(value: unknown, operand: unknown): Truth {
  if (!Array.isArray(value)) {
    if (typeof value === "string" && typeof operand !== "string") return wrongType(value, "array");
    return onString(value, (text) =>
      foundOrUnknown(
        piecesFor(operand as string, text).some((piece) => piece.includes(operand as string)),
        text,
      ),
    );
  }
  const truths = value.map((member) => equals(member, operand));
  const unknown = truths.find((truth) => typeof truth === "string");
  return truths.includes(true) || (unknown ? `of a member, ${unknown}` : false);
}

function matches(text: string, pattern: string): Truth {
  // These can state an absence by themselves: `^(?!.*error)`, `^[^x]*$`.
  if (hasGap(text) && /\(\?<?!|(?<!\\)\$/.test(pattern)) return GAP;
  const pieces = piecesFor(pattern, text).slice(0, pattern.includes("^") ? 1 : undefined);
  return foundOrUnknown(
    pieces.some((piece) => testPattern(pattern, piece)),
    text,
  );
}

function fitsSchema(value: unknown, schema: Record<string, unknown>): Truth {
  const implied = Object.keys(KEYWORDS_BY_TYPE).filter((type) =>
    Object.keys(KEYWORDS_BY_TYPE[type] ?? {}).some((key) => key in schema),
  );
  if (!("type" in schema) && implied.length && !implied.includes(typeOf(value))) {
    return wrongType(value, implied.join(" or "));
  }
  const onlyAsksPresence = !/"(not|max\w+|minLength|pattern|oneOf|if|items|uniqueItems)":/.test(JSON.stringify(schema));
  if (!onlyAsksPresence && holdsGap(value)) return GAP;
  return foundOrUnknown(new Validator(structuredClone(schema), "2020-12").validate(value).valid, value);
}

const TESTS: Record<keyof ValueTest, (value: unknown, operand: never) => Truth> = {
  equals,
  contains,
  startsWith: (value, prefix: unknown) =>
    typeof prefix === "string"
      ? onString(value, (text) => foundOrUnknown(text.startsWith(prefix), text))
      : "the prefix is not a string",
  matches: (value, pattern: string) => onString(value, (text) => matches(text, pattern)),
  gte: (value, bound) => compare(value, bound, (a, b) => a >= b),
  lte: (value, bound) => compare(value, bound, (a, b) => a <= b),
  schema: fitsSchema,
  not(value, inner: ValueTest) {
    const truth = testValue(inner, value);
    return typeof truth === "string" ? truth : !truth;
  },
};

/** `test` has its `{from}` operands resolved. */
export function testValue(test: ValueTest, value: unknown): Truth {
  let holds = true;
  for (const key of Object.keys(test) as (keyof ValueTest)[]) {
    const truth = Object.hasOwn(TESTS, key) ? TESTS[key](value, test[key] as never) : true;
    if (typeof truth === "string") return truth;
    holds &&= truth;
  }
  return holds;
}
