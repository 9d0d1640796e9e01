import type { Assertion } from "../../suite/assertion.ts";
import { type Criteria, parseCriteria } from "../../suite/criteria.ts";
import type { Raws } from "../../suite/evidence.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { appliesIn, type Setting } from "../../suite/settings.ts";
import type { Spec } from "../../suite/spec.ts";
import type { CheckResult } from "../../verify/evaluate-check.ts";
import { isDecided, type Mark } from "../mark.ts";
import { compare } from "./compare.ts";

/** An assertion beside what was expected and what the evidence shows. */
export interface Finding extends Omit<Assertion, "status"> {
  /** Where the verdict no longer stands, the status is put in the past: `was OK`. */
  status: Assertion["status"] | `was ${Assertion["status"]}`;
  desc: string;
  /** The criterion's prose, as Markdown. Empty while the criteria stay closed. */
  criterion: string;
  checks: CheckResult[];
}

/** The only way from a view to `expected.md`: for a verdict that still stands, so that these are the criteria judged. */
export function openJudgedCriteria(suite: Suite, slug: string, mark: Mark): Criteria | undefined {
  const file = suite.layout.criteria(slug);
  const bytes = isDecided(mark) ? readSuiteFile(suite, file) : undefined;
  return bytes && parseCriteria(bytes, file);
}

export interface Exhibits {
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
  { spec, criteria, raws, setting }: Exhibits,
): Finding {
  const criterion = criteria?.byId.get(id);
  const checks = status === "SKIPPED" || !raws.size ? [] : (criterion?.checks ?? []);
  const declared = spec?.assertions.find((one) => one.id === id);
  return {
    id,
    status,
    note: note === "-" ? "" : note,
    desc: declared?.desc ?? (id === "RUN" ? "The run itself" : ""),
    criterion: withoutLabel(criterion?.prose ?? "", id),
    checks: checks.filter((check) => appliesIn(setting, check)).map((check) => compare(check, raws)),
  };
}

/** A note on checks only repeats them, but for what it says of the executor's claim. */
export const noteBeside = ({ note, checks }: Finding) =>
  checks.length ? (/The executor claimed a \w+, which the evidence contradicts\.$/.exec(note)?.[0] ?? "") : note;
