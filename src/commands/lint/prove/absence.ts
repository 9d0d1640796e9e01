import { isEnvelope, type Raws } from "../../../core/formats/evidence.ts";
import type { Check } from "../../../core/grading/check.ts";
import { isRecord } from "../../../util/json.ts";
import { asksOnlyType, type Weakness } from "./can-fail.ts";
import { findDeadEnd, whyNeverSelects } from "./dead-path.ts";
import { isBlank, type Location, mutated, passes, placesOf, rawOf, selected } from "./mutate.ts";

/** In ft's evidence a step vouches for all that it holds, so a check on any part of it shows the rest is there. */
const stepOf = (place: Location) => place.slice(0, 2);

function emptied(value: unknown): unknown {
  if (typeof value === "string") return "";
  if (Array.isArray(value)) return [];
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, emptied(item)])) : value;
}

/** `count: 0` proves something if its path could select a value, and the scenario fails once its place is gone. */
export function findBlindAbsence(check: Check, others: Check[], raws: Raws): Weakness | undefined {
  const raw = rawOf(check, raws);
  const deadEnd = findDeadEnd(check.path, raw);
  if (!deadEnd) return undefined;
  const byFt = isEnvelope(raw);
  const lacksStep = byFt && deadEnd.reached[0]?.location.join() === "steps" && !check.path.startsWith("$.steps..");
  const slip = lacksStep ? "its path names a step that left no evidence" : whyNeverSelects(deadEnd);
  if (slip) return { kind: "cannot-fail", problem: `can never find what it rules out: ${slip}. Mend the path.` };

  const places = placesOf(deadEnd.reached).map((place) => (byFt ? stepOf(place) : place));
  // Elsewhere the list may well be empty or absent, so it is the object that holds it which must be shown to be there.
  const holders = places.map((place, index) =>
    !byFt && isBlank(deadEnd.reached[index]?.value) ? place.slice(0, -1) : place,
  );
  const without = mutated(check, raws, holders, () => undefined);
  if (!others.every((other) => passes(other, without))) return undefined;
  const problem = "passes, as does every other, when the place where it looks is removed. Add a check on that place.";
  return { kind: "empty-evidence", problem };
}

/** A test for absence passes on an empty value. Something must notice a system that said nothing at all. */
export function findUnguardedAbsence(check: Check, others: Check[], raws: Raws): Weakness | undefined {
  const nodes = selected(check, raws);
  // Silence is the normal state of these.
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
