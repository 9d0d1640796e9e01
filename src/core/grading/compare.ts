import { deepCompareStrict } from "@cfworker/json-schema";
import { withDeadline } from "../../util/deadline.ts";
import { stringifyJson } from "../../util/json.ts";
import { hasGap, piecesFor } from "../formats/markers.ts";
import { compilePattern } from "../formats/values.ts";

export const CHECK_DEADLINE_MS = 2000;

/** True, false, or why the test says nothing of this value. `not` and `none` never turn that into a pass. */
export type Truth = boolean | string;

export const GAP = "part of it was cut or redacted";
export const holdsGap = (value: unknown) => hasGap(typeof value === "string" ? value : stringifyJson(value));

export const isBlank = (value: unknown) =>
  value === null ||
  (typeof value === "string" ? !value.trim() : typeof value === "object" && !Object.keys(value).length);

export const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
export const wrongType = (value: unknown, wanted: string) => `its type is ${typeOf(value)}, not ${wanted}`;

export const onString = (value: unknown, test: (text: string) => Truth) =>
  typeof value === "string" ? test(value) : wrongType(value, "string");

export function equals(value: unknown, operand: unknown): Truth {
  if (operand !== null && typeOf(value) !== typeOf(operand)) return wrongType(value, typeOf(operand));
  const tooLarge = Number.isInteger(value) && !Number.isSafeInteger(value) && value === operand;
  return tooLarge ? "it is too large to compare exactly" : deepCompareStrict(value, operand);
}

export function contains(value: unknown, part: unknown): Truth {
  if (!Array.isArray(value)) {
    if (typeof part !== "string") return wrongType(value, typeof value === "string" ? "array" : "string");
    return onString(value, (text) => piecesFor(part, text).some((piece) => piece.includes(part)));
  }
  const truths = value.map((member) => equals(member, part) || (holdsGap(member) && GAP));
  const unknown = truths.find((truth) => typeof truth === "string");
  return truths.includes(true) || (unknown ? `of a member, ${unknown}` : false);
}

export function sameMembers(values: unknown[], wanted: unknown[]): boolean {
  const left = [...values];
  const take = (member: unknown) => {
    const index = left.findIndex((value) => deepCompareStrict(value, member));
    return index >= 0 && left.splice(index, 1);
  };
  return values.length === wanted.length && wanted.every(take);
}

/** An upper bound on backtracking: each quantifier tries every length, from every start, in every alternative. */
function isSurelyQuick(pattern: string, length: number): boolean {
  if (/\)[*+{]/.test(pattern)) return false;
  const count = (marks: RegExp) => pattern.match(marks)?.length ?? 0;
  return (length + 1) ** (1 + count(/[*+{]/g)) * 2 ** count(/[|?]/g) < 1e7;
}

/** Throws `DeadlinePassed` on a pattern that backtracks without end. */
export function matches(text: string, pattern: string): boolean {
  // After a gap, `^` would match where the text does not start.
  const pieces = piecesFor(pattern, text).slice(0, pattern.includes("^") ? 1 : undefined);
  const test = () => pieces.some((piece) => compilePattern(pattern).test(piece));
  // A deadline starts a thread, which is too slow to do for each member of a long list.
  return isSurelyQuick(pattern, text.length) ? test() : withDeadline(test, CHECK_DEADLINE_MS);
}
