import type { Raws } from "../../../core/formats/evidence.ts";
import type { Check } from "../../../core/grading/check.ts";
import { evaluateCheck } from "../../../core/grading/evaluate-check.ts";
import { referencesIn } from "../../../core/grading/operands.ts";
import { select } from "../../../core/grading/select.ts";
import type { Location, Node } from "../../../core/grading/walk.ts";
import { isRecord } from "../../../util/json.ts";

export const rawOf = (check: Pick<Check, "raw">, raws: Raws) => raws.get(check.raw ?? "");
export const selected = (check: Pick<Check, "raw" | "path">, raws: Raws) =>
  select(check.path, rawOf(check, raws)).nodes;
export const passes = (check: Check, raws: Raws) => evaluateCheck(check, raws).status === "OK";

/** A copy of `value` with `change` applied at `location`. A change that gives undefined removes the member. */
export function changedAt(value: unknown, location: Location, change: (old: unknown) => unknown): unknown {
  const [key, ...rest] = location;
  if (key === undefined) return change(value);
  if (!(value instanceof Object) || !Object.hasOwn(value, key)) return value;
  const member = changedAt((value as Record<string, unknown>)[key], rest, change);
  if (Array.isArray(value)) return value.toSpliced(Number(key), 1, ...(member === undefined ? [] : [member]));
  const { [key]: _, ...others } = value as Record<string, unknown>;
  return member === undefined ? others : { ...value, [key]: member };
}

/** The evidence with each of these places changed in the file that the check reads. */
export function mutated(check: Check, raws: Raws, places: Location[], change: (old: unknown) => unknown): Raws {
  // Last first, so that removing one list item does not move the next.
  const raw = places.reduceRight<unknown>((value, place) => changedAt(value, place, change), rawOf(check, raws));
  return new Map(raws).set(check.raw ?? "", raw ?? null);
}

export const placesOf = (nodes: Node[]): Location[] => nodes.map(({ location }) => location);

/** What the check's `{from}` operands read. */
export const operandReads = (check: Check) =>
  referencesIn(check).map(({ from, raw }) => ({ path: from, raw: raw ?? check.raw }));

/** Every scalar and empty container in a value, with its place. */
export function* leavesOf(value: unknown, location: Location = []): Generator<[Location, unknown]> {
  const members = Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : [];
  if (!members.length) yield [location, value];
  for (const [key, member] of members) yield* leavesOf(member, [...location, key]);
}
