import * as z from "zod";
import { isRecord } from "../../util/json.ts";
import { pathSchema } from "./json-path.ts";

/** An operand taken from the evidence, such as a per-run token. */
export const referenceSchema = z.strictObject({ from: pathSchema, raw: z.string().optional() });

export type Reference = z.infer<typeof referenceSchema>;

export const isReference = (operand: unknown): operand is Reference =>
  isRecord(operand) &&
  typeof operand.from === "string" &&
  operand.from.startsWith("$") &&
  Object.keys(operand).every((key) => key === "from" || key === "raw");

export function referencesIn(operand: unknown): Reference[] {
  if (isReference(operand)) return [operand];
  return typeof operand === "object" && operand !== null ? Object.values(operand).flatMap(referencesIn) : [];
}

/** A misspelt reference would be taken for a literal, and `not: { equals: … }` would pass on it. */
function hasSoundReferences(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  const { from, ...others } = value as { from?: unknown };
  const meantAsOne = typeof from === "string" && (from.startsWith("$") || !Object.keys(others).length);
  return meantAsOne ? referenceSchema.safeParse(value).success : Object.values(value).every(hasSoundReferences);
}

const UNSOUND = "a reference is `{ from: <JSONPath> }`, with `raw` at most";
export const anyValue = z.unknown().refine(hasSoundReferences, UNSOUND);

/** A value that an operand names: a whole value, a part of one (`first` for its start), a pattern or a bound. */
export type Seed =
  { whole: unknown } | { part: unknown; first?: true } | { pattern: string } | { bound: number | bigint };
