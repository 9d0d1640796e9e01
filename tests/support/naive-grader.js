// docs/checks.md, done the obvious way on whole evidence with small numbers. It shares no code with src/: json-p3
// selects, and another library validates. `undefined` means "the wrong type", which passes under no negation.
import { isDeepStrictEqual } from "node:util";
import { Validator } from "@cfworker/json-schema";
import { JSONPathEnvironment } from "json-p3";

// json-p3 turns a list or a number into text before it tries a pattern, where the RFC says "no match".
const environment = new JSONPathEnvironment();
for (const name of ["match", "search"]) {
  const original = environment.functionRegister.get(name);
  const call = (text, pattern) => typeof text === "string" && original.call(text, pattern);
  environment.functionRegister.set(name, { ...original, call });
}
const query = (path, value) => environment.query(path, value);

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
const given = (type, value, test) => (typeOf(value) === type ? test() : undefined);

const equals = (value, wanted) =>
  wanted === null || typeOf(value) === typeOf(wanted) ? isDeepStrictEqual(value, wanted) : undefined;

function contains(value, part) {
  if (!Array.isArray(value)) return given("string", part, () => given("string", value, () => value.includes(part)));
  const results = value.map((member) => equals(member, part));
  return results.includes(true) || (results.includes(undefined) ? undefined : false);
}

const OF_A_VALUE = {
  equals,
  contains,
  startsWith: (value, prefix) => given("string", value, () => value.startsWith(prefix)),
  matches: (value, pattern) => given("string", value, () => new RegExp(pattern).test(value)),
  gte: (value, limit) => given("number", value, () => value >= limit),
  lte: (value, limit) => given("number", value, () => value <= limit),
  schema: (value, schema) => new Validator(JSON.parse(JSON.stringify(schema)), "2020-12", false).validate(value).valid,
  not: (value, inner) => ({ true: false, false: true })[testValue(inner, value)],
};

function testValue(tests, value) {
  const results = Object.entries(tests).map(([key, operand]) => OF_A_VALUE[key](value, operand));
  return results.includes(undefined) ? undefined : !results.includes(false);
}

const occurrences = (values, one) => values.filter((value) => isDeepStrictEqual(value, one)).length;

const OF_A_SELECTION = {
  every: (values, test) => values.length > 0 && values.every((value) => testValue(test, value) === true),
  none: (values, test) => values.length > 0 && values.every((value) => testValue(test, value) === false),
  some: (values, test) => values.some((value) => testValue(test, value) === true),
  count: ({ length }, count) => (typeof count === "number" ? length === count : testValue(count, length) === true),
  absentOr: (values, wanted) => values.every((value) => equals(value, wanted) === true),
  sequence: isDeepStrictEqual,
  set: (values, wanted) =>
    values.length === wanted.length && values.every((one) => occurrences(values, one) === occurrences(wanted, one)),
};

/** Each node that lacks the next segment: at which level, and whether it is of a kind that could have had it. */
function findLacking(segments, raw) {
  return segments.flatMap((segment, level) =>
    query(`$${segments.slice(0, level).join("")}`, raw)
      .values()
      .flatMap((value) => {
        const type = typeOf(value);
        const isContainer = type === "array" || type === "object";
        if (/^(\.\.)?\[[?*]/.test(segment)) return isContainer ? [] : [{ level, couldHave: false }];
        if (segment.includes(":")) return type === "array" ? [] : [{ level, couldHave: false }];
        const descends = segment.startsWith("..");
        const couldHave = descends ? isContainer : type === (segment.includes("'") ? "object" : "array");
        return query(`$${segment}`, value).length < segment.split(",").length ? [{ level, couldHave }] : [];
      }),
  );
}

function resolve(operand, raw) {
  if (typeof operand !== "object" || operand === null) return operand;
  if (Array.isArray(operand)) return operand.map((item) => resolve(item, raw));
  if (!operand.from) return Object.fromEntries(Object.entries(operand).map(([key, item]) => [key, resolve(item, raw)]));
  const values = query(operand.from, raw).values();
  if (values.length !== 1 || ["null", '""', "[]", "{}"].includes(JSON.stringify(values[0]))) throw new RangeError();
  return values[0];
}

/** Whether the check holds. `segments` are those of its path. */
export function naivelyHolds({ path, ...written }, segments, raw) {
  let tests;
  try {
    tests = resolve(written, raw);
  } catch {
    return false;
  }
  const values = query(path, raw).values();
  const lacking = findLacking(segments, raw);
  const lastKey = segments.findLastIndex((segment) => !/^\[(\*|[-\d]*:[-\d:]*)\]$/.test(segment));
  if (tests.count === 0 || "absentOr" in tests) {
    if (lacking.some(({ level, couldHave }) => level !== lastKey || !couldHave)) return false;
    if ("absentOr" in tests && !values.length && !lacking.length) return false;
  } else if (lacking.length && !(values.length && (tests.some || tests.count?.gte !== undefined))) {
    return false;
  }
  const [key] = Object.keys(tests);
  if (key in OF_A_SELECTION) return OF_A_SELECTION[key](values, tests[key]);
  return values.length === 1 && testValue(tests, values[0]) === true;
}
