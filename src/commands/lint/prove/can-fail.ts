import { isEnvelope, type Raws } from "../../../core/formats/evidence.ts";
import { type Check, TEST_KEYS } from "../../../core/grading/check.ts";
import { evaluateCheck } from "../../../core/grading/evaluate-check.ts";
import { testValue } from "../../../core/grading/test-value.ts";
import { isRecord } from "../../../util/json.ts";
import { alterations, isHardToSample, numbersNear, ONE_OF_EACH_TYPE, type Seeds, seedsOf } from "./alterations.ts";
import { isBlank, leavesOf, mutated, operandReads, placesOf, rawOf, resolved, selected } from "./mutate.ts";

export interface Weakness {
  kind: "cannot-fail" | "empty-evidence" | "scripted" | "echo" | "not-the-system" | "undecided";
  /** Ends the sentence "A1's check …". It names keys of the check, never their values. */
  problem: string;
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

/** A search that finds no failing value is conclusive only for tests whose failing values it knows how to make. */
function isHardToFail(test: object): boolean {
  return [...leavesOf(test)].some(([location, leaf]) => {
    const negated = location.some((key) => key === "not" || key === "none");
    if (!location.includes("schema")) return location.at(-1) === "matches" && isHardToSample(String(leaf));
    return (
      negated || leaf === false || location.some((key) => /^(if|max\w+|dependent\w+|propertyNames)$/.test(`${key}`))
    );
  });
}

function failsOnSomeValue(test: Check, raws: Raws, seeds: Seeds): boolean {
  const nodes = selected(test, raws);
  const operands = operandReads(test);
  const unsigned = isEnvelope(rawOf(test, raws)) && NEVER_NEGATIVE.test(String(nodes[0]?.location.at(-1)));
  const failsOn = (other: unknown) => {
    if (unsigned && typeof other === "number" && other < 0) return false;
    const altered = mutated(test, raws, placesOf(nodes), () => other);
    // Failing for want of an operand, or because the filter let the value go, is not the test's doing.
    if (operands.some((read) => isBlank(selected(read, altered)[0]?.value ?? null))) return false;
    if ((test.every || test.none) && !selected(test, altered).length) return false;
    return evaluateCheck(test, altered).status === "FAIL";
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
  for (const key of TEST_KEYS.filter((key) => key in check)) {
    const test = { path: check.path, raw: check.raw, [key]: check[key] } as Check;
    const seeds = seedsOf(test, (operand) => resolved(operand, check, raws));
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
