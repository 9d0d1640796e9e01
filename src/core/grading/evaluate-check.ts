import { deepCompareStrict } from "@cfworker/json-schema";
import { DeadlinePassed, withDeadline } from "../../util/deadline.ts";
import { messageOf } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import type { Raws } from "../formats/evidence.ts";
import { type Check, isReference, VALUE_TEST_KEYS, type ValueTest } from "./check.ts";
import { describeNode, describeNodes, describePlace, describeTests } from "./describe.ts";
import { type Selection, select } from "./select.ts";
import { CHECK_DEADLINE_MS, holdsGap, testValue } from "./test-value.ts";

export interface CheckResult {
  status: "OK" | "FAIL" | "BLOCKED";
  /** The path and its tests, in words. */
  expected: string;
  /** What the evidence shows, or why the check could not run. */
  actual: string;
}

class UnusableOperand extends Error {}

const isEmpty = (value: unknown) =>
  value === null ||
  (typeof value === "string" ? !value.trim() : typeof value === "object" && !Object.keys(value).length);

function resolveOperands(operand: unknown, raws: Raws, ownRaw: string): unknown {
  if (isReference(operand)) {
    if (!raws.has(operand.raw ?? ownRaw)) throw new Error(`no ${operand.raw || "plain"} raw file was delivered`);
    const { nodes } = select(operand.from, raws.get(operand.raw ?? ownRaw));
    const value = nodes[0]?.value;
    if (nodes.length === 1 && value !== undefined && !isEmpty(value) && !holdsGap(value)) return value;
    throw new UnusableOperand(`${describeNodes(nodes)} for the operand ${operand.from}, which needs one whole value`);
  }
  if (Array.isArray(operand)) return operand.map((item) => resolveOperands(item, raws, ownRaw));
  if (!isRecord(operand)) return operand;
  return Object.fromEntries(Object.entries(operand).map(([key, item]) => [key, resolveOperands(item, raws, ownRaw)]));
}

/** The first node for which the test is not `wanted`, in words. */
function firstMismatch({ nodes }: Selection, test: ValueTest, wanted: boolean): string | undefined {
  for (const node of nodes) {
    const truth = testValue(test, node.value);
    if (truth !== wanted) return describeNode(node) + (typeof truth === "string" ? ` (${truth})` : "");
  }
  return undefined;
}

function sameMembers(values: unknown[], wanted: unknown[]): boolean {
  const left = [...values];
  const take = (member: unknown) => {
    const index = left.findIndex((value) => deepCompareStrict(value, member));
    return index >= 0 && left.splice(index, 1);
  };
  return values.length === wanted.length && wanted.every(take);
}

/** What the evidence shows against the check, or undefined when it holds. */
function findFailure(check: Check, selection: Selection): string | undefined {
  const { nodes, lacking, incomplete, astray } = selection;
  const { every, some, none, count, set, sequence } = check;
  const testsOneValue = VALUE_TEST_KEYS.some((key) => key in check);
  const values = nodes.map(({ value }) => value);

  if (!nodes.length && (count !== 0 || testsOneValue || every || some || none || set || sequence)) {
    return lacking[0] ? `nothing: the path ends at ${describeNode(lacking[0])}` : "nothing";
  }
  if (!nodes.length && astray) return `that the path leads nowhere from ${describeNode(astray)}`;
  const onlyAsksAtLeast = isRecord(count) && Object.keys(count).join() === "gte";
  if (incomplete && (every || none || set || sequence || (count !== undefined && !onlyAsksAtLeast))) {
    return "evidence that was cut or redacted, so the selection may be incomplete";
  }
  if ((every || none) && lacking[0]) return `that the rest of the path is missing in ${describeNode(lacking[0])}`;
  if (testsOneValue && nodes.length > 1) return `${describeNodes(nodes)}, where exactly one is needed`;

  const wholeHolds =
    (count === undefined || testValue(typeof count === "number" ? { equals: count } : count, nodes.length) === true) &&
    (!some || values.some((value) => testValue(some, value) === true)) &&
    (!set || sameMembers(values, set)) &&
    (!sequence || deepCompareStrict(values, sequence));
  if (!wholeHolds) return `${nodes.length === 1 ? "one value, " : ""}${describeNodes(nodes)}`;
  return (
    (testsOneValue ? firstMismatch(selection, check, true) : undefined) ??
    (every && firstMismatch(selection, every, true)) ??
    (none && firstMismatch(selection, none, false))
  );
}

export function evaluateCheck(check: Check, raws: Raws): CheckResult {
  const expected = `${describePlace(check)}: ${describeTests(check)}`;
  const rawName = check.raw ?? "";
  if (!raws.has(rawName))
    return { status: "BLOCKED", expected, actual: `no ${rawName || "plain"} raw file was delivered` };

  const source = JSON.stringify(check);
  const evaluate = (): CheckResult => {
    const selection = select(check.path, raws.get(rawName));
    const resolved = source.includes('"from"') ? (resolveOperands(check, raws, rawName) as Check) : check;
    const failure = findFailure(resolved, selection);
    if (failure) return { status: "FAIL", expected, actual: failure };
    return {
      status: "OK",
      expected,
      // Only a report asks what a check that holds has found.
      get actual() {
        return describeNodes(selection.nodes);
      },
    };
  };
  try {
    // A deadline costs a thread, so only a path or schema that may run a pattern, or descend, gets one.
    return /(match|search)\(|"schema":|\.\./.test(source) ? withDeadline(evaluate, CHECK_DEADLINE_MS) : evaluate();
  } catch (error) {
    if (error instanceof UnusableOperand) return { status: "FAIL", expected, actual: error.message };
    const advice = error instanceof DeadlinePassed ? "; simplify its pattern" : "";
    return { status: "BLOCKED", expected, actual: `the check could not run: ${messageOf(error)}${advice}` };
  }
}

export const explainResult = (result: CheckResult) =>
  result.status === "OK"
    ? result.expected
    : `Expected ${result.expected}; ${result.status === "FAIL" ? "found " : ""}${result.actual}.`;
