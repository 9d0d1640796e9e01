// Where the evidence shows that a path cannot mean what its author meant, such as `isEror` beside `isError`.
// Each rule asks for something to be surely found, so that losing evidence cannot hide a slip.
import { distance } from "fastest-levenshtein";
import { isRecord } from "../../util/json.ts";
import { isEnvelope } from "../formats/evidence.ts";
import { typeOf } from "./compare.ts";
import type { Comparison, Condition, Operand, Query, Segment, Selector } from "./json-path.ts";
import { levelLeftOut } from "./level-slips.ts";
import { whyKeysHidden } from "./loss.ts";
import { NO_SUCH_STEP } from "./unmarked-loss.ts";
import type { Node, Trace, Walk } from "./walk.ts";

export interface Slip {
  /** Quotes nothing of the check, so `lint` may print it. Absent when only lost evidence leaves the question open. */
  mistake?: string;
  /** Follows "found". */
  detail: string;
  /** It can make the path select too much, and not only too little. */
  selectsMore: boolean;
}

const folded = (key: string) => key.normalize().toLowerCase().replace(/[_ -]/g, "");
const sorted = (key: string) => [...key].sort().join("");

/** An absent key may be just what the check is for, so only one that is all but a present key counts as misspelt. */
function isNearMiss(name: string, key: string): boolean {
  if (key.normalize() === name.normalize()) return true;
  // File names and ids rightly differ by a letter or a digit.
  if (/[./]/.test(name)) return false;
  const [a, b] = [folded(name), folded(key)];
  if (a === b) return true;
  if (/\d/.test(a + b) || Math.abs(a.length - b.length) > 1) return false;
  const longest = Math.max(a.length, b.length);
  const edits = distance(a, b);
  return (longest >= 5 && edits === 1) || (longest >= 4 && edits === 2 && sorted(a) === sorted(b));
}

function addKeys(value: unknown, keys: Set<string>, deep: boolean): void {
  // `$..token` is no slip for the `tokens` of every raw file.
  if (isRecord(value) && !(deep && isEnvelope(value))) for (const key in value) keys.add(key);
  if (deep && typeof value === "object" && value !== null)
    for (const inner of Object.values(value)) addKeys(inner, keys, true);
}

const isScalar = ({ value }: Node) => typeof value !== "object";
const isObject = ({ value }: Node) => isRecord(value);

/** The slip of a selector that found nothing anywhere. */
function slipOf(
  selector: Selector,
  { descends }: Segment,
  { missed, first }: Trace,
): Omit<Slip, "selectsMore"> | undefined {
  const isSomething = ({ value }: Node) => value !== null;
  const tried = descends && !missed.length ? [first] : missed;
  const nodes = tried.every(isSomething) ? tried : tried.filter(isSomething);
  const place = (missed[0] ?? first).getPath();
  const slip = (mistake: string, detail: string) => ({ mistake, detail });
  if (!nodes[0]) return undefined;
  if (selector.kind === "name") {
    const keys = new Set<string>();
    for (const { value } of nodes) addKeys(value, keys, descends);
    const near = [...keys].find((key) => isNearMiss(selector.name, key));
    const name = JSON.stringify(selector.name);
    if (near !== undefined) return slip("misspells a key", `no key ${name}, but one named ${JSON.stringify(near)}`);
    const leftOut = (node: Node) => levelLeftOut(node, selector.name);
    if (!descends && missed[0] && missed.every(leftOut))
      return slip("leaves out a level", `no key ${name} in ${place}; look for it under .${leftOut(missed[0])}`);
    if (nodes.every(isScalar))
      return slip(
        "goes on past a string, number or boolean",
        `that the path leads nowhere from ${place}, which is a ${typeOf(nodes[0].value)}`,
      );
    if (!descends && !nodes.some(isObject))
      return slip("takes a key of a list", `a list at ${place}, which needs [*] before the key ${name}`);
  } else if ((selector.kind === "index" || selector.kind === "slice") && !descends && nodes.every(isObject)) {
    return slip("takes an index of an object", `an object at ${place}, which has no index`);
  }
  return undefined;
}

/** How a filter uses one of its queries. */
interface Use {
  query: Query;
  /** The filter's selector. */
  filter: Selector;
  /** Absent when the filter asks only whether something is there, or how many. */
  comparison?: Comparison | undefined;
  /** Whether finding nothing can make the filter true, as with `!` and `!=`. */
  selectsMore: boolean;
}

function usesIn({ segments }: Query, inherited: boolean): Use[] {
  return segments.flatMap(({ selectors }) =>
    selectors.flatMap((filter) => {
      const ofOperand = (operand: Operand, selectsMore: boolean, comparison?: Comparison): Use[] => {
        if (operand.kind === "literal") return [];
        if (operand.kind !== "query")
          return ofOperand(operand.of, true, operand.kind === "count" ? undefined : comparison);
        return [{ query: operand, filter, comparison, selectsMore }, ...usesIn(operand, selectsMore)];
      };
      const ofCondition = (condition: Condition, selectsMore: boolean): Use[] => {
        switch (condition.kind) {
          case "!":
            return ofCondition(condition.of, true);
          case "exists":
            return ofOperand(condition.of, selectsMore);
          case "&&":
          case "||":
            return [condition.left, condition.right].flatMap((side) => ofCondition(side, selectsMore));
          default: {
            const sides = [condition.left, condition.right];
            // Two absent values are equal.
            const bothMayLack = condition.kind.endsWith("=") && sides.every(({ kind }) => kind !== "literal");
            return sides.flatMap((side) =>
              ofOperand(side, selectsMore || condition.kind === "!=" || bothMayLack, condition),
            );
          }
        }
      };
      return filter.kind === "filter" ? ofCondition(filter.condition, inherited) : [];
    }),
  );
}

