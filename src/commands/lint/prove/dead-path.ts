import { distance } from "fastest-levenshtein";
import { JSONPathNode, type JSONValue, jsonpath } from "json-p3";
import { compilePath } from "../../../core/grading/json-path.ts";
import { isRecord } from "../../../util/json.ts";

const { FilterSelector, IndexSelector, NameSelector, SliceSelector } = jsonpath.selectors;
const { BooleanLiteral, FilterExpression, InfixExpression, NumberLiteral, RelativeQuery, StringLiteral } =
  jsonpath.expressions;

/** Where a path that selects nothing ran out: the nodes that it reached, and the segment that found nothing in them. */
export interface DeadEnd {
  reached: JSONPathNode[];
  segment: jsonpath.JSONPathSegment;
}

export function findDeadEnd(path: string, raw: unknown): DeadEnd | undefined {
  let reached = [new JSONPathNode(raw as JSONValue, [], raw as JSONValue)];
  for (const segment of compilePath(path).segments) {
    const next = segment.resolve(reached);
    if (!next.length) return { reached, segment };
    reached = next;
  }
  return undefined;
}

const keysOf = (values: unknown[]) => values.filter(isRecord).flatMap(Object.keys);

/** An absent key may be the very thing that the check is for, so only a near miss of a present one is a slip. */
function isMisspelt(name: string, present: string[]): boolean {
  const fold = (key: string) => key.toLowerCase().replace(/[_-]/g, "");
  const letters = (key: string) => [...key].sort().join("");
  const isNear = (key: string) =>
    fold(key) === fold(name) ||
    (/^[a-z]{4,}$/i.test(key) && !/\d/.test(name) && distance(key, name) <= 2 && letters(key) === letters(name));
  return !present.includes(name) && present.some(isNear);
}

function partsOf(expression: unknown): unknown[] {
  if (!(expression instanceof FilterExpression)) return [];
  return [expression, ...Object.values(expression).flat().flatMap(partsOf)];
}

function comparesAcrossTypes(part: unknown, members: unknown[]): boolean {
  if (!(part instanceof InfixExpression) || part.logical) return false;
  const sides = [part.left, part.right];
  const query = sides.find((side) => side instanceof RelativeQuery);
  const literal = sides.find(
    (side) => side instanceof StringLiteral || side instanceof NumberLiteral || side instanceof BooleanLiteral,
  );
  if (!query || !literal) return false;
  const values = members.flatMap((member) => query.path.query(member as JSONValue).values());
  return values.length > 0 && values.every((value) => value !== null && typeof value !== typeof literal.value);
}

function whyFilterIsDead(filter: InstanceType<typeof FilterSelector>, containers: unknown[]): string | undefined {
  const members = containers.flatMap((container) => Object.values(container ?? {}));
  const parts = partsOf(filter.expression);
  const names = parts.flatMap((part) => {
    const first = part instanceof RelativeQuery ? part.path.segments[0]?.selectors[0] : undefined;
    return first instanceof NameSelector ? [first.name] : [];
  });
  const present = keysOf(members);
  if (names.some((name) => isMisspelt(name, present))) return "its filter misspells a key";
  if (names.some((name) => !present.includes(name) && keysOf(containers).includes(name))) {
    return "its filter looks in an object's members for a key of the object itself";
  }
  return parts.some((part) => comparesAcrossTypes(part, members)) ? "its filter compares two types" : undefined;
}

/** Why the path would select nothing even if the thing that it looks for were there. */
export function whyNeverSelects({ reached, segment }: DeadEnd): string | undefined {
  const values = reached.map(({ value }) => value).filter((value) => value !== null);
  if (!values.length) return undefined;
  if (values.every((value) => typeof value !== "object")) return "its path goes on past a string, number or boolean";
  if (segment.token.kind === jsonpath.TokenKind.DDOT) return undefined;
  for (const selector of segment.selectors) {
    const byPosition = selector instanceof IndexSelector || selector instanceof SliceSelector;
    if (byPosition && !values.some(Array.isArray)) return "its path takes an index of an object";
    if (selector instanceof NameSelector && !values.some(isRecord)) return "its path takes a key of a list";
    if (selector instanceof NameSelector && isMisspelt(selector.name, keysOf(values)))
      return "its path misspells a key";
    if (selector instanceof FilterSelector) return whyFilterIsDead(selector, values);
  }
  return undefined;
}
