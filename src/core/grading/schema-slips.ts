import { format } from "@cfworker/json-schema";
import { isRecord } from "../../util/json.ts";
import type { Slip } from "../formats/handwritten.ts";
import { suggestion } from "../formats/validate.ts";
import { patternSchema } from "../formats/values.ts";
import { KEYWORDS, subschemasOf, TYPES } from "./json-schema.ts";

const ANNOTATION = /^(\$(schema|id|comment|defs)|definitions|title|description|default|examples|then|else)$/;

/** Whether any value could fail the schema. */
function assertsSomething(schema: unknown): boolean {
  if (!isRecord(schema)) return schema === false;
  return Object.entries(schema).some(([keyword, inner]) => {
    const parts = subschemasOf(keyword, inner).map(([, one]) => assertsSomething(one));
    if (ANNOTATION.test(keyword)) return false;
    if (keyword === "if") return assertsSomething(schema.then) || assertsSomething(schema.else);
    if (keyword === "anyOf") return !parts.includes(false);
    if (keyword === "not" || keyword === "contains" || (keyword === "oneOf" && parts.length > 1)) return true;
    if (keyword === "type") return !TYPES.every((type) => type === "integer" || [inner].flat().includes(type));
    if (keyword === "const" || keyword === "enum") return true;
    // What is left of lists and mappings says nothing when it is empty, as `required: []` does.
    return parts.length ? parts.includes(true) : !(inner instanceof Object) || Object.keys(inner).length > 0;
  });
}

function slipInPattern(pattern: unknown): Slip | undefined {
  if (typeof pattern !== "string" || !pattern) return undefined;
  if (/^\(\?[ims]+\)/.test(pattern))
    return ["a schema's pattern takes no flags", "Use `matches`, or a class such as [Ee]."];
  const [issue] = patternSchema.safeParse(pattern).error?.issues ?? [];
  return issue && [`a pattern of the schema is ${issue.message}`, "Correct it."];
}

function slipInKeyword(keyword: string, inner: unknown): Slip | undefined {
  const unknown = (what: string, word: unknown, choices: string[]): Slip | undefined =>
    choices.includes(word as string)
      ? undefined
      : [`a JSON Schema ${what} is unknown`, `${suggestion(String(word), choices)}ft knows those of draft 2020-12.`];
  const first = <T>(items: T[], find: (item: T) => Slip | undefined) => items.map(find).find(Boolean);
  if (keyword === "type" && [inner].flat().includes(null)) return ["the type null needs quotes", 'Write "null".'];
  if (keyword === "type") return first([inner].flat(), (name) => unknown("type", name, TYPES));
  if (keyword === "format") return unknown("format", inner, Object.keys(format));
  if (keyword === "pattern") return slipInPattern(inner);
  const inKeys =
    keyword === "patternProperties" && isRecord(inner) ? first(Object.keys(inner), slipInPattern) : undefined;
  return inKeys ?? unknown("keyword", keyword, [...KEYWORDS.keys()]);
}

type Found = { path: string[]; slip: Slip };

function findInKeywords(schema: unknown, path: string[]): Found | undefined {
  for (const [keyword, inner] of isRecord(schema) ? Object.entries(schema) : []) {
    const slip = slipInKeyword(keyword, inner);
    if (slip) return { path: [...path, keyword], slip };
    for (const [keys, one] of subschemasOf(keyword, inner)) {
      const found = findInKeywords(one, [...path, keyword, ...keys]);
      if (found) return found;
    }
  }
  return undefined;
}

const EMPTY: Slip = [
  "this schema asserts nothing, so every value fits it",
  "Add a keyword such as `type` or `required`.",
];

/** What keeps a `schema` operand from testing what it seems to, and the keys that lead there. */
export const findSchemaSlip = (schema: Record<string, unknown>): Found | undefined =>
  findInKeywords(schema, []) ?? (assertsSomething(schema) ? undefined : { path: [], slip: EMPTY });
