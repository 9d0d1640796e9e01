import type { JSONPathNode } from "json-p3";
import { plural, shorten } from "../../util/text.ts";
import { type Check, isReference, TEST_KEYS } from "./check.ts";

export const showValue = (value: unknown, most = 160) =>
  isReference(value) ? `the value at ${value.from}` : shorten(JSON.stringify(value), most);

const nested = (words: string) => (inner: unknown) => `${words} ${describeTests(inner as Check)}`;
const operand = (words: string) => (value: unknown) => `${words} ${showValue(value)}`;

const PHRASES: Record<string, (operand: unknown) => string> = {
  equals: operand("equals"),
  contains: operand("contains"),
  startsWith: operand("starts with"),
  matches: (pattern) => `matches /${shorten(String(pattern), 160)}/`,
  gte: operand("is at least"),
  lte: operand("is at most"),
  schema: operand("fits the schema"),
  not: (inner) => `not (${describeTests(inner as Check)})`,
  every: nested("every value"),
  some: nested("some value"),
  none: nested("no value"),
  count: (count) => (typeof count === "number" ? `exactly ${plural(count, "value")}` : nested("the count")(count)),
  set: operand("in any order, exactly"),
  sequence: operand("in this order, exactly"),
};

/** A check's tests in words: `every value equals true`. */
export const describeTests = (check: Partial<Check>): string =>
  TEST_KEYS.filter((key) => key in check)
    .map((key) => PHRASES[key]?.(check[key]))
    .join(" and ");

export const describePlace = ({ raw, path }: { raw?: string | undefined; path: string }) =>
  raw ? `${path} in the ${raw} file` : path;

export const describeNode = (node: JSONPathNode) => `${showValue(node.value, 240)} at ${node.getPath()}`;

export function describeNodes(nodes: JSONPathNode[]): string {
  const [first, second] = nodes;
  if (!first) return "nothing";
  if (!second) return describeNode(first);
  const values = nodes.slice(0, 20).map(({ value }) => showValue(value, 80));
  return `${nodes.length} values: ${shorten(values.join(", "), 320)}`;
}
