import RandExp from "randexp";
import { compilePattern } from "../../../core/formats/values.ts";
import { isRecord } from "../../../util/json.ts";
import { changedAt, leavesOf } from "./mutate.ts";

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
export function samplesOf(pattern: string): string[] {
  const { source, flags } = compilePattern(pattern);
  const bodies = generate(source.replace(LOOKAROUND, ""), flags);
  const looks = [...source.matchAll(LOOKAROUND)].map(([, inner]) => generate(inner as string, flags));
  const together = looks.map(([first = ""]) => first).join(" ");
  return [...new Set([...bodies, ...bodies.map((body) => `${body}z`), ...looks.flat(), together])];
}

/** Whether a failure to find a match among the samples says little about the pattern. */
export const isHardToSample = (pattern: string) =>
  /\(\?<?[=!]|\\[bBk]/.test(pattern) || !generate(compilePattern(pattern).source, "").length;

/** What a check's own tests name: the values most likely to tip them. */
export interface Seeds {
  /** Operands of `equals`, `const` and `enum`. */
  wholes: unknown[];
  /** Operands of `contains` and `startsWith`, and samples of patterns. */
  parts: unknown[];
  bounds: number[];
}

const MOST_LEAVES = 200;
const MOST_REPEATS = 100_000;
const ALL_PRINTABLE = String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index));
export const ONE_OF_EACH_TYPE = [null, false, 0.5, "other", [], {}];

export function seedsOf(test: unknown, resolve: (operand: unknown) => unknown): Seeds {
  const seeds: Seeds = { wholes: [], parts: [], bounds: [] };
  const visit = (value: unknown) => {
    for (const [key, operand] of value instanceof Object ? Object.entries(value) : []) {
      const given = resolve(operand);
      if (key === "equals" || key === "const") seeds.wholes.push(given);
      else if (key === "enum" && Array.isArray(given)) seeds.wholes.push(...given);
      else if (key === "startsWith") seeds.parts.unshift(given);
      else if (key === "contains") seeds.parts.push(given);
      else if (key === "matches" && typeof given === "string") seeds.parts.push(...samplesOf(given));
      else if (typeof given === "number") seeds.bounds.push(given);
      else visit(operand);
    }
  };
  visit(test);
  return seeds;
}

export const numbersNear = (numbers: number[]) => numbers.flatMap((number) => [number, number - 1, number + 1]);

const lengthsPast = ({ bounds }: Seeds) =>
  bounds.filter((bound) => bound >= 0 && bound < MOST_REPEATS).map((bound) => Math.floor(bound) + 1);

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
export function* alterations(value: unknown, seeds: Seeds): Generator<unknown> {
  if (typeof value === "string") yield* alterText(value, seeds);
  else if (typeof value === "number") yield* [...numbersNear([value, 0, ...seeds.bounds]), value + 0.5, 1e15, -1e15];
  else if (typeof value === "boolean") yield !value;
  else if (Array.isArray(value) || isRecord(value)) yield* alterMembers(value, seeds);
  else yield* ONE_OF_EACH_TYPE;
  yield* seeds.wholes.filter((whole) => whole === null || value === null || typeof whole === typeof value);
}
