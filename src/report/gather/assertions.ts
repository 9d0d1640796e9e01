import type { Raws } from "../../core/formats/evidence.ts";
import { unreachedLast, withUnreachedJoined } from "../../core/formats/format-verdict.ts";
import { appliesIn, type Setting } from "../../core/formats/settings.ts";
import type { Spec } from "../../core/formats/spec.ts";
import { type Assertion, NOT_REACHED } from "../../core/formats/verdict.ts";
import type { Check } from "../../core/grading/check.ts";
import { type Criteria, parseCriteria } from "../../core/grading/criteria.ts";
import { showValue } from "../../core/grading/describe.ts";
import { type CheckResult, evaluateCheck } from "../../core/grading/evaluate-check.ts";
import { referencesIn } from "../../core/grading/operands.ts";
import { select } from "../../core/grading/select.ts";
import { onTheClock } from "../../core/grading/time-limit.ts";
import { withTokens } from "../../core/grading/tokens.ts";
import { isDecided, isTroubled, type Mark } from "../../core/rules/mark.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";

/** What the operands that come from the evidence stood for in this run, such as its tokens. */
function spellOperands(check: Check, raws: Raws): string[] {
  const spell = () =>
    referencesIn(check).flatMap(({ from, raw = check.raw ?? "" }) => {
      const [node, second] = select(from, raws.get(raw)).nodes;
      return node?.value === undefined || second ? [] : [`where ${from} is ${showValue(node.value)}`];
    });
  return referencesIn(check).length
    ? onTheClock(
        raws,
        ["operands", check],
        (limit) => limit(spell),
        () => [],
      )
    : [];
}

/** A check's result, worded to stand in two columns. */
export function compare(check: Check, raws: Raws): CheckResult {
  const { status, expected, actual } = evaluateCheck(check, raws);
  const ownPlace = ` at ${check.path}`;
  return {
    status,
    expected: [expected, ...new Set(expected.includes("the value at $") ? spellOperands(check, raws) : [])].join("\n"),
    actual: actual.endsWith(ownPlace) ? actual.slice(0, -ownPlace.length) : actual,
  };
}

/** An assertion beside what was expected and what the evidence shows. */
export interface AssertionView extends Omit<Assertion, "status"> {
  /** Where the verdict no longer stands, the status is put in the past: `was OK`. */
  status: Assertion["status"] | `was ${Assertion["status"]}`;
  desc: string;
  /** The criterion's prose, as Markdown. Empty while the criteria stay closed. */
  criterion: string;
  checks: CheckView[];
}

/** `place` is the check's file and line. */
export type CheckView = CheckResult & { place: string };

/** The IDs that went wrong, with those that were never reached as one, at the end. */
export const troubledAmong = (assertions: AssertionView[]) =>
  withUnreachedJoined(unreachedLast(assertions.filter((one) => [one, ...one.checks].some(isTroubled)))).map((one) =>
    one.note === NOT_REACHED ? { ...one, desc: "", criterion: "" } : one,
  );

/** Opens `expected.md` only if the verdict still stands. Otherwise it may not hold the criteria that were judged. */
export function openJudgedCriteria(suite: Suite, slug: string, mark: Mark): Criteria | undefined {
  const file = suite.layout.criteria(slug);
  const bytes = isDecided(mark) ? readSuiteFile(suite, file) : undefined;
  return bytes && parseCriteria(bytes, file);
}

export interface JudgedFiles {
  spec: Spec | undefined;
  criteria: Criteria | undefined;
  raws: Raws;
  setting: Setting;
}

const withoutLabel = (prose: string, id: string) =>
  prose
    .replace(new RegExp(`^(?:[-*+] +|#+ +)?(?:\\*\\*${id}[.:]?\\*\\*[.:]?|${id}[.:]) +`), "")
    .replace(new RegExp(`^(?:[-*+] +)?\\*\\*${id} [—–-] `), "**");

/** Runs each check again, since a verdict keeps the actual values only of those that failed. */
export function explainAssertion(
  { id, status, note }: Assertion,
  { spec, criteria, raws, setting }: JudgedFiles,
): AssertionView {
  const criterion = criteria?.byId.get(id);
  const checks = status === "SKIPPED" || note === NOT_REACHED || !raws.size ? [] : (criterion?.checks ?? []);
  const declared = spec?.assertions.find((one) => one.id === id);
  return {
    id,
    status,
    note: note === "-" ? "" : note,
    desc: declared?.desc ?? (id === "RUN" ? "The run itself" : ""),
    criterion: withoutLabel(criterion?.prose ?? "", id),
    checks: checks
      .filter((check) => appliesIn(setting, check))
      .map((check) => ({ ...compare(withTokens(check, raws), raws), place: `${criteria?.file}:${check.line}` })),
  };
}

/** Beside the checks, a note would repeat them. Only its sentence on a false claim by the executor is kept. */
export const noteBeside = ({ note, checks }: AssertionView) =>
  checks.length ? (/The executor claimed a \w+, which the evidence contradicts\.$/.exec(note)?.[0] ?? "") : note;
