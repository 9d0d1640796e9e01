import { distance } from "fastest-levenshtein";
import { type JSONValue, jsonpath } from "json-p3";
import { isEnvelope, type Raws } from "../../../core/formats/evidence.ts";
import type { Check } from "../../../core/grading/check.ts";
import { isBlank } from "../../../core/grading/compare.ts";
import { type Selection, select } from "../../../core/grading/select.ts";
import { isRecord } from "../../../util/json.ts";
import { asksOnlyType, type Weakness } from "./can-fail.ts";
import { type Location, mutated, passes, placesOf, rawOf, selected } from "./mutate.ts";

const { FilterSelector, IndexSelector, NameSelector, SliceSelector } = jsonpath.selectors;
const { BooleanLiteral, FilterExpression, InfixExpression, NumberLiteral, RelativeQuery, StringLiteral } =
  jsonpath.expressions;

const keysOf = (values: unknown[]) => values.filter(isRecord).flatMap(Object.keys);

/** An absent key may be the very thing that the check is for, so only a near miss of a present one is a typo. */
function isMisspelt(name: string, present: string[]): boolean {
  const fold = (key: string) => key.toLowerCase().replace(/[_-]/g, "");
  const letters = (key: string) => [...key].sort().join("");
  const isNear = (key: string) =>
    fold(key) === fold(name) ||
    (/^[a-z]{4,}$/i.test(key) && !/\d/.test(name) && distance(key, name) <= 2 && letters(key) === letters(name));
  return !present.includes(name) && present.some(isNear);
}

function partsOf(expression: unknown): unknown[] {
  if (!(expression instanceof FilterExpression)) return [];
  return [expression, ...Object.values(expression).flat().flatMap(partsOf)];
}

function comparesAcrossTypes(part: unknown, members: unknown[]): boolean {
  if (!(part instanceof InfixExpression) || part.logical) return false;
  const sides = [part.left, part.right];
  const query = sides.find((side) => side instanceof RelativeQuery);
  const literal = sides.find(
    (side) => side instanceof StringLiteral || side instanceof NumberLiteral || side instanceof BooleanLiteral,
  );
  if (!query || !literal) return false;
  const values = members.flatMap((member) => query.path.query(member as JSONValue).values());
  return values.length > 0 && values.every((value) => value !== null && typeof value !== typeof literal.value);
}

function whyFilterIsDead(filter: InstanceType<typeof FilterSelector>, containers: unknown[]): string | undefined {
  const members = containers.flatMap((container) => Object.values(container ?? {}));
  const parts = partsOf(filter.expression);
  const names = parts.flatMap((part) => {
    const first = part instanceof RelativeQuery ? part.path.segments[0]?.selectors[0] : undefined;
    return first instanceof NameSelector ? [first.name] : [];
  });
  const present = keysOf(members);
  if (names.some((name) => isMisspelt(name, present))) return "its filter misspells a key";
  if (names.some((name) => !present.includes(name) && keysOf(containers).includes(name))) {
    return "its filter looks in an object's members for a key of the object itself";
  }
  return parts.some((part) => comparesAcrossTypes(part, members)) ? "its filter compares two types" : undefined;
}

/** Why the path would select nothing even if the thing that it looks for were there. */
function whyNeverSelects({ reached, segment }: NonNullable<Selection["deadEnd"]>): string | undefined {
  const values = reached.map(({ value }) => value).filter((value) => value !== null);
  if (!values.length) return undefined;
  if (values.every((value) => typeof value !== "object")) return "its path goes on past a string, number or boolean";
  if (segment.token.kind === jsonpath.TokenKind.DDOT) return undefined;
  for (const selector of segment.selectors) {
    const byPosition = selector instanceof IndexSelector || selector instanceof SliceSelector;
    if (byPosition && !values.some(Array.isArray)) return "its path takes an index of an object";
    if (selector instanceof NameSelector && !values.some(isRecord)) return "its path takes a key of a list";
    if (selector instanceof NameSelector && isMisspelt(selector.name, keysOf(values)))
      return "its path misspells a key";
    if (selector instanceof FilterSelector) return whyFilterIsDead(selector, values);
  }
  return undefined;
}

/** ft writes a step's evidence all at once, so a check on any part of it shows that the rest is there. */
const stepOf = (place: Location) => place.slice(0, 2);

function emptied(value: unknown): unknown {
  if (typeof value === "string") return "";
  if (Array.isArray(value)) return [];
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, emptied(item)])) : value;
}

/** `count: 0` proves something if its path could select a value, and the scenario fails once its place is gone. */
export function findBlindAbsence(check: Check, others: Check[], raws: Raws): Weakness | undefined {
  const raw = rawOf(check, raws);
  const { deadEnd } = select(check.path, raw);
  if (!deadEnd) return undefined;
  const byFt = isEnvelope(raw);
  const lacksStep = byFt && deadEnd.reached[0]?.location.join() === "steps" && !check.path.startsWith("$.steps..");
  const mistake = lacksStep ? "its path names a step that left no evidence" : whyNeverSelects(deadEnd);
  if (mistake) return { kind: "cannot-fail", problem: `can never find what it rules out: ${mistake}. Mend the path.` };

  const places = placesOf(deadEnd.reached).map((place) => (byFt ? stepOf(place) : place));
  // In hand-made evidence an empty list may rightly be left out, so remove the object that holds it.
  const isOptional = (index: number) => !byFt && isBlank(deadEnd.reached[index]?.value);
  const holders = places.map((place, index) => (isOptional(index) ? place.slice(0, -1) : place));
  const without = mutated(check, raws, holders, () => undefined);
  if (!others.every((other) => passes(other, without))) return undefined;
  const problem = "passes, as does every other, when the place where it looks is removed. Add a check on that place.";
  return { kind: "empty-evidence", problem };
}

/** A test for absence passes on an empty value. Something must notice a system that said nothing at all. */
export function findUnguardedAbsence(check: Check, others: Check[], raws: Raws): Weakness | undefined {
  const nodes = selected(check, raws);
  // An empty stderr is normal, and so is a value that is empty already.
  const expected = nodes.filter(({ value, location }) => !isBlank(value) && location.at(-1) !== "stderr");
  const canEmpty = expected.some(({ value }) => typeof value === "string" || Array.isArray(value));
  if (!canEmpty || asksOnlyType(check) || !passes(check, mutated(check, raws, placesOf(nodes), emptied)))
    return undefined;
  const byFt = isEnvelope(rawOf(check, raws));
  const around = placesOf(expected).map((place) => (byFt ? stepOf(place) : place.slice(0, 1)));
  const silent = mutated(check, raws, around, emptied);
  if (!others.every((other) => passes(other, silent))) return undefined;
  const problem = "passes, as does every other, when the output that it reads is empty. Check something that is there.";
  return { kind: "empty-evidence", problem };
}
