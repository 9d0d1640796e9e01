import { shorten } from "../../util/text.ts";
import { isEnvelope, type Raws, type RunProblem } from "../formats/evidence.ts";
import type { Report } from "../formats/report.ts";
import { appliesIn, type Setting } from "../formats/settings.ts";
import type { Assertion } from "../formats/verdict.ts";
import type { Criteria, Criterion } from "./criteria.ts";
import { evaluateCheck, explainResult } from "./evaluate-check.ts";
import { describeCitation, type Ruling } from "./rulings.ts";

export interface GradeInput {
  /** The IDs that the spec declares, in order. */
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

function decide(criterion: Criterion, { raws, setting, rulings, judge }: GradeInput): Omit<Assertion, "id"> {
  const checks = criterion.checks.filter((check) => appliesIn(setting, check));
  if (!appliesIn(setting, criterion) || (criterion.checks.length && !checks.length)) {
    const byBackend = [criterion, ...criterion.checks].every((scope) => appliesIn({ tier: setting.tier }, scope));
    const other = byBackend ? `${setting.backend} backend` : `${setting.tier} tier`;
    return { status: "SKIPPED", note: `Not for the ${other}.` };
  }
  if (checks.length) {
    const results = checks.map((check) => evaluateCheck(check, raws));
    const status = (["FAIL", "BLOCKED"] as const).find((bad) => results.some(({ status }) => status === bad)) ?? "OK";
    const notes = results.filter((result) => result.status === status).map(explainResult);
    return { status, note: status === "OK" ? shorten(notes.join("; "), 400) : notes.join(" ") };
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
