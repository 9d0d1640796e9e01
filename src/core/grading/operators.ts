import * as z from "zod";
import { plural, shorten } from "../../util/text.ts";
import { compilePattern, patternSchema } from "../formats/values.ts";
import {
  compareNumbers,
  contains,
  equals,
  isNumeric,
  namesLoss,
  onString,
  sameAsWritten,
  sameMembers,
  wrongType,
} from "./compare.ts";
import { cachedMatchers, isSurelyQuick, startsWithText } from "./compare-text.ts";
import { describeNode, showValue } from "./describe.ts";
import { fitsSchema, jsonSchemaSchema, schemaSeeds } from "./json-schema.ts";
import { besideLimit, GAP, holdsGap, isLost, nearestDouble } from "./loss.ts";
import { anyValue, referenceSchema, type Seed } from "./operands.ts";
import { negate, type Truth } from "./truth.ts";
import type { Node } from "./walk.ts";

/** A row of the table. `Subject` is one value, or all the nodes that a path selects. */
interface Operator<Subject, Operand> {
  operand: z.ZodType<Operand>;
  /** A `{ from }` has been replaced by its value, which may be of any type. */
  test(subject: Subject, operand: Operand): Truth;
  phrase(operand: Operand): string;
  /**
   * With "to fail", a find in cut or redacted evidence counts, but a miss does not: the cut may have hidden it.
   * "never" is for a test that weighs each gap itself.
   */
  needsWhole(operand: Operand): "always" | "to fail" | "never";
  /** Whether the test needs a deadline, on texts of this length in all. */
  mayRunLong(operand: Operand, length: number): boolean;
  /** For `lint`: the operand is an answer, which a spec must not give away. */
  statesWanted: boolean;
  /** For `lint --prove`: the values most likely to make the test fail. */
  seeds(operand: Operand): Seed[];
}

interface SelectionOperator<Operand> extends Operator<Node[], Operand> {
  /** `test` names the node that fails. */
  testsEach: boolean;
  /** What may be missing: nothing, the members of a list that is there, or the path's last key too. */
  mayLack(operand: Operand): "nothing" | "members" | "the last key";
}

// The operand's type comes from its schema alone.
const onValue = <T>(row: { operand: z.ZodType<T> } & Operator<unknown, NoInfer<T>>): Operator<unknown, T> => row;
const onSelection = <T>(row: { operand: z.ZodType<T> } & SelectionOperator<NoInfer<T>>): SelectionOperator<T> => row;

/** What most rows share: the operand is the wanted value, and is shown after some words. */
const wants = (words: string) => ({
  phrase: (operand: unknown) => `${words} ${showValue(operand)}`,
  mayRunLong: () => false,
  statesWanted: true,
});

const bound = (words: string, holds: (order: number) => boolean) =>
  onValue({
    ...wants(words),
    operand: z.union([z.number(), z.bigint(), referenceSchema]),
    test(value, limit) {
      if (!isNumeric(limit)) return "the bound is not a number";
      return isNumeric(value) ? compareNumbers(value, limit, holds) : wrongType(value, "number");
    },
    needsWhole: () => "never",
    seeds: (limit) => (isNumeric(limit) ? [{ bound: limit }] : []),
  });

const matcher = cachedMatchers(compilePattern);

const valueTest: z.ZodType<ValueTest> = z.lazy(() =>
  z.strictObject(shapeOf(VALUE_OPERATORS)).refine((test) => Object.keys(test).length > 0, "names no test"),
);

// Declared apart, since its type and the table's each depend on the other.
const not: Operator<unknown, ValueTest> = {
  operand: valueTest,
  test: (value, inner) => negate(testValue(inner, value)),
  phrase: (inner) => `not (${describeTests(inner)})`,
  needsWhole: () => "never",
  mayRunLong,
  statesWanted: false,
  seeds: seedsOf,
};

export const VALUE_OPERATORS = {
  equals: onValue({
    ...wants("equals"),
    operand: anyValue,
    test: equals,
    needsWhole: () => "to fail",
    seeds: (whole) => [{ whole }],
  }),
  contains: onValue({
    ...wants("contains"),
    operand: anyValue.refine((part) => part !== "", "every string contains the empty one"),
    test: contains,
    needsWhole: () => "to fail",
    seeds: (part) => [{ part }],
  }),
  startsWith: onValue({
    ...wants("starts with"),
    operand: z.union([z.string().min(1), referenceSchema]),
    test: (value, prefix) =>
      typeof prefix === "string"
        ? onString(value, (text) => startsWithText(text, prefix))
        : "the prefix is not a string",
    needsWhole: () => "to fail",
    seeds: (part) => [{ part, first: true }],
  }),
  matches: onValue({
    operand: patternSchema,
    test: (value, pattern) => onString(value, matcher(pattern)),
    phrase: (pattern) => `matches /${shorten(pattern, 160)}/`,
    needsWhole: () => "to fail",
    mayRunLong: (pattern, length) => !isSurelyQuick(pattern, length),
    statesWanted: false,
    seeds: (pattern) => [{ pattern }],
  }),
  gte: bound("is at least", (order) => order >= 0),
  lte: bound("is at most", (order) => order <= 0),
  schema: onValue({
    operand: jsonSchemaSchema,
    test: fitsSchema,
    phrase: (schema) => `fits the schema ${showValue(schema)}`,
    needsWhole: () => "never",
    mayRunLong: () => true,
    statesWanted: false,
    seeds: schemaSeeds,
  }),
  not,
};

