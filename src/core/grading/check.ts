import * as z from "zod";
import { isRecord } from "../../util/json.ts";
import { BACKENDS, TIERS } from "../formats/settings.ts";
import { ID_PATTERN } from "../formats/spec.ts";
import { patternSchema } from "../formats/values.ts";
import { isPath } from "./json-path.ts";
import { isSoundSchema } from "./json-schema.ts";

/** An operand taken from the evidence, such as a per-run token. */
export interface Reference {
  from: string;
  raw?: string;
}

/** A test of one value. Every key given must hold. */
export interface ValueTest {
  equals?: unknown;
  contains?: unknown;
  startsWith?: string | Reference;
  matches?: string;
  gte?: number | Reference;
  lte?: number | Reference;
  schema?: Record<string, unknown>;
  not?: ValueTest;
}

export const isReference = (operand: unknown): operand is Reference =>
  isRecord(operand) &&
  typeof operand.from === "string" &&
  operand.from.startsWith("$") &&
  Object.keys(operand).every((key) => key === "from" || key === "raw");

export const pathSchema = z.string().refine(isPath, "not an RFC 9535 JSONPath; start it with `$`");
const reference = z.strictObject({ from: pathSchema, raw: z.string().optional() });
/** A misspelt reference would be taken for a literal, which nothing equals and everything lacks. */
function hasSoundReferences(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  const { from, ...others } = value as { from?: unknown };
  const meantAsOne = typeof from === "string" && (from.startsWith("$") || !Object.keys(others).length);
  return meantAsOne ? reference.safeParse(value).success : Object.values(value).every(hasSoundReferences);
}

const operand = z.unknown().refine(hasSoundReferences, "a reference is `{ from: <JSONPath> }`, with `raw` at most");
const hasKeys = (value: object) => Object.keys(value).length > 0;

const valueTest: z.ZodType<ValueTest> = z.lazy(() => z.strictObject(valueTestShape).refine(hasKeys, "names no test"));

const valueTestShape = {
  equals: operand.optional(),
  contains: operand.refine((value) => value !== "", "every string contains the empty one").optional(),
  startsWith: z.union([z.string().min(1), reference]).optional(),
  matches: patternSchema.optional(),
  gte: z.union([z.number(), reference]).optional(),
  lte: z.union([z.number(), reference]).optional(),
  schema: z
    .record(z.string(), z.unknown())
    .refine(
      (schema) => hasKeys(schema) && isSoundSchema(schema),
      "empty, or has a JSON Schema keyword that is unknown or has the wrong kind of value",
    )
    .optional(),
  not: valueTest.optional(),
};

const members = z.array(operand).min(1, "write `count: 0` to expect nothing");

const selectionTestShape = {
  every: valueTest.optional(),
  some: valueTest.optional(),
  none: valueTest.optional(),
  count: z.union([z.int().min(0), valueTest]).optional(),
  set: members.optional(),
  sequence: members.optional(),
};

export const VALUE_TEST_KEYS = Object.keys(valueTestShape) as (keyof ValueTest)[];
export const TEST_KEYS = [...VALUE_TEST_KEYS, ...Object.keys(selectionTestShape)] as (keyof Check)[];

const bareCheck = z.strictObject({
  path: pathSchema,
  raw: z.string().optional(),
  ...valueTestShape,
  ...selectionTestShape,
});

export type Check = z.infer<typeof bareCheck>;

const namesATest = (check: object) => TEST_KEYS.some((key) => key in check);

export const checkSchema = bareCheck.refine(namesATest, "has a path but no test");

/** One entry of a `yaml checks` fence: a check, or without a path the tiers, backends or hint of the whole ID. */
export const entrySchema = bareCheck
  .extend({
    id: z.string().regex(ID_PATTERN, "not an ID such as A1"),
    path: pathSchema.optional(),
    tiers: z.array(z.enum(TIERS)).min(1).optional(),
    backends: z.array(z.enum(BACKENDS)).min(1).optional(),
    hint: z.string().optional(),
  })
  .refine((entry) => entry.path === undefined || namesATest(entry), "has a path but no test")
  .refine(
    (entry) => entry.path !== undefined || (!namesATest(entry) && (entry.tiers ?? entry.backends ?? entry.hint)),
    "has no path",
  );

export type Entry = z.infer<typeof entrySchema>;

/** `count: 0` also passes when the evidence is missing, so it proves something only beside a check that needs it. */
export const provesPresence = (check: Pick<Check, "count" | "raw">, absence: Pick<Check, "raw">) =>
  check.count !== 0 && (check.raw ?? "") === (absence.raw ?? "");