/** The segment whose key may be absent where absence is asked for: the last, not counting `[*]` and slices after it. */
export const lastKeyOf = ({ segments }: Query) =>
  segments.findLastIndex(
    ({ descends, selectors }) => descends || selectors.some(({ kind }) => kind !== "wildcard" && kind !== "slice"),
  );

/** The literal that a query is directly compared with. */
function literalBeside({ query, comparison }: Use): { value: unknown } | undefined {
  const other =
    comparison?.left === query ? comparison.right : comparison?.right === query ? comparison.left : undefined;
  return other?.kind === "literal" ? other : undefined;
}

/** MCP and the model APIs leave these out when they are false, or say nothing. */
const OMITTED_FLAG = /^(isError|is_error|annotations|(readOnly|destructive|idempotent|openWorld)Hint)$/;

function mayBeAbsent(use: Use, level: number, selector: Selector, all: Use[]): boolean {
  const { query, comparison } = use;
  if (!comparison) return level >= lastKeyOf(query);
  const flag = literalBeside(use)?.value;
  const asksIfSet = flag === true || (flag === false && comparison.kind === "!=");
  if (asksIfSet && selector.kind === "name" && OMITTED_FLAG.test(selector.name)) return true;
  // In `@.error && @.error.code == 5` the author says that `error` may be absent.
  const start = ({ relative, segments }: Query) =>
    JSON.stringify([relative, segments.slice(0, level + 1)], (key, value) => (key === "condition" ? undefined : value));
  return all.some((other) => other.filter === use.filter && !other.comparison && start(other.query) === start(query));
}

const UNSURE = "evidence that was cut or redacted, so the keys that its filter reads cannot be confirmed";

function slipOfKeys(use: Use, all: Use[], { traces, metLoss }: Walk): Omit<Slip, "selectsMore"> | undefined {
  for (const [level, segment] of use.query.segments.entries()) {
    for (const selector of segment.selectors) {
      const trace = traces.get(selector);
      if (trace?.found) continue;
      if (trace?.missed.length) {
        const key = selector.kind === "name" ? `the key ${JSON.stringify(selector.name)}` : "what the filter reads";
        const holder = traces.get(use.filter)?.first as Node;
        if (use.query.relative && !level && selector.kind === "name" && isRecord(holder.value)) {
          if (Object.hasOwn(holder.value, selector.name)) {
            const detail = `${key} in ${holder.getPath()} itself, while a filter looks in its members`;
            return { mistake: "looks in an object's members for a key of the object itself", detail };
          }
          if (whyKeysHidden(holder.value)) return { detail: UNSURE };
        }
        const slip = slipOf(selector, segment, trace);
        if (slip) return slip;
        if (!mayBeAbsent(use, level, selector, all)) {
          const detail = use.query.relative
            ? `that no member has ${key}; if it may be absent, test for it first, as in [?@.key && @.key == 1]`
            : `that ${key} is missing in ${(trace.missed[0] as Node).getPath()}`;
          return { mistake: "reads a key that is nowhere", detail };
        }
      }
      if (metLoss) return { detail: UNSURE };
    }
  }
  return undefined;
}

function slipOfTypes(
  use: Use,
  { types, metLoss }: Walk,
  searches: Set<Selector>,
): Omit<Slip, "selectsMore"> | undefined {
  const literal = literalBeside(use)?.value ?? null;
  // `..[?@ == 1]` meets values of every type.
  if (literal === null || (!use.query.segments.length && searches.has(use.filter))) return undefined;
  const met = types.get(use.query) ?? new Set();
  if (met.has(typeOf(literal)) || met.has("null")) return undefined;
  if (met.has("unknown") || !met.size) return met.size || metLoss ? { detail: UNSURE } : undefined;
  const detail = `that the filter compares a ${typeOf(literal)} with values of type ${[...met].join(" and ")}`;
  return { mistake: "compares two types", detail };
}

export function findSlips(query: Query, walk: Walk): Slip[] {
  const slips: Slip[] = [];
  const add = (slip: Omit<Slip, "selectsMore"> | undefined, part: string, selectsMore: boolean) => {
    if (slip) slips.push({ ...slip, selectsMore, ...(slip.mistake && { mistake: `its ${part} ${slip.mistake}` }) });
  };
  if (walk.doubt?.why === NO_SUCH_STEP) {
    add({ mistake: "names a step that left no evidence", detail: `no such step: ${NO_SUCH_STEP}` }, "path", false);
  }
  let filters = false;
  for (const segment of query.segments) {
    for (const selector of segment.selectors) {
      const trace = walk.traces.get(selector);
      if (trace && !trace.found) add(slipOf(selector, segment, trace), "path", false);
      filters ||= selector.kind === "filter";
    }
  }
  if (!filters) return slips;
  const uses = usesIn(query, false);
  const segments = [query, ...uses.map((use) => use.query)].flatMap((one) => one.segments);
  const searches = new Set(segments.flatMap(({ descends, selectors }) => (descends ? selectors : [])));
  for (const use of uses)
    add(slipOfKeys(use, uses, walk) ?? slipOfTypes(use, walk, searches), "filter", use.selectsMore);
  return slips;
}