const each = (words: string, wanted: boolean): SelectionOperator<ValueTest> => ({
  operand: valueTest,
  test: (nodes, inner) => testEach(nodes, inner, wanted),
  phrase: (inner) => `${words} ${describeTests(inner)}`,
  testsEach: true,
  mayLack: () => "nothing",
  needsWhole: () => "always",
  mayRunLong,
  statesWanted: wanted,
  seeds: seedsOf,
});

const valuesOf = (nodes: Node[]) => nodes.map(({ value }) => value);
const exactly = (words: string, same: (values: unknown[], wanted: unknown[]) => boolean) =>
  onSelection({
    ...wants(words),
    operand: z.array(anyValue).min(1, "write `count: 0` to expect nothing"),
    test: (nodes, wanted) => same(valuesOf(nodes), wanted),
    mayLack: () => "nothing",
    testsEach: false,
    needsWhole: () => "always",
    seeds: () => [],
  });

export const SELECTION_OPERATORS = {
  every: each("every value", true),
  some: onSelection<ValueTest>({
    ...each("some value", true),
    test: (nodes, inner) => nodes.some(({ value }) => testValue(inner, value) === true),
    testsEach: false,
    needsWhole: () => "to fail",
  }),
  none: each("no value", false),
  absentOr: onSelection({
    ...wants("is absent or equals"),
    operand: anyValue,
    test: (nodes, operand): Truth => testEach(nodes, { equals: operand }, true),
    testsEach: true,
    mayLack: () => "the last key",
    needsWhole: () => "always",
    seeds: (whole) => [{ whole }],
  }),
  count: onSelection({
    operand: z.union([z.int().min(0), valueTest]),
    test: ({ length }, count) => (typeof count === "number" ? length === count : testValue(count, length) === true),
    phrase: (count) =>
      typeof count === "number" ? `exactly ${plural(count, "value")}` : `the count ${describeTests(count)}`,
    testsEach: false,
    mayLack: (count) => (count === 0 ? "the last key" : "members"),
    needsWhole: (count) => (Object.keys(count).join() === "gte" ? "to fail" : "always"),
    mayRunLong: (count) => typeof count !== "number" && mayRunLong(count, 0),
    statesWanted: true,
    seeds: (count) => (typeof count === "number" ? [] : seedsOf(count)),
  }),
  set: exactly("in any order, exactly", sameMembers),
  sequence: exactly(
    "in this order, exactly",
    (values, wanted) =>
      values.length === wanted.length && values.every((value, index) => sameAsWritten(value, wanted[index]) === true),
  ),
};

export const OPERATORS = { ...VALUE_OPERATORS, ...SELECTION_OPERATORS };

type Table = Record<string, { operand: z.ZodType }>;
type Operands<Rows extends Table> = { [Key in keyof Rows]?: z.infer<Rows[Key]["operand"]> };

/** Operators with their operands. All of them must hold. */
export type Tests = Operands<typeof OPERATORS>;
export interface ValueTest extends Operands<typeof VALUE_OPERATORS> {}

export function shapeOf<Rows extends Table>(table: Rows) {
  const shape = Object.fromEntries(Object.entries(table).map(([key, { operand }]) => [key, operand.optional()]));
  return shape as { [Key in keyof Rows]: z.ZodOptional<Rows[Key]["operand"]> };
}

/** The table's rows that `tests` names, each with its operand. */
export function rowsIn<Rows extends Table>(table: Rows, tests: object) {
  const keys = Object.keys(tests).filter((key) => Object.hasOwn(table, key));
  return keys.map((key) => ({ key, row: table[key] as Rows[keyof Rows], operand: tests[key as keyof object] }));
}

/** A check's tests in words: `every value equals true`. */
export function describeTests(tests: object): string {
  const phrases = rowsIn(OPERATORS, tests).map(({ row, operand }) => row.phrase(operand));
  return phrases.join(" and ");
}

export function mayRunLong(tests: object, length: number): boolean {
  return rowsIn(OPERATORS, tests).some(({ row, operand }) => row.mayRunLong(operand, length));
}

export function seedsOf(tests: object): Seed[] {
  return rowsIn(OPERATORS, tests).flatMap(({ row, operand }) => row.seeds(operand));
}

export function testValue(test: ValueTest, given: unknown): Truth {
  let holds = true;
  for (const key in test) {
    const operand = test[key as keyof ValueTest];
    if (!Object.hasOwn(VALUE_OPERATORS, key)) throw new Error(`\`${key}\` is not a test of a value`);
    const row: Operator<unknown, unknown> = VALUE_OPERATORS[key as keyof ValueTest];
    const value = key === "gte" || key === "lte" ? besideLimit(given, operand) : given;
    const need = row.needsWhole(operand);
    // A schema weighs a long decimal keyword by keyword.
    const isUnknown = isLost(value) && !(key === "schema" && nearestDouble(value) !== undefined);
    if (isUnknown ? !namesLoss(operand) : need === "always" && holdsGap(value)) return GAP;
    const truth = row.test(value, operand);
    if (typeof truth === "string") return truth;
    if (!truth && need === "to fail" && holdsGap(value)) return GAP;
    holds &&= truth;
  }
  return holds;
}

/** True, or in words the first node on which the test does not give `wanted`. */
export function testEach(nodes: Node[], test: ValueTest, wanted: boolean): true | string {
  for (const node of nodes) {
    const truth = testValue(test, node.value);
    if (truth !== wanted) return describeNode(node) + (typeof truth === "string" ? ` (${truth})` : "");
  }
  return true;
}
