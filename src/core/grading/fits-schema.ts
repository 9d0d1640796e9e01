// JSON Schema 2020-12 with a third answer, "the evidence does not tell", and with integers of any size. No validator
// has either, so the keywords are applied here. References and formats are still the library's.
import { dereference, format, type Schema as LibrarySchema } from "@cfworker/json-schema";
import { isRecord, stringifyJson } from "../../util/json.ts";
import { hasGap } from "../formats/markers.ts";
import { allDiffer, compareNumbers, isMultiple, isNumeric, type Numeric, sameAsWritten, typeOf } from "./compare.ts";
import { cachedMatchers, textLength } from "./compare-text.ts";
import { besideLimit, GAP, isCutList, isLost, knownItems, knownLength, nearestDouble, whyKeysHidden } from "./loss.ts";
import { all, any, both, either, negate, type Truth } from "./truth.ts";

type Fields = Record<string, unknown>;
type Schema = boolean | Fields;
type Test<Value = unknown> = (value: Value) => Truth;

interface Compiler {
  testFor(schema: unknown): Test;
  targetOf(schema: Fields): Schema;
}

/** The operand is `never` because each keyword has its own kind, which json-schema.ts has checked. */
type Keyword<Value = unknown> = (operand: never, compiler: Compiler, schema: Fields) => Test<Value>;

const matcher = cachedMatchers((pattern) => new RegExp(pattern, "u"));

/** Whether a count that is known only to lie between `least` and `most` is within the bounds. */
function isWithin(least: number, most: number, min: Numeric, max: Numeric, why: string): Truth {
  if (most < min || least > max) return false;
  return (least >= min && most <= max) || why;
}

/** Whether the number of items that pass is within the bounds. With `open`, there may be more items. */
function passing<T>(items: readonly T[], test: Test<T>, min: Numeric, max: Numeric, open = false): Truth {
  let [sure, unsure, why] = [0, open ? Infinity : 0, GAP];
  for (const item of items) {
    const truth = test(item);
    if (truth === true) sure++;
    else if (truth) [unsure, why] = [unsure + 1, truth];
  }
  return isWithin(sure, sure + unsure, min, max, why);
}

const sizeBounds = <Value>(name: string, size: (value: Value) => [least: number, open: string | false | undefined]) => {
  const within = (value: Value, min: Numeric, max: Numeric) => {
    const [least, open] = size(value);
    return isWithin(least, open ? Infinity : least, min, max, open || GAP);
  };
  return {
    [`min${name}`]: (min: Numeric) => (value: Value) => within(value, min, Infinity),
    [`max${name}`]: (max: Numeric) => (value: Value) => within(value, 0, max),
  };
};

const hasType = (value: unknown, type: string) =>
  type === "integer" ? typeof value === "bigint" || Number.isInteger(value) : typeOf(value) === type;

const OF_ANY_TYPE: Record<string, Keyword> = {
  type(given: string | string[]) {
    const types = [given].flat();
    return (value) => types.some((type) => hasType(value, type));
  },
  const: (wanted: unknown) => (value) => sameAsWritten(value, wanted),
  enum: (choices: unknown[]) => (value) => any(choices, (wanted) => sameAsWritten(value, wanted)),
  not:
    (inner: Schema, { testFor }) =>
    (value) =>
      negate(testFor(inner)(value)),
  allOf:
    (list: Schema[], { testFor }) =>
    (value) =>
      all(list, (inner) => testFor(inner)(value)),
  anyOf:
    (list: Schema[], { testFor }) =>
    (value) =>
      any(list, (inner) => testFor(inner)(value)),
  oneOf:
    (list: Schema[], { testFor }) =>
    (value) =>
      passing(list, (inner) => testFor(inner)(value), 1, 1),
  if:
    (condition: Schema, { testFor }, schema) =>
    (value) => {
      const holds = testFor(condition)(value);
      return typeof holds === "string" ? holds : testFor((holds ? schema.then : schema.else) ?? true)(value);
    },
  $ref:
    (_: string, { testFor, targetOf }, schema) =>
    (value) =>
      testFor(targetOf(schema))(value),
};

const bound = (holds: (order: number) => boolean) => (limit: Numeric) => (value: Numeric) =>
  compareNumbers(value, limit, holds);

