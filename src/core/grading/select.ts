import { isRecord } from "../../util/json.ts";
import { describeNode } from "./describe.ts";
import { compilePath } from "./json-path.ts";
import { findSlips, lastKeyOf, type Slip } from "./path-slips.ts";
import { withLossMarked } from "./unmarked-loss.ts";
import { type Doubt, type Location, type Node, Walk } from "./walk.ts";

/** What a path selects, and all that the evidence shows against the path. Grading, `lint` and `query` share it. */
export interface Selection {
  /** What the path selects for sure, whatever was lost. */
  nodes: Node[];
  /** Why it might select more in the whole evidence. */
  doubt: Doubt | undefined;
  /** The nodes, at any level, that lack the rest of the path. */
  lacking: Node[];
  /** The keys that the path asks for and that are surely absent. */
  absentKeys(): Location[];
  /** The first lacking node that lacks more than the last key, or that could not have that key. */
  deadEnd: Node | undefined;
  slips: Slip[];
  /** When nothing is selected: the last nodes that were reached. */
  reached: Node[];
  /** The path ends in a key, and has no wildcard, so it leads to one place. */
  namesOnePlace: boolean;
}

export function select(path: string, raw: unknown): Selection {
  const query = compilePath(path);
  const walk = new Walk(withLossMarked(raw));
  let reached: Node[] = [];
  const nodes = walk.run(query, undefined, (last) => {
    reached = last;
  });

  let lacking: Node[] = [];
  let deadEnd: Node | undefined;
  let namesOnePlace = query.segments.at(-1)?.selectors[0]?.kind !== "filter";
  for (const [level, { descends, selectors }] of query.segments.entries()) {
    for (const selector of selectors) {
      const { kind } = selector;
      namesOnePlace &&= !descends && selectors.length === 1 && kind !== "wildcard" && kind !== "slice";
      const missed = walk.traces.get(selector)?.missed;
      if (!missed?.length) continue;
      const couldHave = ({ value }: Node) =>
        descends
          ? isRecord(value) || Array.isArray(value)
          : kind === "name"
            ? isRecord(value)
            : kind === "index" && Array.isArray(value);
      deadEnd ??= level === lastKeyOf(query) ? missed.find((node) => !couldHave(node)) : missed[0];
      lacking = lacking.length ? lacking.concat(missed) : missed;
      if (selectors.length > 1) lacking = [...new Set(lacking)];
    }
  }
  const absentKeys = () =>
    query.segments.flatMap(({ descends, selectors }) =>
      selectors.flatMap((selector) =>
        selector.kind === "name" && !descends
          ? (walk.traces.get(selector)?.missed ?? []).map(({ location }) => [...location, selector.name])
          : [],
      ),
    );
  return {
    nodes,
    doubt: walk.doubt,
    lacking,
    absentKeys,
    deadEnd,
    slips: findSlips(query, walk),
    reached,
    namesOnePlace,
  };
}

/** What the evidence shows against a check, and the slip of its author if there is one. */
export interface Failure {
  actual: string;
  mistake?: string | undefined;
}

export const ofSlip = ({ detail, mistake }: Slip): Failure => ({ actual: detail, mistake });

/** Why a selection cannot be taken for all that the path means. */
export function findGap(
  { nodes, slips, doubt, lacking, deadEnd }: Selection,
  lastKeyMayLack: boolean,
): Failure | undefined {
  const slip = slips.find(({ mistake }) => mistake);
  if (slip) return ofSlip(slip);
  if (doubt) return { actual: `that the selection may be incomplete at ${doubt.node.getPath()}: ${doubt.why}` };
  if (slips[0]) return ofSlip(slips[0]);
  if (lastKeyMayLack) return deadEnd && { actual: `that the path leads nowhere from ${describeNode(deadEnd)}` };
  if (!lacking[0]) return undefined;
  const where = describeNode(lacking[0]);
  return {
    actual: nodes.length ? `that the rest of the path is missing in ${where}` : `nothing: the path ends at ${where}`,
  };
}
