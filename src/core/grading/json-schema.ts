import { format, Validator } from "@cfworker/json-schema";
import * as z from "zod";
import { isRecord } from "../../util/json.ts";
import { type Truth, typeOf, wrongType } from "./compare.ts";
import type { Seed } from "./operands.ts";

type Shape = (value: unknown) => boolean;

const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

const anything: Shape = () => true;
const text: Shape = (value) => typeof value === "string";
const number: Shape = (value) => typeof value === "number";
const schema: Shape = isSoundSchema;
const listOf = (item: Shape) => (value: unknown) => Array.isArray(value) && value.every(item);
const mapOf = (item: Shape) => (value: unknown) => isRecord(value) && Object.values(value).every(item);
const all = (shape: Shape, ...keywords: string[]) => Object.fromEntries(keywords.map((keyword) => [keyword, shape]));

/** The keywords that apply to one type, and say nothing of a value of another. */
const KEYWORDS_BY_TYPE: Record<string, Record<string, Shape>> = {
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

const KEYWORDS = new Map<string, Shape>(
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

/** JSON Schema ignores a misspelt keyword, type or format, which would leave a check that cannot fail. */
function isSoundSchema(value: unknown): boolean {
  if (!isRecord(value)) return typeof value === "boolean";
  return Object.entries(value).every(([keyword, inner]) => KEYWORDS.get(keyword)?.(inner));
}

const UNSOUND = "empty, or has a JSON Schema keyword that is unknown or has the wrong kind of value";
const isUsable = (given: object) => Object.keys(given).length > 0 && isSoundSchema(given);
export const jsonSchemaSchema = z.record(z.string(), z.unknown()).refine(isUsable, UNSOUND);

export function fitsSchema(value: unknown, given: Record<string, unknown>): Truth {
  const uses = (type: string) => Object.keys(KEYWORDS_BY_TYPE[type] ?? {}).some((key) => key in given);
  const implied = "type" in given ? [] : Object.keys(KEYWORDS_BY_TYPE).filter(uses);
  if (implied.length && !implied.includes(typeOf(value))) return wrongType(value, implied.join(" or "));
  return new Validator(structuredClone(given), "2020-12").validate(value).valid;
}

/** These keywords can hold on a cut value and fail on the whole one. */
export const schemaNeedsWhole = (given: object) =>
  /"(not|max\w+|minLength|pattern|oneOf|if|items|uniqueItems)":/.test(JSON.stringify(given));

export const schemaSeeds = (given: unknown): Seed[] =>
  Object.entries(given instanceof Object ? given : {}).flatMap(([key, inner]) => {
    if (key === "const") return [{ whole: inner }];
    if (key === "enum" && Array.isArray(inner)) return inner.map((whole) => ({ whole }));
    return typeof inner === "number" ? [{ bound: inner }] : schemaSeeds(inner);
  });