const OF_NUMBERS: Record<string, Keyword<Numeric>> = {
  minimum: bound((order) => order >= 0),
  maximum: bound((order) => order <= 0),
  exclusiveMinimum: bound((order) => order > 0),
  exclusiveMaximum: bound((order) => order < 0),
  multipleOf: (divisor: Numeric) => (value) => isMultiple(value, divisor),
};

/** A decimal with too many digits for a double is still a number, and is on one side of most bounds. */
function standIn(value: unknown, keyword: string, operand: unknown): unknown {
  if (typeof value !== "string") return value;
  if (keyword === "type") return ([operand].flat().includes("number") ? nearestDouble(value) : undefined) ?? value;
  return /(min|max)imum$/i.test(keyword) ? besideLimit(value, operand) : value;
}

const OF_STRINGS: Record<string, Keyword<string>> = {
  ...sizeBounds("Length", (text: string) => [textLength(text), hasGap(text) && GAP]),
  pattern: matcher,
  format: (name: string) => (text) => (hasGap(text) ? GAP : (format[name]?.(text) ?? `the format ${name} is unknown`)),
};

/** Tests the items from `start` up to `end`. */
const eachItem = (list: unknown[], start: number, end: number, test: (item: unknown, index: number) => Truth) =>
  both(
    all(knownItems(list), (item, index) => index < start || index >= end || test(item, index)),
    !isCutList(list) || end <= knownLength(list) || GAP,
  );

const prefixLength = (schema: Fields) => (schema.prefixItems as Schema[] | undefined)?.length ?? 0;

const OF_ARRAYS: Record<string, Keyword<unknown[]>> = {
  ...sizeBounds("Items", (list: unknown[]) => [knownLength(list), isCutList(list) && GAP]),
  prefixItems:
    (inner: Schema[], { testFor }) =>
    (list) =>
      eachItem(list, 0, inner.length, (item, index) => testFor(inner[index])(item)),
  items:
    (inner: Schema, { testFor }, schema) =>
    (list) =>
      eachItem(list, prefixLength(schema), Infinity, testFor(inner)),
  contains:
    (inner: Schema, { testFor }, { minContains = 1, maxContains = Infinity }) =>
    (list) =>
      passing(knownItems(list), testFor(inner), minContains as Numeric, maxContains as Numeric, isCutList(list)),
  uniqueItems: (wanted: boolean) => (list) => !wanted || allDiffer(list),
  unevaluatedItems: unevaluated,
};

const has = (object: Fields, key: string): Truth => Object.hasOwn(object, key) || (whyKeysHidden(object, key) ?? false);

/** Tests what a key leads to, if the object has the key. */
const eachPresent = <Inner>(
  byKey: Record<string, Inner>,
  test: (inner: Inner, object: Fields, key: string) => Truth,
) => {
  const keys = Object.keys(byKey);
  return (object: Fields) =>
    all(keys, (key) => {
      const present = has(object, key);
      return present === true ? test(byKey[key] as Inner, object, key) : negate(present);
    });
};

const readableKeys = (object: Fields) => Object.keys(object).filter((key) => !hasGap(key));
const eachKey = (object: Fields, test: Test<string>) =>
  both(all(readableKeys(object), test), whyKeysHidden(object) ?? true);

const isDeclared = (key: string, { properties = {}, patternProperties = {} }: Fields) =>
  Object.hasOwn(properties as Fields, key) || any(Object.keys(patternProperties as Fields), (one) => matcher(one)(key));

/** "If the first holds, so does the second", where it may be unknown whether the first does. */
const implies = (condition: Truth, test: () => Truth) => condition === false || either(negate(condition), test());

const OF_OBJECTS: Record<string, Keyword<Fields>> = {
  ...sizeBounds("Properties", (object: Fields) => [readableKeys(object).length, whyKeysHidden(object)]),
  required: (keys: string[]) => (object) => all(keys, (key) => has(object, key)),
  properties: (byKey: Record<string, Schema>, { testFor }) =>
    eachPresent(byKey, (inner, object, key) => testFor(inner)(object[key])),
  dependentRequired: (byKey: Record<string, string[]>) =>
    eachPresent(byKey, (keys, object) => all(keys, (key) => has(object, key))),
  dependentSchemas: (byKey: Record<string, Schema>, { testFor }) =>
    eachPresent(byKey, (inner, object) => testFor(inner)(object)),
  propertyNames:
    (inner: Schema, { testFor }) =>
    (object) =>
      eachKey(object, testFor(inner)),
  patternProperties:
    (byPattern: Record<string, Schema>, { testFor }) =>
    (object) =>
      all(Object.entries(byPattern), ([pattern, inner]) =>
        eachKey(object, (key) => implies(matcher(pattern)(key), () => testFor(inner)(object[key]))),
      ),
  additionalProperties:
    (inner: Schema, { testFor }, schema) =>
    (object) =>
      eachKey(object, (key) => implies(negate(isDeclared(key, schema)), () => testFor(inner)(object[key]))),
  unevaluatedProperties: unevaluated,
};

