import { stringifyJson } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import { isReference } from "./operands.ts";
import type { Node } from "./walk.ts";

export const showValue = (value: unknown, most = 160) =>
  isReference(value) ? `the value at ${value.from}` : shorten(stringifyJson(value), most);

export const describePlace = ({ raw, path }: { raw?: string | undefined; path: string }) =>
  raw ? `${path} in the ${raw} file` : path;

export const describeNode = (node: Node) => `${showValue(node.value, 240)} at ${node.getPath()}`;

export const MOST_SHOWN = 20;

export function describeNodes(nodes: Node[], count = nodes.length): string {
  const [first, second] = nodes;
  if (!first) return "nothing";
  if (!second) return describeNode(first);
  const values = nodes.slice(0, MOST_SHOWN).map(({ value }) => showValue(value, 80));
  return `${count} values: ${shorten(values.join(", "), 320)}`;
}
