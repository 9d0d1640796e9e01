import { isEnvelope, type Raws } from "../../../core/formats/evidence.ts";
import type { Check } from "../../../core/grading/check.ts";
import { isBlank } from "../../../core/grading/compare.ts";
import { compilePath } from "../../../core/grading/json-path.ts";
import { select } from "../../../core/grading/select.ts";
import type { Location } from "../../../core/grading/walk.ts";
import { isRecord } from "../../../util/json.ts";
import { asksOnlyType, type Weakness } from "./can-fail.ts";
import { mutated, passes, placesOf, rawOf, selected } from "./mutate.ts";

/** ft writes a step's evidence all at once, so a check on any part of it shows that the rest is there. */
const stepOf = (place: Location) => place.slice(0, 2);

function emptied(value: unknown): unknown {
  if (typeof value === "string") return "";
  if (Array.isArray(value)) return [];
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, emptied(item)])) : value;
}

/** `count: 0` proves something if the scenario fails once its place is gone. The grader has vetted its path. */
export function findBlindAbsence(check: Check, others: Check[], raws: Raws): Weakness | undefined {
  const raw = rawOf(check, raws);
  const { reached } = select(check.path, raw);
  const byFt = isEnvelope(raw);
  const places = placesOf(reached).map((place) => (byFt ? stepOf(place) : place));
  // In hand-made evidence an empty list may rightly be left out, so remove the object that holds it.
  const isOptional = (index: number) => !byFt && isBlank(reached[index]?.value);
  const holders = places.map((place, index) => (isOptional(index) ? place.slice(0, -1) : place));
  // The grader fails `..` under a place that is gone, but a search of one that is empty finds nothing too.
  const searches = compilePath(check.path).segments.some(({ descends }) => descends);
  const without = mutated(check, raws, holders, () => (searches ? {} : undefined));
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

/** What a schema asks of a list's members has not been tried on a list that has none. */
export function findUntriedItems(check: Check, others: Check[], raws: Raws): Weakness | undefined {
  const { schema } = check.every ?? check;
  const nodes = selected(check, raws);
  if (!isRecord(schema?.items) || !nodes.every(({ value }) => Array.isArray(value) && !value.length)) return undefined;
  // Another check may say that the list is meant to be empty.
  const filled = mutated(check, raws, placesOf(nodes), () => [null]);
  if (others.some((other) => other !== check && !passes(other, filled))) return undefined;
  const problem =
    "passes on an empty list, so its `items` tests nothing. Add `minItems: 1`, or check that the list is empty.";
  return { kind: "empty-evidence", problem };
}