/** Whether a keyword of the schema, or of a subschema that holds on the same value, has looked at this member. */
function isEvaluated(schema: Schema, value: Fields | unknown[], key: string | number, compiler: Compiler): Truth {
  if (typeof schema === "boolean") return false;
  const holds = (inner: unknown, subject: unknown = value) => compiler.testFor(inner)(subject);
  const rest = Array.isArray(value) ? "unevaluatedItems" : "unevaluatedProperties";
  const within = (inner: unknown, applies: Truth = true) =>
    inner !== undefined &&
    both(
      both(applies, holds(inner)),
      (isRecord(inner) && rest in inner) || isEvaluated(inner as Schema, value, key, compiler),
    );
  const own = Array.isArray(value)
    ? "items" in schema ||
      Number(key) < prefixLength(schema) ||
      ("contains" in schema && holds(schema.contains, value[Number(key)]))
    : "additionalProperties" in schema || isDeclared(String(key), schema);
  const dependents = isRecord(value) ? Object.entries((schema.dependentSchemas ?? {}) as Fields) : [];
  const truths = [
    own,
    ...[schema.allOf, schema.anyOf, schema.oneOf, schema.if].flat().map((inner) => within(inner)),
    ...dependents.map(([name, inner]) => within(inner, has(value as Fields, name))),
    "if" in schema && either(within(schema.then, holds(schema.if)), within(schema.else, negate(holds(schema.if)))),
    "$ref" in schema && within(compiler.targetOf(schema)),
  ];
  return truths.reduce(either);
}

function unevaluated(inner: Schema, compiler: Compiler, schema: Fields): Test<Fields | unknown[]> {
  return (value) => {
    const test = (member: unknown, key: string | number) =>
      implies(negate(isEvaluated(schema, value, key, compiler)), () => compiler.testFor(inner)(member));
    return Array.isArray(value) ? eachItem(value, 0, Infinity, test) : eachKey(value, (key) => test(value[key], key));
  };
}

const GROUPS = [
  [OF_ANY_TYPE, () => true],
  [OF_NUMBERS, isNumeric],
  [OF_STRINGS, (value: unknown) => typeof value === "string"],
  [OF_ARRAYS, Array.isArray],
  [OF_OBJECTS, isRecord],
] as [Record<string, Keyword>, (value: unknown) => boolean][];

function compile(schema: Schema, compiler: Compiler): Test {
  if (typeof schema === "boolean") return () => schema;
  const tests = GROUPS.flatMap(([keywords, applies]) =>
    Object.keys(schema).flatMap((name): Test[] => {
      const test = Object.hasOwn(keywords, name) && keywords[name]?.(schema[name] as never, compiler, schema);
      if (!test) return [];
      return [
        (given) => {
          const value = standIn(given, name, schema[name]);
          return isLost(value) ? GAP : !applies(value) || test(value);
        },
      ];
    }),
  );
  return (value) => all(tests, (test) => test(value));
}

function compileRoot(given: Fields): Test {
  // The library writes each reference's address into the schema.
  const root = structuredClone(given);
  const byAddress = stringifyJson(root).includes('"$ref"') ? dereference(root as LibrarySchema) : {};
  const tests = new Map<unknown, Test>();
  const compiler: Compiler = {
    testFor(schema) {
      if (!tests.has(schema)) tests.set(schema, compile(schema as Schema, compiler));
      return tests.get(schema) as Test;
    },
    targetOf(schema) {
      const target = byAddress[String(schema.__absolute_ref__)];
      if (target === undefined) throw new Error(`the schema's $ref ${stringifyJson(schema.$ref)} leads nowhere`);
      return target as Schema;
    },
  };
  return compiler.testFor(root);
}

const compiled = new WeakMap<Fields, Test>();

export function validate(value: unknown, schema: Fields): Truth {
  const test = compiled.get(schema) ?? compileRoot(schema);
  compiled.set(schema, test);
  return test(value);
}
