import { isRecord } from "./json.ts";

/** The keywords that apply to one type, and say nothing of a value of another. */
export const KEYWORDS_BY_TYPE: Record<string, string[]> = {
  string: ["minLength", "maxLength", "pattern", "format"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  array: [
    ...["items", "prefixItems", "unevaluatedItems", "minItems", "maxItems", "uniqueItems"],
    ...["contains", "minContains", "maxContains"],
  ],
  object: [
    ...["properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"],
    ...["required", "dependentRequired", "dependentSchemas", "minProperties", "maxProperties"],
  ],
};

const KEYWORDS = new Set([
  ...Object.values(KEYWORDS_BY_TYPE).flat(),
  ...["type", "enum", "const", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
  ...["$schema", "$id", "$ref", "$defs", "$comment", "definitions", "title", "description", "default", "examples"],
]);
const HOLDS_SCHEMAS =
  /^(properties|patternProperties|dependentSchemas|\$defs|definitions|prefixItems|(all|any|one)Of)$/;
const HOLDS_A_SCHEMA = /^(items|contains|not|if|then|else|propertyNames|additionalProperties|unevaluated.*)$/;

/** JSON Schema ignores a misspelt keyword, which would leave a check that cannot fail. */
export function usesKnownKeywords(schema: unknown): boolean {
  if (!isRecord(schema)) return typeof schema === "boolean";
  return Object.entries(schema).every(([keyword, value]) => {
    if (HOLDS_SCHEMAS.test(keyword)) return value instanceof Object && Object.values(value).every(usesKnownKeywords);
    return HOLDS_A_SCHEMA.test(keyword) ? usesKnownKeywords(value) : KEYWORDS.has(keyword);
  });
}
