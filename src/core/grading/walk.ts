// Follows a path through evidence. A node is selected only if it surely would be in the whole evidence; wherever the
// whole evidence might give more, the walk records a doubt.
import { JSONPathNode } from "json-p3";
import { isRecord } from "../../util/json.ts";
import { typeOf } from "./compare.ts";
import { holds } from "./filter.ts";
import type { Query, Segment, Selector } from "./json-path.ts";
import { GAP, isCutKey, isCutList, isLost, knownLength, nearestDouble, noteOn, whyKeysHidden } from "./loss.ts";

export type Location = readonly (string | number)[];

/** A value with its place. The place is spelt out on demand, since a path may select a million. */
export class Node {
  readonly value: unknown;
  readonly parent: Node | undefined;
  readonly key: string | number;

  constructor(value: unknown, parent?: Node, key: string | number = "") {
    this.value = value;
    this.parent = parent;
    this.key = key;
  }

  get location(): Location {
    return this.parent ? [...this.parent.location, this.key] : [];
  }

  getPath(): string {
    return new JSONPathNode(null, [...this.location], null).getPath();
  }
}

export interface Doubt {
  node: Node;
  why: string;
}

/** What one selector met. */
export interface Trace {
  /** A name or index was there, or any other selector had members to look at, in at least one node. */
  found: boolean;
  /** The nodes that surely lack the name or index, or that can have no members. */
  missed: Node[];
  /** The first node that it was applied to. */
  first: Node;
}

const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

/** RFC 9535 §2.3.4.2.2. */
function sliceIndexes({ start, stop, step }: Selector & { kind: "slice" }, length: number): number[] {
  const [least, most] = step > 0 ? [0, length] : [-1, length - 1];
  const bounded = (index: number) => Math.min(Math.max(index < 0 ? length + index : index, least), most);
  const from = start === undefined ? (step > 0 ? least : most) : bounded(start);
  const to = stop === undefined ? (step > 0 ? most : least) : bounded(stop);
  const indexes: number[] = [];
  for (let index = from; step > 0 ? index < to : step < 0 && index > to; index += step) indexes.push(index);
  return indexes;
}

export class Walk {
  /** The first reason why the query in hand may select more than it did. */
  doubt: Doubt | undefined;
  /** Whether any query had a doubt, even one inside a filter that did not depend on it. */
  metLoss = false;
  readonly traces = new Map<Selector, Trace>();
  /** The types of the values that each query inside a filter gave. */
  readonly types = new Map<Query, Set<string>>();
  private readonly root: Node;

  constructor(evidence: unknown) {
    this.root = new Node(evidence);
  }

  /** The nodes that the query surely selects. `onEmpty` hears of the last nodes reached, if it selects none. */
  run(query: Query, current = this.root, onEmpty?: (reached: Node[]) => void): Node[] {
    let nodes = [query.relative ? current : this.root];
    for (const segment of query.segments) {
      const next: Node[] = [];
      for (const node of nodes) this.step(segment, node, next, query.relative);
      if (nodes.length && !next.length) onEmpty?.(nodes);
      nodes = next;
    }
    return nodes;
  }

  private doubts(node: Node, why: string | undefined): boolean {
    if (why === undefined) return false;
    this.doubt ??= { node, why };
    this.metLoss = true;
    return true;
  }

  private traceOf(selector: Selector, node: Node): Trace {
    let trace = this.traces.get(selector);
    if (!trace) {
      trace = { found: false, missed: [], first: node };
      this.traces.set(selector, trace);
    }
    return trace;
  }

  private step({ descends, selectors }: Segment, node: Node, into: Node[], searches: boolean): void {
    if (this.doubts(node, isLost(node.value) ? GAP : undefined)) return;
    const before = into.length;
    if (descends) this.descend(selectors, node, into);
    for (const selector of selectors) {
      const trace = this.traceOf(selector, node);
      const asksForOne = selector.kind === "name" || selector.kind === "index";
      const isMiss = descends
        ? into.length === before && (asksForOne || !isContainer(node.value))
        : this.apply(selector, node, into, trace, searches) === "absent";
      if (isMiss) trace.missed.push(node);
    }
  }

