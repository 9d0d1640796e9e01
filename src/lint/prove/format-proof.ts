import { listed, plural } from "../../support/words.ts";
import type { Unproved } from "./prove-scenario.ts";
import type { SuiteProof } from "./prove-suite.ts";

const REASONS: Record<Unproved["reason"], string> = {
  prose: "in prose, so decided by a ruling",
  "other-tier": "for another tier (see --tier)",
  "other-backend": "for another backend (see --backend)",
  "no-evidence": "with no usable evidence (see `ft run`)",
  "failing-evidence": "failing on this evidence (see `ft run --out DIR` and --evidence)",
  undecided: "too intricate for a failing value to be found",
};

/** Whether a check that applies here was left unproved. One for another tier or backend is no gap in this run. */
export const hasGaps = ({ unproved }: SuiteProof) =>
  unproved.some(({ reason }) => reason === "no-evidence" || reason === "failing-evidence" || reason === "undecided");

/** One line a reason. */
export function describeUnproved({ unproved }: SuiteProof): string[] {
  return Object.entries(REASONS).flatMap(([reason, words]) => {
    const checks = unproved.filter((check) => check.reason === reason);
    const names = [...new Set(checks.map(({ slug, id }) => `${slug} ${id}`))];
    const what = plural(checks.length, reason === "prose" ? "ID" : "check");
    return checks.length ? [`Not proved: ${what} ${words}: ${listed(names, 30)}.`] : [];
  });
}
