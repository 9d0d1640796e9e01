import { DeadlinePassed } from "../../util/deadline.ts";
import { messageOf } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { plural } from "../../util/text.ts";
import type { Raws } from "../formats/evidence.ts";
import type { Check, Entry } from "./check.ts";
import { isBlank, isExact, same, sameMembers, typeOf } from "./compare.ts";
import { describeNode, describeNodes, describePlace, MOST_SHOWN, showValue } from "./describe.ts";
import { describeMembers, describeMismatch } from "./differences.ts";
import { NAMED_FOLDER, withFoldersSpeltOut } from "./folder-names.ts";
import { compilePath, isLinear } from "./json-path.ts";
import { GAP, holdsGap, isCutList, isLost } from "./loss.ts";
import { MASKED_WORDS, withWordsPutBack } from "./masked-words.ts";
import { isReference, type Reference, referencesIn } from "./operands.ts";
import { describeTests, mayRunLong, rowsIn, SELECTION_OPERATORS, type Tests, testEach } from "./operators.ts";
import { type Failure, findGap, ofSlip, type Selection, select } from "./select.ts";
import { findMismatch, type SnapshotCheck } from "./snapshot.ts";
import { type Limit, onTheClock } from "./time-limit.ts";
import { fillTokens } from "./tokens.ts";
import type { Truth } from "./truth.ts";
import type { Node } from "./walk.ts";

export interface CheckResult {
  status: "OK" | "FAIL" | "BLOCKED";
  /** The path and its tests, in words. */
  expected: string;
  /** What the evidence shows, or why the check could not run. */
  actual: string;
  /** The author's slip that made it fail, if the evidence shows one. It quotes nothing of the check. */
  mistake?: string | undefined;
}

class UnusableOperand extends Error {
  mistake: string | undefined;
}

function valueAt({ from, raw }: Reference, raws: Raws, ownRaw: string): unknown {
  if (!raws.has(raw ?? ownRaw)) throw new Error(`no ${raw || "plain"} raw file was delivered`);
  const selection = select(from, raws.get(raw ?? ownRaw));
  const { nodes } = selection;
  const gap = findGap(selection, false);
  const value = nodes[0]?.value;
  if (!gap && nodes.length === 1 && !isBlank(value) && isExact(value) === true) return value;
  const error = new UnusableOperand(
    `${gap?.actual ?? describeNodes(nodes)} for the operand ${from}, which needs one whole value`,
  );
  error.mistake = gap?.mistake?.replace("its ", "its operand's ");
  throw error;
}

/** A copy with each `{ from }` replaced by its value. */
export function resolveOperands(operand: unknown, raws: Raws, ownRaw: string): unknown {
  if (isReference(operand)) return valueAt(operand, raws, ownRaw);
  if (Array.isArray(operand)) return operand.map((item) => resolveOperands(item, raws, ownRaw));
  if (!isRecord(operand)) return operand;
  return Object.fromEntries(Object.entries(operand).map(([key, item]) => [key, resolveOperands(item, raws, ownRaw)]));
}

/** On a list's own path `count` counts one value, the list. That passes only if counting its members would too. */
function findMiscount({ count }: Tests, { nodes: [node], namesOnePlace }: Selection): Failure | undefined {
  if (count === undefined || !node || !namesOnePlace) return undefined;
  const { value } = node;
  if (isLost(value) || (Array.isArray(value) && isCutList(value))) return { actual: `${describeNode(node)} (${GAP})` };
  if (!Array.isArray(value) || SELECTION_OPERATORS.count.test(value, count) === true) return undefined;
  return {
    actual: `a list of ${plural(value.length, "member")} at ${node.getPath()}; end the path in [*] to count them`,
    mistake: "it counts a list, and not the list's members",
  };
}

/** A shorter value is easier to read whole than as its differences. */
const SHORT = 60;

/** Comparing each member with each takes too long past this. */
const MOST_MEMBERS = 2000;

