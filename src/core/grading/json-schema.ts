import { isDeepStrictEqual } from "node:util";
import { format } from "@cfworker/json-schema";
import * as z from "zod";
import { isRecord } from "../../util/json.ts";
import { isNumeric, typeOf, wrongType } from "./compare.ts";
import { validate } from "./fits-schema.ts";
import { nearestDouble } from "./loss.ts";
import type { Seed } from "./operands.ts";
import type { Truth } from "./truth.ts";

type Shape = (value: unknown) => boolean;

export const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

const anything: Shape = () => true;
const text: Shape = (value) => typeof value === "string";
const number: Shape = isNumeric;
const schema: Shape = isSoundSchema;
const listOf = (item: Shape) => (value: unknown) => Array.isArray(value) && value.every(item);
const mapOf = (item: Shape) => (value: unknown) => isRecord(value) && Object.values(value).every(item);
const all = (shape: Shape, ...keywords: string[]) => Object.fromEntries(keywords.map((keyword) => [keyword, shape]));

/** The keywords that apply to one type, and say nothing of a value of another. */
export const KEYWORDS_BY_TYPE: Record<string, Record<string, Shape>> = {
  string: {
    ...all(number, "minLength", "maxLength"),
    pattern: text,
    format: (name) => Object.hasOwn(format, String(name)),
  },
  number: all(number, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
  array: {
    ...all(schema, "items", "contains", "unevaluatedItems"),
    ...all(number, "minItems", "maxItems", "minContains", "maxContains"),
    prefixItems: listOf(schema),
    uniqueItems: (value) => typeof value === "boolean",
  },
  object: {
    ...all(mapOf(schema), "properties", "patternProperties", "dependentSchemas"),
    ...all(schema, "additionalProperties", "unevaluatedProperties", "propertyNames"),
    ...all(number, "minProperties", "maxProperties"),
    required: listOf(text),
    dependentRequired: mapOf(listOf(text)),
  },
};

export const KEYWORDS = new Map<string, Shape>(
  [
    ...Object.values(KEYWORDS_BY_TYPE),
    all(schema, "not", "if", "then", "else"),
    all(listOf(schema), "allOf", "anyOf", "oneOf"),
    all(mapOf(schema), "$defs", "definitions"),
    all(text, "$schema", "$id", "$ref", "$comment", "title", "description"),
    all(anything, "const", "default", "examples"),
    all(listOf(anything), "enum"),
    all((names) => [names].flat().every((name) => TYPES.includes(name as string)), "type"),
  ].flatMap(Object.entries),
);

const ONE_SUBSCHEMA = /^(not|if|then|else|items|contains|propertyNames|(additional|unevaluated)\w+)$/;
const SUBSCHEMAS = /^((all|any|one)Of|prefixItems|(pattern)?[pP]roperties|dependentSchemas|\$defs|definitions)$/;

/** The schemas that a keyword holds, each with the keys that lead to it from the keyword. */
export function subschemasOf(keyword: string, inner: unknown): [keys: string[], schema: unknown][] {
  if (ONE_SUBSCHEMA.test(keyword)) return [[[], inner]];
  const several = SUBSCHEMAS.test(keyword) && inner instanceof Object ? Object.entries(inner) : [];
  return several.map(([key, one]) => [[key], one]);
}

const typesImpliedBy = (schema: object) =>
  Object.keys(KEYWORDS_BY_TYPE).filter((type) =>
    Object.keys(KEYWORDS_BY_TYPE[type] ?? {}).some((key) => key in schema),
  );

const ON_SAME_VALUE = /^(not|if|then|else|(all|any|one)Of|dependentSchemas)$/;

const statesType = (schema: unknown): boolean =>
  isRecord(schema) &&
  (["type", "const", "enum", "$ref"].some((key) => key in schema) ||
    [schema.allOf, schema.anyOf, schema.oneOf].flat().some(statesType));

/** A copy in which each part that states no type has the one that its keywords are for: `required` is for an object. */
function withImpliedTypes(given: unknown, isStatedAbove = false): unknown {
  if (!isRecord(given)) return given;
  const isStated = isStatedAbove || statesType(given);
  const entries = Object.entries(given).map(([keyword, inner]) => {
    const copy = (one: unknown) => withImpliedTypes(one, isStated && ON_SAME_VALUE.test(keyword));
    if (ONE_SUBSCHEMA.test(keyword)) return [keyword, copy(inner)];
    if (!SUBSCHEMAS.test(keyword)) return [keyword, inner];
    if (Array.isArray(inner)) return [keyword, inner.map(copy)];
    return [keyword, Object.fromEntries(Object.entries(inner as object).map(([key, one]) => [key, copy(one)]))];
  });
  const type = isStated ? [] : typesImpliedBy(given);
  return { ...Object.fromEntries(entries), ...(type.length > 0 && { type }) };
}

/** JSON Schema ignores a misspelt keyword, type or format, which would leave a check that cannot fail. */
function isSoundSchema(value: unknown): boolean {
  if (!isRecord(value)) return typeof value === "boolean";
  return Object.entries(value).every(([keyword, inner]) => KEYWORDS.get(keyword)?.(inner));
}

const UNSOUND = "empty, or has a JSON Schema keyword that is unknown or has the wrong kind of value";
const isUsable = (given: object) => Object.keys(given).length > 0 && isSoundSchema(given);
export const jsonSchemaSchema = z.record(z.string(), z.unknown()).refine(isUsable, UNSOUND);

/** By schema: the types that its top implies, and its copy with every implied type if that says more. */
const implied = new WeakMap<object, { types: string[]; typed: Record<string, unknown> | undefined }>();

function impliedBy(given: Record<string, unknown>) {
  const types = "type" in given ? [] : typesImpliedBy(given);
  const typed = withImpliedTypes(given) as Record<string, unknown>;
  const saysMore = !isDeepStrictEqual({ ...typed, type: 0 }, { ...given, type: 0 });
  return { types, typed: saysMore ? typed : undefined };
}

/** JSON Schema lets `required` pass on null. An answer that rests on such a pass says nothing. */
export function fitsSchema(value: unknown, given: Record<string, unknown>): Truth {
  const { types, typed } = implied.get(given) ?? impliedBy(given);
  implied.set(given, { types, typed });
  if (types.length && !types.includes(typeOf(nearestDouble(value) ?? value)))
    return wrongType(value, types.join(" or "));
  const fits = validate(value, given);
  if (!typed || typeof fits === "string" || validate(value, typed) === fits) return fits;
  return "a part of it is not of the type that the schema's keywords are for";
}

export const schemaSeeds = (given: unknown): Seed[] =>
  Object.entries(given instanceof Object ? given : {}).flatMap(([key, inner]) => {
    if (key === "const") return [{ whole: inner }];
    if (key === "enum" && Array.isArray(inner)) return inner.map((whole) => ({ whole }));
    return isNumeric(inner) ? [{ bound: inner }] : schemaSeeds(inner);
  });
