import { valueAt } from "../../util/json.ts";
import { shorten } from "../../util/text.ts";
import { isEnvelope, type Raws, type RunProblem } from "../formats/evidence.ts";
import type { Report } from "../formats/report.ts";
import { appliesIn, type Setting } from "../formats/settings.ts";
import { isAssignedId, type Spec } from "../formats/spec.ts";
import { type Assertion, NOT_REACHED } from "../formats/verdict.ts";
import type { Check } from "./check.ts";
import type { Criteria, Criterion } from "./criteria.ts";
import { type CheckResult, evaluateCheck, explainResult } from "./evaluate-check.ts";
import { placesRead } from "./reads.ts";
import { describeCitation, type Ruling } from "./rulings.ts";
import { withTokens } from "./tokens.ts";

export interface GradeInput {
  /** From `idsToJudge`. */
  ids: readonly string[];
  criteria: Criteria;
  raws: Raws;
  claims: Report["claims"];
  setting: Setting;
  /** Already reviewed. */
  rulings: readonly Ruling[];
  /** The model that made the rulings, if one did. */
  judge?: string | undefined;
}

/** Those that the spec declares, then those that ft assigned. A spec with steps may leave all of them to the criteria. */
export function idsToJudge({ assertions, steps }: Spec, { byId }: Criteria): string[] {
  const declared = assertions.map(({ id }) => id);
  const own = [...byId.keys()].filter((id) => isAssignedId(id) || (steps && !declared.length));
  return own.length ? [...new Set([...declared, ...own])] : declared;
}

/** IDs that only one of spec and criteria has, with the reason. Any of them blocks the verdict. */
export function mismatchedIds(ids: readonly string[], { byId }: Criteria): Map<string, string> {
  const declared = new Set(ids);
  const mismatched = new Map<string, string>();
  for (const id of ids) if (!byId.has(id)) mismatched.set(id, "is declared in the spec but has no criterion");
  for (const id of byId.keys())
    if (!declared.has(id)) mismatched.set(id, "has a criterion but is not declared in the spec");
  return mismatched;
}

export function describeProblems(problems: readonly RunProblem[]): string {
  const unreached = problems.filter(({ step, message }) => step && message === "not reached");
  const told = problems.map((problem) => {
    const { step, message } = problem;
    if (unreached.includes(problem)) return `Not reached: ${unreached.map(({ step }) => step).join(", ")}.`;
    return step ? `Step ${step}: ${message}` : message;
  });
  // What follows a screen must not read as its last line.
  const apart = told.some((text) => text.includes("\n")) ? "\n" : " ";
  return shorten([...new Set(told)].join(apart), 1500);
}

/** Whether the check reads a step that the run never got to, or finds nothing in one that was cut short. */
function isUnreached(check: Check, raws: Raws): boolean {
  const raw = raws.get(check.raw ?? "");
  const step = /^\$\.steps(?:\.([\w-]+)|\[["']([\w-]+)["']\])/.exec(check.path)?.slice(1).join("");
  if (!isEnvelope(raw) || !raw.run.problems.some((problem) => step && problem.step === step)) return false;
  const read = placesRead(withTokens(check, raws), raws);
  return !read.some(({ location }) => location[1] === step && valueAt(raw, location) !== undefined);
}

function decide(criterion: Criterion, { criteria, raws, setting, rulings, judge }: GradeInput): Omit<Assertion, "id"> {
  const checks = criterion.checks.filter((check) => appliesIn(setting, check));
  if (!appliesIn(setting, criterion) || (criterion.checks.length && !checks.length)) {
    const byBackend = [criterion, ...criterion.checks].every((scope) => appliesIn({ tier: setting.tier }, scope));
    const other = byBackend ? `${setting.backend} backend` : `${setting.tier} tier`;
    return { status: "SKIPPED", note: `Not for the ${other}.` };
  }
  if (checks.length) {
    const results = checks.map((check) => evaluateCheck(check, raws));
    const status = (["FAIL", "BLOCKED"] as const).find((bad) => results.some(({ status }) => status === bad)) ?? "OK";
    if (status === "OK") return { status, note: shorten(results.map(explainResult).join("; "), 400) };
    const bad = checks.flatMap((check, at) =>
      results[at]?.status === status ? [{ check, result: results[at] as CheckResult }] : [],
    );
    if (bad.every(({ check }) => isUnreached(check, raws))) return { status, note: NOT_REACHED };
    return {
      status,
      note: bad.map(({ check, result }) => `${criteria.file}:${check.line}: ${explainResult(result)}`).join("\n"),
    };
  }
  const ruling = rulings.find(({ id }) => id === criterion.id);
  if (!ruling) return { status: "UNRULED", note: "Needs a ruling." };
  const cites = ruling.evidence.length ? ` Cites ${ruling.evidence.map(describeCitation).join("; ")}.` : "";
  const reason = ruling.note.trim().replace(/(?<=[^.!?])$/, ".");
  return { status: ruling.status, note: `Ruled${judge ? ` by ${judge}` : ""}${reason ? `: ${reason}` : "."}${cites}` };
}

function runFailure(raws: Raws): Assertion[] {
  const runs = [...raws.values()].filter(isEnvelope).map(({ run }) => run);
  const failed = runs.filter(({ status, problems }) => status !== "completed" || problems.length);
  if (!failed.length) return [];
  const note = describeProblems(failed.flatMap(({ problems }) => problems)) || "The run did not complete.";
  return [{ id: "RUN", status: "FAIL", note }];
}

/** Decides each ID from the evidence alone. The executor's claims are only compared with the result. */
export function grade(given: GradeInput): Assertion[] {
  const mismatched = mismatchedIds(given.ids, given.criteria);
  const [lookalike] = given.criteria.lookalikes;
  if (mismatched.size || lookalike) {
    const unread = lookalike && `${lookalike.message}. ${lookalike.nextStep}`;
    return [...new Set([...given.ids, ...mismatched.keys()])].map((id) => {
      const own = mismatched.has(id) && `${id} ${mismatched.get(id)}.`;
      const note = [own, unread].filter(Boolean).join(" ") || "Not judged while spec and criteria disagree.";
      return { id, status: "BLOCKED", note };
    });
  }
  const assertions = given.ids.map((id): Assertion => {
    const { status, note } = decide(given.criteria.byId.get(id) as Criterion, given);
    const claim = given.claims.get(id);
    const disagrees = (status === "FAIL" && claim === true) || (status === "OK" && claim === false);
    const aside = ` The executor claimed a ${claim ? "pass" : "failure"}, which the evidence contradicts.`;
    return { id, status, note: disagrees ? note + aside : note };
  });
  return [...assertions, ...runFailure(given.raws)];
}

export const hintsFor = (assertions: Assertion[], { byId }: Criteria) =>
  assertions
    .filter(({ status }) => status === "FAIL" || status === "BLOCKED")
    .flatMap(({ id }) => [...new Set(byId.get(id)?.hints)].map((hint) => `${id}: ${hint}`));