/** How a large value differs from the one that the check spells out. A gap in it is left to the tests to tell. */
function findDifferences({ equals, sequence, set }: Tests, nodes: Node[]): Failure | undefined {
  const values = nodes.slice(0, MOST_MEMBERS + 1).map(({ value }) => value);
  const [wanted, found] = equals === undefined ? [sequence ?? set, values] : [equals, values[0]];
  if (
    wanted === undefined ||
    typeOf(wanted) !== typeOf(found) ||
    nodes.length > MOST_MEMBERS ||
    (set?.length ?? 0) > MOST_MEMBERS
  )
    return undefined;
  if (isExact(found) !== true || holdsGap(found) || (equals !== undefined && nodes.length !== 1)) return undefined;
  const isShort = [wanted, found].every((value) => showValue(value, SHORT).length <= SHORT);
  if ((isShort && !isRecord(wanted)) || (set ? sameMembers(values, set) : same(wanted, found) !== false))
    return undefined;
  if (set) return { actual: describeMembers(set, values) };
  return { actual: describeMismatch(wanted, found, equals === undefined ? [] : (nodes[0] as Node).location) };
}

/** What the evidence shows against the tests, or undefined when they hold. */
function findFailure(tests: Tests, selection: Selection): Failure | undefined {
  const { nodes, slips, lacking } = selection;
  const rows = rowsIn(SELECTION_OPERATORS, tests);
  // Every other key goes to `testValue`, which refuses one that it does not know.
  const ofOneValue = Object.entries(tests).filter(([key]) => !Object.hasOwn(SELECTION_OPERATORS, key));
  if (!rows.length && !ofOneValue.length) throw new Error("it names no test");
  const mayLack = [...rows.map(({ row, operand }) => row.mayLack(operand)), ...ofOneValue.map(() => "nothing")];

  // One sure value is enough for `some`, whatever else there may be, provided that no slip let it in.
  const needsAll =
    !nodes.length || ofOneValue.length || rows.some(({ row, operand }) => row.needsWhole(operand) === "always");
  const slip = slips.find(({ selectsMore }) => selectsMore);
  const gap = needsAll
    ? findGap(
        selection,
        mayLack.every((what) => what === "the last key"),
      )
    : slip && ofSlip(slip);
  // `not: { equals: true }` is most people's first try at "absent or false".
  const meansAbsent = tests.not && !nodes.length && lacking[0] && !selection.deadEnd && !selection.doubt && !slips[0];
  if (gap) return meansAbsent ? { actual: `${gap.actual}. If the key may be absent, use \`absentOr\`` } : gap;
  // `absentOr` needs something in which the key is absent.
  if (!nodes.length && (mayLack.includes("nothing") || ("absentOr" in tests && !lacking.length)))
    return { actual: "nothing" };
  if (ofOneValue.length && nodes.length > 1) return { actual: `${describeNodes(nodes)}, where exactly one is needed` };

  if (rows.some(({ row, operand }) => !row.testsEach && row.test(nodes, operand) !== true)) {
    return (
      findDifferences(tests, nodes) ?? { actual: `${nodes.length === 1 ? "one value, " : ""}${describeNodes(nodes)}` }
    );
  }
  let truth: Truth = !ofOneValue.length || testEach(nodes, Object.fromEntries(ofOneValue), true);
  for (const { row, operand } of rows) if (truth === true && row.testsEach) truth = row.test(nodes, operand);
  return truth === true
    ? findMiscount(tests, selection)
    : (findDifferences(tests, nodes) ?? { actual: truth || describeNodes(nodes) });
}

const MANY_NODES = 1000;

/** Counts each value as one character at least, since a pattern takes time to start. */
const lengthOfAll = (nodes: Node[]) =>
  nodes.reduce((sum, { value }) => sum + 1 + (typeof value === "string" ? value.length : 0), 0);

/** Worded on demand, since only a report reads it. It holds on to a few nodes, and not to a million. */
const passed = (expected: string, shown: Node[], count: number): CheckResult => ({
  status: "OK",
  expected,
  get actual() {
    return describeNodes(shown, count);
  },
});