  private descend(selectors: Selector[], top: Node, into: Node[]): void {
    const traces = selectors.map((selector) => this.traceOf(selector, top));
    const visit = (node: Node) => {
      selectors.forEach((selector, index) => void this.apply(selector, node, into, traces[index] as Trace, true));
      this.eachMember(node, (value, key) => {
        if (isContainer(value)) visit(new Node(value, node, key));
        else if (isLost(value)) this.doubts(new Node(value, node, key), GAP);
      });
    };
    visit(top);
  }

  /** Visits the members that are surely there. A redacted key still leads to its value; a cut one stands for others. */
  private eachMember(node: Node, visit: (value: unknown, key: string | number) => void): void {
    const { value } = node;
    if (Array.isArray(value)) {
      const known = knownLength(value);
      if (known < value.length) this.doubts(node, GAP);
      for (let index = 0; index < known; index++) visit(value[index], index);
    } else if (isRecord(value)) {
      const note = noteOn(value);
      if (note?.hidesMembers) this.doubts(node, note.why);
      for (const key of Object.keys(value))
        if (!this.doubts(node, isCutKey(key) ? GAP : undefined)) visit(value[key], key);
    }
  }

  /** `searches`: the node is one of many that are tried, as under `..` or in a filter, so the name is not meant for it. */
  private apply(selector: Selector, node: Node, into: Node[], trace: Trace, searches: boolean): "absent" | undefined {
    const { value } = node;
    if (selector.kind === "name") {
      if (!isRecord(value)) return "absent";
      const { name } = selector;
      if (!Object.hasOwn(value, name)) {
        const asked = searches && noteOn(value)?.key === undefined ? undefined : name;
        return this.doubts(node, whyKeysHidden(value, asked)) ? undefined : "absent";
      }
      into.push(new Node(value[name], node, name));
    } else if (selector.kind === "index") {
      if (!Array.isArray(value)) return "absent";
      const index = selector.index < 0 ? value.length + selector.index : selector.index;
      if (isCutList(value) && (selector.index < 0 || index >= knownLength(value))) return void this.doubts(node, GAP);
      if (index < 0 || index >= value.length) return "absent";
      into.push(new Node(value[index], node, index));
    } else if (selector.kind === "slice") {
      if (!Array.isArray(value)) return "absent";
      for (const index of this.sureIndexes(selector, node, value)) into.push(new Node(value[index], node, index));
    } else {
      if (!isContainer(value)) return "absent";
      this.eachMember(node, (member, key) => {
        const child = new Node(member, node, key);
        const truth =
          selector.kind === "wildcard" || holds(selector.condition, (query) => this.runInFilter(query, child));
        if (truth === true) into.push(child);
        else if (truth) this.doubts(child, truth);
      });
    }
    trace.found = true;
    return undefined;
  }

  private sureIndexes(slice: Selector & { kind: "slice" }, node: Node, list: unknown[]): number[] {
    if (!isCutList(list)) return sliceIndexes(slice, list.length);
    const { start = 0, stop = Infinity, step } = slice;
    // Only a slice that counts forward from the start keeps its members when the list grows.
    const fromStart = step > 0 && start >= 0 && stop >= 0;
    if (!fromStart || stop > knownLength(list)) this.doubts(node, GAP);
    return fromStart ? sliceIndexes(slice, knownLength(list)) : [];
  }

  /** A doubt in here is the filter's to weigh: `false && unknown` is still false. */
  private runInFilter(query: Query, member: Node) {
    const outer = this.doubt;
    this.doubt = undefined;
    const nodes = this.run(query, member);
    const doubt = (this.doubt as Doubt | undefined)?.why;
    this.doubt = outer;
    const { value } = nodes[0] ?? {};
    if (value !== undefined) {
      if (!this.types.has(query)) this.types.set(query, new Set());
      const known = nearestDouble(value) ?? value;
      this.types.get(query)?.add(isLost(known) ? "unknown" : typeOf(known));
    }
    return { nodes, doubt };
  }
}
