import { JSONPathNode } from "json-p3";
import { isRecord } from "../../util/json.ts";
import { listed, plural } from "../../util/text.ts";
import { same } from "./compare.ts";
import { showValue } from "./describe.ts";
import type { Location } from "./walk.ts";

/** A value that is absent on one side is undefined there. */
export interface Difference {
  location: Location;
  before: unknown;
  after: unknown;
}

export const pathTo = (location: Location) => new JSONPathNode(null, [...location], null).getPath();

const isSame = (a: unknown, b: unknown) => same(a, b) === true;

/** What both lists start and end with is left out, so that one new member does not change all that follow it. */
function* inLists(before: unknown[], after: unknown[], location: Location): Generator<Difference> {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && isSame(before[start], after[start])) start++;
  while (start + end < shorter && isSame(before.at(-1 - end), after.at(-1 - end))) end++;
  const [old, fresh] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];
  for (let at = 0; at < Math.max(old.length, fresh.length); at++)
    yield* differences(old[at], fresh[at], [...location, start + at]);
}

/** Each place at which two JSON values differ, or cannot be shown to be the same. The order of keys means nothing. */
export function* differences(before: unknown, after: unknown, location: Location = []): Generator<Difference> {
  if (Array.isArray(before) && Array.isArray(after)) yield* inLists(before, after, location);
  else if (isRecord(before) && isRecord(after)) {
    const own = (object: Record<string, unknown>, key: string) =>
      Object.hasOwn(object, key) ? object[key] : undefined;
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)]))
      yield* differences(own(before, key), own(after, key), [...location, key]);
  } else if (!isSame(before, after)) yield { location, before, after };
}

const CONTEXT = 30;

/** Two long texts are shown from near their first difference, or they would look alike. */
function showApart(before: unknown, after: unknown): string[] {
  if (typeof before !== "string" || typeof after !== "string") return [showValue(before), showValue(after)];
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  return [before, after].map((text) => showValue(at > 2 * CONTEXT ? `…${text.slice(at - CONTEXT)}` : text));
}

export function describeDifference({ location, before, after }: Difference): string {
  const path = pathTo(location);
  if (before === undefined) return `${path} is new: ${showValue(after)}`;
  if (after === undefined) return `${path} is gone, and was ${showValue(before)}`;
  const [was, is] = showApart(before, after);
  return `${path} was ${was}, and is ${is}`;
}

const MOST_TOLD = 8;

/** How a value differs from the one wanted, by path. `location` is the value's own place. */
export function describeMismatch(wanted: unknown, found: unknown, location: Location): string {
  const lines: string[] = [];
  let count = 0;
  for (const { location: place, before, after } of differences(wanted, found, location)) {
    if (++count > MOST_TOLD) continue;
    const [expected, actual] =
      before === undefined || after === undefined ? [showValue(before ?? after ?? null)] : showApart(before, after);
    const how =
      after === undefined
        ? `is missing: ${expected}`
        : before === undefined
          ? `is not expected: ${expected}`
          : `is ${actual}, not ${expected}`;
    lines.push(`${pathTo(place)} ${how}`);
  }
  return `${plural(count, "difference")}:\n${[...lines, ...(count > MOST_TOLD ? [`and ${count - MOST_TOLD} more`] : [])].join(";\n")}`;
}

/** The members that two collections do not share, each as often as it is over. */
export function describeMembers(wanted: unknown[], found: unknown[]): string {
  const missing = [...wanted];
  const extra = found.filter((value) => {
    const at = missing.findIndex((one) => isSame(one, value));
    return at < 0 || !missing.splice(at, 1).length;
  });
  const told = (words: string, values: unknown[]) =>
    values.length
      ? `${words} ${listed(
          values.slice(0, 100).map((one) => showValue(one, 80)),
          MOST_TOLD,
        )}`
      : [];
  return `${plural(found.length, "value")}, ${[told("without", missing), told("with", extra)].flat().join(", and ")}`;
}
