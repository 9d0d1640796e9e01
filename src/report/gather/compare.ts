import { type Check, isReference, type Reference } from "../../suite/check.ts";
import type { Raws } from "../../suite/evidence.ts";
import { showValue } from "../../verify/describe.ts";
import { type CheckResult, evaluateCheck } from "../../verify/evaluate-check.ts";
import { select } from "../../verify/select.ts";

function referencesIn(value: unknown): Reference[] {
  if (isReference(value)) return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(referencesIn) : [];
}

/** What the operands that come from the evidence stood for in this run, such as its tokens. */
function spellOperands(check: Check, raws: Raws): string[] {
  // A filter or a descent would need the deadline that a check runs under.
  const plain = referencesIn(check).filter(({ from }) => !/\?|\.\./.test(from));
  return plain.flatMap(({ from, raw = check.raw ?? "" }) => {
    const [node, second] = select(from, raws.get(raw)).nodes;
    return node?.value === undefined || second ? [] : [`where ${from} is ${showValue(node.value)}`];
  });
}

/** A check's result, worded to stand in two columns. */
export function compare(check: Check, raws: Raws): CheckResult {
  const { status, expected, actual } = evaluateCheck(check, raws);
  const ownPlace = ` at ${check.path}`;
  return {
    status,
    expected: [expected, ...new Set(spellOperands(check, raws))].join("\n"),
    actual: actual.endsWith(ownPlace) ? actual.slice(0, -ownPlace.length) : actual,
  };
}
