// A filter's condition, by RFC 9535, with a third answer for a member of which the evidence does not tell.
import { isRecord } from "../../util/json.ts";
import { hasGap } from "../formats/markers.ts";
import { compareNumbers, isNumeric, same, sameAsWritten } from "./compare.ts";
import { cachedMatchers, isUndecoded, textBefore, textLength } from "./compare-text.ts";
import type { Comparison, Condition, Operand, Query } from "./json-path.ts";
import { besideLimit, GAP, isCutList, isLost, namesMarker, noteOn, UNDECODED, whyKeysHidden } from "./loss.ts";
import { both, either, negate, type Truth } from "./truth.ts";

/** Runs a query for the member in hand. `doubt` says why it may select more than these. */
export type RunQuery = (query: Query) => { nodes: readonly { value: unknown }[]; doubt: string | undefined };

/** Stands for a value that the evidence does not tell. The RFC's "Nothing" is `undefined`. */
class Unknown {
  readonly why: string;
  constructor(why: string) {
    this.why = why;
  }
}

/** RFC 9485's mapping to JavaScript. What only JavaScript has, such as `\w`, is let through. */
function toRegExp(pattern: string): RegExp {
  const mapped = { ".": "[^\\n\\r]", "\\-": "-" } as Record<string, string>;
  return new RegExp(
    pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\./gs, (part) => mapped[part] ?? part),
    "u",
  );
}

const MATCHERS = {
  search: cachedMatchers(toRegExp),
  match: cachedMatchers((pattern) => new RegExp(`^(?:${toRegExp(pattern).source})$`, "u")),
};

function lengthOf(value: unknown): unknown {
  if (value instanceof Unknown) return value;
  if (typeof value === "string") return hasGap(value) ? new Unknown(GAP) : textLength(value);
  if (Array.isArray(value)) return isCutList(value) ? new Unknown(GAP) : value.length;
  if (!isRecord(value)) return undefined;
  const hidden = whyKeysHidden(value);
  return hidden ? new Unknown(hidden) : Object.keys(value).length;
}

function operandValue(operand: Operand, run: RunQuery): unknown {
  if (operand.kind === "literal") return operand.value;
  if (operand.kind === "length") return lengthOf(operandValue(operand.of, run));
  const { nodes, doubt } = run(operand.kind === "query" ? operand : operand.of);
  if (doubt) return new Unknown(doubt);
  if (operand.kind === "count") return nodes.length;
  return nodes.length === 1 ? nodes[0]?.value : undefined;
}

const isNegative = (order: number) => order < 0;

function isLess(a: unknown, b: unknown): Truth {
  if (isLost(a) || isLost(b)) return GAP;
  if (isNumeric(a) && isNumeric(b)) return compareNumbers(a, b, isNegative);
  return typeof a === "string" && typeof b === "string" && textBefore(a, b);
}

function isEqual(a: unknown, b: unknown, { left, right }: Comparison): Truth {
  if (a === undefined || b === undefined) return a === b;
  return right.kind === "literal" ? sameAsWritten(a, b) : left.kind === "literal" ? sameAsWritten(b, a) : same(a, b);
}

function isMatch(text: unknown, pattern: unknown, kind: "match" | "search", isWritten: boolean): Truth {
  if (typeof pattern !== "string") return false;
  if (!isWritten && namesMarker(pattern)) return GAP;
  if (!isWritten && isUndecoded(pattern)) return UNDECODED;
  // Compiled first, so that a broken pattern blocks the check whatever it meets.
  const matcher = MATCHERS[kind](pattern);
  if (typeof text === "string") return matcher(text);
  const note = isRecord(text) ? noteOn(text) : undefined;
  return note?.forText ? note.why : false;
}

function compare(comparison: Comparison, run: RunQuery): Truth {
  const left = operandValue(comparison.left, run);
  const right = operandValue(comparison.right, run);
  const a = besideLimit(left, right);
  const b = besideLimit(right, left);
  if (a instanceof Unknown) return a.why;
  if (b instanceof Unknown) return b.why;
  switch (comparison.kind) {
    case "==":
      return isEqual(a, b, comparison);
    case "!=":
      return negate(isEqual(a, b, comparison));
    case "<":
      return isLess(a, b);
    case ">":
      return isLess(b, a);
    case "<=":
      return either(isLess(a, b), isEqual(a, b, comparison));
    case ">=":
      return either(isLess(b, a), isEqual(a, b, comparison));
    default:
      return isMatch(a, b, comparison.kind, comparison.right.kind === "literal");
  }
}

/** Both sides of `&&` and `||` are always run, so that path-slips.ts learns which keys the members have. */
export function holds(condition: Condition, run: RunQuery): Truth {
  switch (condition.kind) {
    case "&&":
      return both(holds(condition.left, run), holds(condition.right, run));
    case "||":
      return either(holds(condition.left, run), holds(condition.right, run));
    case "!":
      return negate(holds(condition.of, run));
    case "exists": {
      const { nodes, doubt } = run(condition.of);
      return nodes.length > 0 || (doubt ?? false);
    }
    default:
      return compare(condition, run);
  }
}
