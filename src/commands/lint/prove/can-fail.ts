import RandExp from "randexp";
import { isEnvelope, type Raws } from "../../../core/formats/evidence.ts";
import { compilePattern } from "../../../core/formats/values.ts";
import type { Check } from "../../../core/grading/check.ts";
import { isBlank, isNumeric, type Numeric, typeOf } from "../../../core/grading/compare.ts";
import { evaluateCheck, resolveOperands } from "../../../core/grading/evaluate-check.ts";
import type { Seed } from "../../../core/grading/operands.ts";
import { OPERATORS, rowsIn, seedsOf, type Tests, testValue } from "../../../core/grading/operators.ts";
import { isRecord } from "../../../util/json.ts";
import { changedAt, leavesOf, mutated, operandReads, placesOf, rawOf, selected } from "./mutate.ts";

export interface Weakness {
  kind: "cannot-fail" | "empty-evidence" | "scripted" | "echo" | "not-the-system" | "undecided";
  /** Ends the sentence "A1's check …". It names keys of the check, never their values. */
  problem: string;
}

const SAMPLES = 12;
const LOOKAROUND = /\(\?<?[=!]((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*)\)/g;

function generate(source: string, flags: string): string[] {
  try {
    const generator = new RandExp(source.replace(/\(\?<\w+>/g, "("), flags);
    let state = 1;
    generator.max = 3;
    // Seeded, so that a proof gives the same answer each time.
    generator.randInt = (from, to) => {
      state = (state * 48271) % 2147483647;
      return from + (state % (to - from + 1));
    };
    if (/\\[ux]|[^\x20-\x7e]/.test(source)) generator.defaultRange.add(0xa0, 0xd7ff);
    return Array.from({ length: SAMPLES }, () => generator.gen());
  } catch {
    // Syntax that the generator lacks. The caller then reports the check as not proved.
    return [];
  }
}

/** Texts that are likely to match the pattern, or one of its lookarounds. The caller tries each on the real check. */
function samplesOf(pattern: string): string[] {
  const { source, flags } = compilePattern(pattern);
  const bodies = generate(source.replace(LOOKAROUND, ""), flags);
  const looks = [...source.matchAll(LOOKAROUND)].map(([, inner]) => generate(inner as string, flags));
  const together = looks.map(([first = ""]) => first).join(" ");
  return [...new Set([...bodies, ...bodies.map((body) => `${body}z`), ...looks.flat(), together])];
}

/** Whether a failure to find a match among the samples says little about the pattern. */
const isHardToSample = (pattern: string) =>
  /\(\?<?[=!]|\\[bBk]/.test(pattern) || !generate(compilePattern(pattern).source, "").length;

const MOST_LEAVES = 200;
const MOST_REPEATS = 100_000;
const ALL_PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));
const ONE_OF_EACH_TYPE = [null, false, 0.5, "other", [], {}];

type Seeds = { wholes: unknown[]; parts: unknown[]; bounds: Numeric[] };

/** A test's seeds by kind. A pattern's samples go among the parts. */
function groupSeeds(all: Seed[]): Seeds {
  const seeds: Seeds = { wholes: [], parts: [], bounds: [] };
  for (const seed of all) {
    if ("whole" in seed) seeds.wholes.push(seed.whole);
    else if ("bound" in seed) seeds.bounds.push(seed.bound);
    else if ("pattern" in seed) seeds.parts.push(...samplesOf(seed.pattern));
    else seeds.parts[seed.first ? "unshift" : "push"](seed.part);
  }
  return seeds;
}

const numbersNear = (numbers: Numeric[]) =>
  numbers.flatMap((one): Numeric[] => (typeof one === "bigint" ? [one, one - 1n, one + 1n] : [one, one - 1, one + 1]));

const lengthsPast = ({ bounds }: Seeds) =>
  bounds.filter((bound) => bound >= 0 && bound < MOST_REPEATS).map((bound) => Math.floor(Number(bound)) + 1);

function* alterText(text: string, seeds: Seeds): Generator<string> {
  yield* ["\u2400", "", " ", `${text}\u2400`, `${text}\n${ALL_PRINTABLE}`, text + text];
  const parts = seeds.parts.filter((part) => typeof part === "string");
  for (const part of [...parts, parts.join("")]) yield* [part, part + text, `${text}\n${part}`];
  for (const length of lengthsPast(seeds)) yield "x".repeat(length);
}

function* alterMembers(value: object, seeds: Seeds): Generator<unknown> {
  if (Array.isArray(value)) {
    yield* [[], value.slice(1), [...value, ...value], [...value, ...seeds.parts], [...seeds.wholes]];
    for (const extra of ONE_OF_EACH_TYPE) yield [...value, extra];
    for (const length of lengthsPast(seeds)) yield Array.from({ length }, () => value[0] ?? null);
  } else {
    yield* [{}, { ...value, "\u2400": null }];
  }
  for (const [location, leaf] of [...leavesOf(value)].slice(0, MOST_LEAVES)) {
    if (!location.length) continue;
    const others = leaf instanceof Object ? [] : alterations(leaf, seeds);
    for (const other of [undefined, ...ONE_OF_EACH_TYPE, ...others]) yield changedAt(value, location, () => other);
  }
}

/**
 * Other values that the system could have put in this one's place. They keep its type: nearly any test fails on
 * another type, however little it asks.
 */
function* alterations(value: unknown, seeds: Seeds): Generator<unknown> {
  if (typeof value === "string") yield* alterText(value, seeds);
  else if (isNumeric(value))
    yield* [...numbersNear([value, 0, ...seeds.bounds]), (Number(value) % 1e15) + 0.5, 1e15, -1e15];
  else if (typeof value === "boolean") yield !value;
  else if (Array.isArray(value) || isRecord(value)) yield* alterMembers(value, seeds);
  else yield* ONE_OF_EACH_TYPE;
  yield* seeds.wholes.filter((whole) => whole === null || value === null || typeOf(whole) === typeOf(value));
}

/** In ft's own evidence these are never negative, so `gte: 0` asks nothing of them. */
const NEVER_NEGATIVE = /^(exitCode|\w+Ms|kept|mostOpen|pages|port|pid|bytes)$/;
const ANNOTATION = /^(\$\w+|title|description|default|examples)$/;

export function asksOnlyType(test: unknown): boolean {
  if (!isRecord(test)) return false;
  const { schema, ...others } = test;
  if (!isRecord(schema)) return Object.values(others).some(asksOnlyType);
  return Object.entries(schema).every(
    ([key, value]) => key === "type" || ANNOTATION.test(key) || (/^(any|one)Of$/.test(key) && Array.isArray(value)),
  );
}

/** Tests whose failing values `alterations` may not make, so that finding none proves nothing. */
function isHardToFail(test: object): boolean {
  return [...leavesOf(test)].some(([location, leaf]) => {
    if (!location.includes("schema")) return location.at(-1) === "matches" && isHardToSample(String(leaf));
    return leaf === false || location.some((key) => /^(not|none|if|max\w+|dependent\w+|propertyNames)$/.test(`${key}`));
  });
}

function failsOnSomeValue(test: Check, raws: Raws, seeds: Seeds): boolean {
  const nodes = selected(test, raws);
  const operands = operandReads(test);
  const unsigned = isEnvelope(rawOf(test, raws)) && NEVER_NEGATIVE.test(String(nodes[0]?.location.at(-1)));
  const failsOn = (other: unknown) => {
    if (unsigned && isNumeric(other) && other < 0) return false;
    const altered = mutated(test, raws, placesOf(nodes), () => other);
    // It does not count if the change emptied an operand, or if the path's filter no longer selects the value.
    if (operands.some((read) => isBlank(selected(read, altered)[0]?.value ?? null))) return false;
    if ((test.every || test.none) && !selected(test, altered).length) return false;
    // Nor if the path now has a slip, as when the one key that its filter reads is gone.
    const { status, mistake } = evaluateCheck(test, altered);
    return status === "FAIL" && !mistake;
  };
  for (const { value } of nodes.slice(0, 3)) {
    for (const other of alterations(value, seeds)) if (failsOn(other)) return true;
  }
  return asksOnlyType(test) && ONE_OF_EACH_TYPE.some(failsOn);
}

function failsOnSomeCount(test: Check, { bounds, wholes }: Seeds): boolean {
  const { count } = test;
  if (typeof count !== "object" || operandReads(test).length) return true;
  const counts = numbersNear([0, 1e9, ...bounds, ...wholes.filter((whole) => typeof whole === "number")]);
  return counts.some((other) => other >= 0 && testValue(count, other) !== true);
}

function selectsItsOwnAnswer(test: Check, raws: Raws): boolean {
  const read = new Set(operandReads(test).flatMap((operand) => selected(operand, raws).map((node) => node.getPath())));
  return selected(test, raws).some((node) => read.has(node.getPath()));
}

/** Alters what the check reads, for each of its tests alone, until the test fails. */
export function findTestThatCannotFail(check: Check, raws: Raws): Weakness | undefined {
  if ("snapshot" in check && !failsOnSomeValue(check, raws, groupSeeds([])))
    return { kind: "cannot-fail", problem: "passes its `snapshot` however the value is altered. Ignore less." };
  for (const { key, operand } of rowsIn(OPERATORS, check)) {
    const test = { path: check.path, raw: check.raw, [key]: operand } as Check;
    // Any other value fails it, and there may be none here to alter.
    if (key === "absentOr" && !selectsItsOwnAnswer(test, raws)) continue;
    const seeds = groupSeeds(seedsOf(resolveOperands(test, raws, check.raw ?? "") as Tests));
    if (key === "count" ? failsOnSomeCount(test, seeds) : failsOnSomeValue(test, raws, seeds)) continue;
    if (isHardToFail(test)) return { kind: "undecided", problem: `no value was found that fails its \`${key}\`` };
    const advice = selectsItsOwnAnswer(test, raws)
      ? "It compares a value with itself; take the operand from another place."
      : (test.every || test.none) && check.path.includes("?")
        ? "If its filter already picks only values that pass, widen the filter."
        : "Tighten it.";
    const what = key === "count" ? "however many values there are" : "however the value is altered";
    return { kind: "cannot-fail", problem: `passes its \`${key}\` ${what}. ${advice}` };
  }
  return undefined;
}
