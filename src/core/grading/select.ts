import { JSONPathEnvironment, JSONPathNode, type JSONPathQuery, type JSONValue, jsonpath } from "json-p3";
import * as z from "zod";
import { isRecord } from "../../util/json.ts";
import { MAX_JSON_DEPTH } from "../formats/json.ts";
import { hasGap } from "../formats/markers.ts";

const environment = new JSONPathEnvironment({ maxRecursionDepth: MAX_JSON_DEPTH + 2 });

// By default match() and search() find nothing with a pattern such as `\w`, so a check for absence would pass.
const patternOptions = { iRegexpCheck: false, throwErrors: true };
for (const [name, Original] of Object.entries({ match: jsonpath.functions.Match, search: jsonpath.functions.Search })) {
  const original = new Original(patternOptions);
  environment.functionRegister.set(name, {
    argTypes: original.argTypes,
    returnType: original.returnType,
    call: (text, pattern) => typeof text === "string" && original.call(text, pattern as string),
  });
}

const compiled = new Map<string, JSONPathQuery>();

export function compilePath(path: string): JSONPathQuery {
  const query = compiled.get(path) ?? environment.compile(path);
  compiled.set(path, query);
  return query;
}

function isPath(path: string): boolean {
  try {
    return Boolean(compilePath(path));
  } catch {
    return false;
  }
}

export const pathSchema = z.string().refine(isPath, "not an RFC 9535 JSONPath; start it with `$`");

export interface Selection {
  nodes: JSONPathNode[];
  /** Nodes that the last wildcard or filter chose but that lack the rest of the path. */
  lacking: JSONPathNode[];
  /** The query went through something cut or redacted, so it may have missed nodes. */
  incomplete: boolean;
  /** Where the path stopped too early: at a scalar, or more than one name before its end or first wildcard. */
  astray?: JSONPathNode | undefined;
  /** When nothing is selected: the last nodes that were reached, and the segment that found nothing in them. */
  deadEnd?: { reached: JSONPathNode[]; segment: Segment };
}

type Segment = jsonpath.JSONPathSegment;

const { NameSelector, IndexSelector, FilterSelector } = jsonpath.selectors;

const descends = (segment: Segment) => segment.token.kind === jsonpath.TokenKind.DDOT;
const branches = (segment: Segment) =>
  descends(segment) || segment.selectors.some((one) => !(one instanceof NameSelector || one instanceof IndexSelector));
const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

function isCutList(value: unknown): boolean {
  const last = Array.isArray(value) ? value.at(-1) : undefined;
  return typeof last === "string" && last.startsWith("[ft:cut ");
}

const holdsCutList = (value: unknown): boolean =>
  isCutList(value) || (isContainer(value) && Object.values(value).some(holdsCutList));

/** Whether the filter reads a cut or redacted string in this value, and so may have left it out wrongly. */
function hasGapRead(value: unknown, filter: string, isRead: boolean): boolean {
  if (!isContainer(value)) return isRead && typeof value === "string" && hasGap(value);
  const reads = (key: string) => (isRecord(value) ? filter.includes(key) || filter.includes("*") : isRead);
  return Object.entries(value).some(([key, inner]) => hasGapRead(inner, filter, reads(key)));
}

function mayHaveMissed(segment: Segment, { value }: JSONPathNode, children: JSONPathNode[]): boolean {
  if (!isContainer(value)) return typeof value === "string" && hasGap(value);
  if ((descends(segment) ? holdsCutList(value) : isCutList(value)) && (branches(segment) || !children.length))
    return true;
  if (!segment.selectors.some((one) => one instanceof FilterSelector)) return false;
  const chosen = new Set<unknown>(children.map((child) => child.value));
  const filter = segment.toString();
  return Object.values(value).some((member) => !chosen.has(member) && hasGapRead(member, filter, true));
}

export function select(path: string, raw: unknown): Selection {
  const { segments } = compilePath(path);
  const lastBranch = segments.findLastIndex(branches);
  const lastPlainName = (lastBranch < 0 ? segments.length : segments.findIndex(branches)) - 1;
  const root = new JSONPathNode(raw as JSONValue, [], raw as JSONValue);
  const selection: Selection = { nodes: [root], lacking: [], incomplete: false };
  for (const [index, segment] of segments.entries()) {
    const parents = selection.nodes;
    selection.nodes = [];
    for (const node of parents) {
      const children = segment.resolve([node]);
      selection.incomplete ||= mayHaveMissed(segment, node, children);
      if (index > lastBranch && children.length < segment.selectors.length) selection.lacking.push(node);
      const lost = index < lastPlainName || (index <= lastPlainName + 1 && !isContainer(node.value));
      if (lost && !children.length) selection.astray ??= node;
      for (const child of children) selection.nodes.push(child);
    }
    if (!selection.nodes.length) selection.deadEnd ??= { reached: parents, segment };
  }
  return selection;
}
