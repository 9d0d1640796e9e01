// Which changes to an MCP server's offer would break a client that was written for the old one.
import { isRecord, valueAt } from "../../util/json.ts";
import { same } from "./compare.ts";
import type { Difference } from "./differences.ts";
import type { Location } from "./walk.ts";

const WORDS_ONLY = /^(title|description|default|examples|deprecated|\$comment|\$schema|x-(?!mcp-header).*)$/;
const BY_NAME = /^(properties|patternProperties|\$defs|definitions)$/;
const INNER = /^(items|prefixItems|additionalProperties|(all|any|one)Of)$/;

const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const lacksAny = (list: unknown[], wanted: unknown[]) =>
  wanted.some((one) => !list.some((own) => same(own, one) === true));

/** Whether a keyword, in going from one value to the other, rules out something that it allowed. */
function narrows(keyword: string, from: unknown, to: unknown): boolean {
  if (to === undefined) return false;
  if (keyword === "required") return lacksAny(listOf(from), listOf(to));
  if (keyword === "additionalProperties" && to === true) return false;
  if (from === undefined) return true;
  if (keyword === "type") return lacksAny([...listOf(to), listOf(to).includes("number") && "integer"], listOf(from));
  if (/^(enum|anyOf|oneOf)$/.test(keyword)) return lacksAny(listOf(to), listOf(from));
  if (/^(min|exclusiveMin)/.test(keyword)) return Number(to) > Number(from);
  if (/^(max|exclusiveMax)/.test(keyword)) return Number(to) < Number(from);
  return true;
}

/** A client breaks when an input is narrowed or an output is widened, and when a property of either goes. */
function breaksSchema(location: Location, before: unknown, after: unknown, isInput: boolean): boolean {
  const [key, name] = location;
  if (key === undefined) return isInput ? after !== undefined : before !== undefined;
  const keyword = String(key);
  const [from, to] = [valueAt(before, [key]), valueAt(after, [key])];
  if (WORDS_ONLY.test(keyword)) return false;
  if (BY_NAME.test(keyword) && location.length <= 2) {
    const [old, fresh] = [valueAt(before, location), valueAt(after, location)];
    return old !== undefined && (fresh !== undefined || keyword === "properties");
  }
  const depth = BY_NAME.test(keyword) || typeof name === "number" ? 2 : 1;
  if ((BY_NAME.test(keyword) || INNER.test(keyword)) && location.length > depth) {
    const inner = location.slice(0, depth);
    return breaksSchema(location.slice(depth), valueAt(before, inner), valueAt(after, inner), isInput);
  }
  return isInput ? narrows(keyword, from, to) : narrows(keyword, to, from);
}

type Schema = Record<string, unknown>;

/** Past this, as in a schema that refers to itself, nothing is shown. */
const DEEPEST = 12;

/** The plain schemas of which a value must fit one, however that is spelt: `$ref`, `anyOf`, a list of types, `const`. */
function alternativesOf(given: unknown, root: unknown, depth: number): Schema[] {
  const { $ref, anyOf, oneOf, const: only, ...rest } = isRecord(given) ? given : ({} as Schema);
  const own = { ...rest, ...(only !== undefined && { enum: [only] }) };
  const target =
    typeof $ref === "string" ? (valueAt(root, $ref.split("/").slice(1)) ?? { unknownRef: $ref }) : undefined;
  const inner = target ?? anyOf ?? oneOf;
  if (inner && depth < DEEPEST)
    return listOf(inner).flatMap((one) => alternativesOf({ ...own, ...(one as Schema) }, root, depth + 1));
  return Array.isArray(rest.type) ? rest.type.map((type) => ({ ...own, type })) : [own];
}

/** Whether a client is surely served as before, though the schema is spelt in another way. */
function servesAsBefore(parts: [unknown, unknown], roots: [unknown, unknown], isInput: boolean, depth = 0): boolean {
  const [olds = [], news = []] = parts.map((part, at) => alternativesOf(part, roots[at], depth));
  const isKept = (old: Schema, fresh: Schema) =>
    Object.keys({ ...old, ...fresh }).every((key) => {
      const [from, to] = [old[key], fresh[key]];
      if (WORDS_ONLY.test(key) || /^(\$defs|definitions)$/.test(key)) return true;
      if (key === "items") return servesAsBefore([from, to], roots, isInput, depth + 1);
      if (key !== "properties")
        return same(from, to) === true || !(isInput ? narrows(key, from, to) : narrows(key, to, from));
      return Object.entries(from ?? {}).every(
        ([name, one]) =>
          valueAt(to, [name]) !== undefined && servesAsBefore([one, valueAt(to, [name])], roots, isInput, depth + 1),
      );
    });
  if (depth >= DEEPEST) return false;
  return isInput
    ? olds.every((old) => news.some((fresh) => isKept(old, fresh)))
    : news.every((fresh) => olds.some((old) => isKept(old, fresh)));
}

function breaksToolSchema(location: Location, before: unknown, after: unknown, isInput: boolean): boolean {
  if (!breaksSchema(location, before, after, isInput)) return false;
  const argument = location[0] === "properties" && location.length > 2 ? location.slice(0, 2) : [];
  return !servesAsBefore([valueAt(before, argument), valueAt(after, argument)], [before, after], isInput);
}

/** A client may run a tool without asking, on the strength of these. Each is given with its default. */
const HINTS: Record<string, boolean> = { readOnlyHint: false, destructiveHint: true, idempotentHint: false };

function breaksTool([key, ...rest]: Location, before: unknown, after: unknown): boolean {
  const [from, to] = [valueAt(before, [key as string]), valueAt(after, [key as string])];
  if (key === "inputSchema" || key === "outputSchema") return breaksToolSchema(rest, from, to, key === "inputSchema");
  if (key === "execution") return valueAt(to, ["taskSupport"]) === "required";
  const changed = Object.keys(HINTS).filter(
    (hint) => (valueAt(from, [hint]) ?? HINTS[hint]) !== (valueAt(to, [hint]) ?? HINTS[hint]),
  );
  return key === "annotations" && changed.some((hint) => (rest[0] ?? hint) === hint);
}

function breaksPrompt([key, , field]: Location, before: unknown, after: unknown): boolean {
  if (key !== "arguments" || field === "description" || field === "title") return false;
  const all = (prompt: unknown) => listOf(valueAt(prompt, ["arguments"])).filter(isRecord);
  const names = (prompt: unknown) => all(prompt).map(({ name }) => name);
  const required = (prompt: unknown) => all(prompt).flatMap(({ name, required }) => (required ? [name] : []));
  return lacksAny(names(after), names(before)) || lacksAny(required(before), required(after));
}

/** `location` starts at the offer, and `before` and `after` are the two whole offers. */
export function breaksClients(change: Difference, before: unknown, after: unknown): boolean {
  const [list, name, ...rest] = change.location;
  if (list === "capabilities") return Boolean(change.before) && !change.after && name !== "experimental";
  if (!["tools", "prompts", "resources", "templates"].includes(String(list))) return false;
  if (!rest.length)
    return change.after === undefined && (name !== undefined || Object.keys(change.before ?? {}).length > 0);
  const [from, to] = [before, after].map((offer) => valueAt(offer, [list as string, name as string]));
  if (list === "tools") return breaksTool(rest, from, to);
  return list === "prompts" ? breaksPrompt(rest, from, to) : rest[0] === "mimeType" && change.before !== undefined;
}
