import type { JSONPathNode } from "json-p3";
import { stringifyJson } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import { isReference } from "./operands.ts";

export const showValue = (value: unknown, most = 160) =>
  isReference(value) ? `the value at ${value.from}` : shorten(stringifyJson(value), most);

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
