import { format } from "@cfworker/json-schema";
import { isRecord } from "../../util/json.ts";

type Shape = (value: unknown) => boolean;

const TYPES = ["string", "number", "integer", "boolean", "null", "array", "object"];

const anything: Shape = () => true;
const text: Shape = (value) => typeof value === "string";
const number: Shape = (value) => typeof value === "number";
const schema: Shape = (value) => isSoundSchema(value);
const listOf =
  (item: Shape): Shape =>
  (value) =>
    Array.isArray(value) && value.every(item);
const mapOf =
  (item: Shape): Shape =>
  (value) =>
    isRecord(value) && Object.values(value).every(item);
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

const KEYWORDS = new Map<string, Shape>(
  [
    ...Object.values(KEYWORDS_BY_TYPE),
    all(schema, "not", "if", "then", "else"),
    all(listOf(schema), "allOf", "anyOf", "oneOf"),
    all(mapOf(schema), "$defs", "definitions"),
    all(text, "$schema", "$id", "$ref", "$comment", "title", "description"),
    all(anything, "const", "default", "examples"),
    {
      enum: listOf(anything),
      type: (value: unknown) => [value].flat().every((name) => TYPES.includes(name as string)),
    },
  ].flatMap(Object.entries),
);

/** JSON Schema ignores a misspelt keyword, type or format, which would leave a check that cannot fail. */
export function isSoundSchema(value: unknown): boolean {
  if (!isRecord(value)) return typeof value === "boolean";
  return Object.entries(value).every(([keyword, inner]) => KEYWORDS.get(keyword)?.(inner));
}
