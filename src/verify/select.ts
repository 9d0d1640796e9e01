import { JSONPathNode, type JSONValue, jsonpath } from "json-p3";
import { compilePath, searchesInGaps } from "../suite/json-path.ts";
import { hasGap } from "../support/markers.ts";

export interface Selection {
  nodes: JSONPathNode[];
  /** Nodes that the last wildcard or filter chose but that lack the rest of the path. */
  lacking: JSONPathNode[];
  /** The query went through something cut or redacted, so it may have missed nodes. */
  incomplete: boolean;
}

const { NameSelector, IndexSelector } = jsonpath.selectors;

const branches = (segment: jsonpath.JSONPathSegment) =>
  segment.token.kind === jsonpath.TokenKind.DDOT ||
  segment.selectors.some((selector) => !(selector instanceof NameSelector || selector instanceof IndexSelector));

function isCutList(value: unknown): boolean {
  const last = Array.isArray(value) ? value.at(-1) : undefined;
  return typeof last === "string" && last.startsWith("[ft:cut ");
}

const holdsCutList = (value: unknown): boolean =>
  isCutList(value) || (typeof value === "object" && value !== null && Object.values(value).some(holdsCutList));

export function select(path: string, raw: unknown): Selection {
  const { segments } = compilePath(path);
  const lastBranch = segments.findLastIndex(branches);
  const gapsBefore = searchesInGaps();
  const selection: Selection = {
    nodes: [new JSONPathNode(raw as JSONValue, [], raw as JSONValue)],
    lacking: [],
    incomplete: false,
  };
  for (const [index, segment] of segments.entries()) {
    const hidesNodes = segment.token.kind === jsonpath.TokenKind.DDOT ? holdsCutList : isCutList;
    selection.nodes = selection.nodes.flatMap((node) => {
      const children = segment.resolve([node]);
      const isGap = typeof node.value === "string" && hasGap(node.value);
      if (isGap || (hidesNodes(node.value) && (branches(segment) || !children.length))) selection.incomplete = true;
      if (index > lastBranch && children.length < segment.selectors.length) selection.lacking.push(node);
      return children;
    });
  }
  if (searchesInGaps() > gapsBefore) selection.incomplete = true;
  return selection;
}
