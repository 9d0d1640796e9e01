import type { Raws } from "../../../core/formats/evidence.ts";
import { appliesIn, type Scope, type Setting } from "../../../core/formats/settings.ts";
import type { Criteria, CriterionCheck } from "../../../core/grading/criteria.ts";
import { evaluateCheck } from "../../../core/grading/evaluate-check.ts";
import { SCENARIO_DEADLINE_MS } from "../../../core/grading/time-limit.ts";
import { withTokens } from "../../../core/grading/tokens.ts";
import { DeadlinePassed, withDeadline } from "../../../util/deadline.ts";
import type { Finding } from "../lint-scenario.ts";
import { findBlindAbsence, findUnguardedAbsence, findUntriedItems } from "./absence.ts";
import { findTestThatCannotFail, type Weakness } from "./can-fail.ts";
import { findSuppliedAnswer, linesSpokenIn, type Supplied } from "./supplied.ts";

export interface Evidence {
  raws: Raws;
  setting: Setting;
}

export interface Unproved {
  id: string;
  /** The check's place among those of its ID, from 1. Absent for an ID in prose. */
  check?: number;
  reason:
    | "prose"
    | "other-tier"
    | "other-backend"
    | "not-applicable"
    | "no-evidence"
    | "failing-evidence"
    | "undecided";
}

interface Proof {
  proved: number;
  findings: Finding[];
  unproved: Unproved[];
}

const covers = (setting: Setting, ...scopes: Scope[]) => scopes.every((scope) => appliesIn(setting, scope));

/** A proof runs its check hundreds of times, so it gets as long as a whole scenario's checks. */
function inTime(findWeakness: () => Weakness | undefined): Weakness | undefined {
  try {
    return withDeadline(findWeakness, SCENARIO_DEADLINE_MS);
  } catch (error) {
    if (error instanceof DeadlinePassed) return { kind: "undecided", problem: "could not be tried in time" };
    throw error;
  }
}

/** Every check that holds on this evidence, with its weakness if it has one, and every one that fails by a slip. */
function tryChecks({ byId }: Criteria, { raws, setting }: Evidence, supplied: Supplied) {
  const results = [...byId.values()]
    .flatMap((criterion) => criterion.checks.filter((check) => covers(setting, criterion, check)))
    .map((check) => ({ check, result: evaluateCheck(check, raws) }));
  const holding = results.filter(({ result }) => result.status === "OK").map(({ check }) => check);
  const scripted = setting.tier === "scripted" || setting.tier === "stub";
  const fed = { ...supplied, scriptTexts: linesSpokenIn(raws, scripted ? supplied.scriptTexts : []) };
  const findWeakness = (check: CriterionCheck, evidence: Raws) =>
    check.count === 0
      ? findBlindAbsence(check, holding, evidence)
      : (findSuppliedAnswer(check, evidence, fed) ??
        findTestThatCannotFail(check, evidence) ??
        findUnguardedAbsence(check, holding, evidence) ??
        findUntriedItems(check, holding, evidence));
  const trials = new Map<CriterionCheck, Weakness | undefined>();
  for (const { check, result } of results) {
    if (result.mistake) {
      trials.set(check, {
        kind: "cannot-fail",
        problem: `does not test what it says: ${result.mistake}. Mend the path.`,
      });
    } else if (result.status === "OK") {
      trials.set(
        check,
        inTime(() => findWeakness(check, new Map(raws))),
      );
    }
  }
  return trials;
}

/** A proof follows paths and operands itself, so it works on checks that hold this run's tokens. */
function tryWithTokens(criteria: Criteria, evidence: Evidence, supplied: Supplied) {
  const written = new Map<CriterionCheck, CriterionCheck>();
  const fill = (check: CriterionCheck) => {
    const filled = withTokens(check, evidence.raws);
    written.set(filled, check);
    return filled;
  };
  const byId = new Map([...criteria.byId].map(([id, one]) => [id, { ...one, checks: one.checks.map(fill) }]));
  const trials = tryChecks({ ...criteria, byId }, evidence, supplied);
  return new Map([...trials].map(([check, weakness]) => [written.get(check), weakness]));
}

function whyNotTried(evidence: Evidence[], scopes: Scope[]): Unproved["reason"] {
  if (!evidence.length) return "no-evidence";
  if (evidence.some(({ setting }) => covers(setting, ...scopes))) return "failing-evidence";
  return evidence.some(({ setting: { tier } }) => covers({ tier }, ...scopes)) ? "other-backend" : "other-tier";
}

/** A check is proved when it holds on some of the evidence, and is weak on none. */
export function proveScenario(criteria: Criteria, file: string, evidence: Evidence[], supplied: Supplied): Proof {
  const proof: Proof = { proved: 0, findings: [], unproved: [] };
  const trials = evidence.map((one) => tryWithTokens(criteria, one, supplied));
  for (const criterion of criteria.byId.values()) {
    const { id, checks } = criterion;
    if (!checks.length) proof.unproved.push({ id, reason: "prose" });
    for (const [index, check] of checks.entries()) {
      const tried = trials.filter((trial) => trial.has(check));
      const weakness = tried.map((trial) => trial.get(check)).find(Boolean);
      if (!tried.length || weakness?.kind === "undecided") {
        const reason = tried.length ? "undecided" : whyNotTried(evidence, [criterion, check]);
        proof.unproved.push({ id, check: index + 1, reason });
      } else if (weakness) {
        const message = `${id}'s check${checks.length > 1 ? ` ${index + 1}` : ""} ${weakness.problem}`;
        proof.findings.push({ file, line: check.line, id, kind: weakness.kind, message });
      } else {
        proof.proved++;
      }
    }
  }
  return proof;
}
