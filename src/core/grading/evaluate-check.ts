import { DeadlinePassed, withDeadline } from "../../util/deadline.ts";
import { messageOf } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import type { Raws } from "../formats/evidence.ts";
import type { Check, Entry } from "./check.ts";
import { CHECK_DEADLINE_MS, holdsGap, isBlank, type Truth } from "./compare.ts";
import { describeNode, describeNodes, describePlace } from "./describe.ts";
import { isReference, referencesIn } from "./operands.ts";
import { describeTests, mayRunLong, rowsIn, SELECTION_OPERATORS, type Tests, testEach } from "./operators.ts";
import { type Selection, select } from "./select.ts";
import { fillTokens } from "./tokens.ts";

export interface CheckResult {
  status: "OK" | "FAIL" | "BLOCKED";
  /** The path and its tests, in words. */
  expected: string;
  /** What the evidence shows, or why the check could not run. */
  actual: string;
}

class UnusableOperand extends Error {}

/** A copy with each `{ from }` replaced by its value. */
export function resolveOperands(operand: unknown, raws: Raws, ownRaw: string): unknown {
  if (isReference(operand)) {
    if (!raws.has(operand.raw ?? ownRaw)) throw new Error(`no ${operand.raw || "plain"} raw file was delivered`);
    const { nodes } = select(operand.from, raws.get(operand.raw ?? ownRaw));
    const value = nodes[0]?.value;
    if (nodes.length === 1 && value !== undefined && !isBlank(value) && !holdsGap(value)) return value;
    throw new UnusableOperand(`${describeNodes(nodes)} for the operand ${operand.from}, which needs one whole value`);
  }
  if (Array.isArray(operand)) return operand.map((item) => resolveOperands(item, raws, ownRaw));
  if (!isRecord(operand)) return operand;
  return Object.fromEntries(Object.entries(operand).map(([key, item]) => [key, resolveOperands(item, raws, ownRaw)]));
}

/** What the evidence shows against the tests, or undefined when they hold. */
function findFailure(tests: Tests, { nodes, lacking, incomplete, astray }: Selection): string | undefined {
  const rows = rowsIn(SELECTION_OPERATORS, tests);
  // Every other key goes to `testValue`, which refuses one that it does not know.
  const ofOneValue = Object.entries(tests).filter(([key]) => !Object.hasOwn(SELECTION_OPERATORS, key));
  if (!rows.length && !ofOneValue.length) throw new Error("it names no test");

  if (!nodes.length && ((tests.count !== 0 && !("absentOr" in tests)) || Object.keys(tests).length > 1)) {
    return lacking[0] ? `nothing: the path ends at ${describeNode(lacking[0])}` : "nothing";
  }
  if (!nodes.length && astray) return `that the path leads nowhere from ${describeNode(astray)}`;
  if (incomplete && rows.some(({ row, operand }) => row.needsWhole(operand) === "always")) {
    return "evidence that was cut or redacted, so the selection may be incomplete";
  }
  const ofEach = rows.filter(({ row }) => row.testsEach);
  if (ofEach.length && lacking[0]) return `that the rest of the path is missing in ${describeNode(lacking[0])}`;
  if (ofOneValue.length && nodes.length > 1) return `${describeNodes(nodes)}, where exactly one is needed`;

  if (rows.some(({ row, operand }) => !row.testsEach && row.test(nodes, operand) !== true)) {
    return `${nodes.length === 1 ? "one value, " : ""}${describeNodes(nodes)}`;
  }
  let truth: Truth = !ofOneValue.length || testEach(nodes, Object.fromEntries(ofOneValue), true);
  for (const { row, operand } of ofEach) if (truth === true) truth = row.test(nodes, operand);
  return truth === true ? undefined : truth || describeNodes(nodes);
}

/** A path that runs a pattern, or descends. */
const SLOW_PATH = /(match|search)\(|\.\./;

function evaluateFilled(check: Check & Partial<Entry> & { line?: number }, raws: Raws): CheckResult {
  const { path, raw = "", id, line, tiers, backends, hint, ...tests } = check;
  const expected = `${describePlace(check)}: ${describeTests(tests)}`;
  if (!raws.has(raw)) return { status: "BLOCKED", expected, actual: `no ${raw || "plain"} raw file was delivered` };

  const evaluate = (): CheckResult => {
    const selection = select(path, raws.get(raw));
    const failure = findFailure(resolveOperands(tests, raws, raw) as Tests, selection);
    if (failure) return { status: "FAIL", expected, actual: failure };
    return {
      status: "OK",
      expected,
      // Worded on demand: a verdict never reads it, only a report.
      get actual() {
        return describeNodes(selection.nodes);
      },
    };
  };
  try {
    // A deadline starts a thread, so only a check that may run long gets one.
    const slow =
      mayRunLong(tests) || SLOW_PATH.test(path) || referencesIn(tests).some(({ from }) => SLOW_PATH.test(from));
    return slow ? withDeadline(evaluate, CHECK_DEADLINE_MS) : evaluate();
  } catch (error) {
    if (error instanceof UnusableOperand) return { status: "FAIL", expected, actual: error.message };
    const advice = error instanceof DeadlinePassed ? "; simplify its pattern" : "";
    return { status: "BLOCKED", expected, actual: `the check could not run: ${messageOf(error)}${advice}` };
  }
}

export function evaluateCheck(check: Check & Partial<Entry> & { line?: number }, raws: Raws): CheckResult {
  const filled = fillTokens(check, raws);
  if (typeof filled !== "string") return evaluateFilled(filled, raws);
  return { status: "BLOCKED", expected: `${describePlace(check)}: ${describeTests(check)}`, actual: filled };
}

export const explainResult = (result: CheckResult) =>
  result.status === "OK"
    ? result.expected
    : `Expected ${result.expected}; ${result.status === "FAIL" ? "found " : ""}${result.actual}.`;