export function whyNotRun(error: unknown): string {
  const advice = error instanceof DeadlinePassed ? "; simplify its pattern or filter" : "";
  return `the check could not run: ${messageOf(error)}${advice}`;
}

type AnyCheck = Check & Partial<Entry> & SnapshotCheck & { line?: number };

const describeCheck = (check: AnyCheck) =>
  `${describePlace(check)}: ${check.snapshot ? "equals its snapshot" : describeTests(check)}`;

function evaluateSnapshot(check: AnyCheck, raws: Raws, expected: string): CheckResult {
  const { path, raw = "", ignore, stored } = check;
  const blocked = (actual: string): CheckResult => ({ status: "BLOCKED", expected, actual });
  if (stored === undefined) return blocked("there is no snapshot yet. Run `ft accept`, and read what it stores");
  const judge = (): CheckResult => {
    const failure = findMismatch(stored, check, raws.get(raw));
    return failure ? { status: "FAIL", expected, ...failure } : { status: "OK", expected, actual: "the same value" };
  };
  return onTheClock(
    raws,
    { path, raw, ignore, stored },
    (limit) => limit(judge),
    (error) => blocked(whyNotRun(error)),
  );
}

function evaluateFilled(check: AnyCheck, raws: Raws): CheckResult {
  const { path, raw = "", id, line, tiers, backends, hint, ...tests } = check;
  const expected = describeCheck(check);
  if (!raws.has(raw)) return { status: "BLOCKED", expected, actual: `no ${raw || "plain"} raw file was delivered` };
  if (check.snapshot) return evaluateSnapshot(check, raws, expected);

  const references = referencesIn(tests);
  const failureIn = (evidence: Raws, selection: Selection) =>
    findFailure(references.length ? (resolveOperands(tests, evidence, raw) as Tests) : tests, selection);
  const failureBehindNames = (): Failure | undefined => {
    for (const spelt of withFoldersSpeltOut(path, tests, raws))
      if (failureIn(spelt, select(path, spelt.get(raw)))) return { actual: NAMED_FOLDER };
    for (const shown of withWordsPutBack(tests, raws))
      if (failureIn(shown, select(path, shown.get(raw)))) return { actual: MASKED_WORDS };
    return undefined;
  };
  const judge = (selection: Selection): CheckResult => {
    const failure = failureIn(raws, selection) ?? failureBehindNames();
    const { nodes } = selection;
    const withValues = () => `${describePlace(check)}: ${describeTests(resolveOperands(tests, raws, raw) as Tests)}`;
    return failure
      ? { status: "FAIL", expected: references.length ? withValues() : expected, ...failure }
      : passed(expected, nodes.slice(0, MOST_SHOWN), nodes.length);
  };
  const evaluate = (limit: Limit) => {
    const paths = [path, ...references.map(({ from }) => from)];
    if (!paths.every((one) => isLinear(compilePath(one)))) return limit(() => judge(select(path, raws.get(raw))));
    const selection = select(path, raws.get(raw));
    const isSlow = selection.nodes.length > MANY_NODES || mayRunLong(tests, lengthOfAll(selection.nodes));
    return isSlow ? limit(() => judge(selection)) : judge(selection);
  };
  return onTheClock(raws, { path, raw, tests }, evaluate, (error) =>
    error instanceof UnusableOperand
      ? { status: "FAIL", expected, actual: error.message, mistake: error.mistake }
      : { status: "BLOCKED", expected, actual: whyNotRun(error) },
  );
}

export function evaluateCheck(check: AnyCheck, raws: Raws): CheckResult {
  const filled = fillTokens(check, raws);
  if (typeof filled !== "string") return evaluateFilled(filled, raws);
  return { status: "BLOCKED", expected: describeCheck(check), actual: filled };
}

export const explainResult = (result: CheckResult) =>
  result.status === "OK"
    ? result.expected
    : `Expected ${result.expected}; ${result.status === "FAIL" ? "found " : ""}${result.actual}.`;
