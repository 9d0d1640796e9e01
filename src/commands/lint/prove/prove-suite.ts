import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { parseScript } from "../../../core/formats/script.ts";
import { describeNothingApplied } from "../../../core/rules/mark.ts";
import { readSuiteFile, type Suite } from "../../../suite/locate.ts";
import { listed, oneLine, plural } from "../../../util/text.ts";
import type { Finding, ScenarioLint } from "../lint-scenario.ts";
import { type EvidenceRequest, gatherEvidence } from "./gather-evidence.ts";
import { findGiveaways } from "./giveaways.ts";
import { proveScenario, type Unproved } from "./prove-scenario.ts";
import type { Supplied } from "./supplied.ts";

export interface SuiteProof {
  proved: number;
  findings: Finding[];
  warnings: Finding[];
  unproved: (Unproved & { slug: string })[];
  notApplicable?: { slug: string; reason: string }[];
  /** Every scenario with a check was set aside. */
  nothingApplied?: true;
}

function readSupplied(suite: Suite, { slug, spec }: ScenarioLint): Supplied {
  const { layout } = suite;
  const file = `${layout.scenario(slug)}/script.yaml`;
  const { steps, replies } = parseScript(readSuiteFile(suite, file), file);
  const queues = [replies, ...Object.values(steps)].flatMap((kinds) => Object.values(kinds));
  const specText = spec?.text ?? "";
  const fixtureTexts = () => {
    const folders = [`${layout.scenario(slug)}/fixture`, ...(/\bfixture:/.test(specText) ? [layout.fixtures] : [])];
    return folders
      .flatMap((folder) => globSync("**", { cwd: `${suite.root}/${folder}`, dot: true, absolute: true }))
      .map((path) => readFileSync(path, "latin1"));
  };
  return {
    scriptTexts: queues.flat().flatMap(({ text }) => text ?? []),
    isPlanted: (token) => [specText, ...fixtureTexts()].some((text) => text.includes(`{tokens.${token}}`)),
  };
}

/** `ft lint --prove`, for the scenarios whose criteria lint has opened. */
export async function proveSuite(suite: Suite, linted: ScenarioLint[], request: EvidenceRequest): Promise<SuiteProof> {
  const whole: SuiteProof = { proved: 0, findings: [], warnings: [], unproved: [] };
  const hasChecks = ({ criteria }: ScenarioLint) =>
    [...(criteria?.byId.values() ?? [])].some(({ checks }) => checks[0]);
  const provable = linted.filter((scenario) => scenario.runnable && hasChecks(scenario));
  const { found: evidence, notApplicable } = await gatherEvidence(suite, provable, request);
  if (notApplicable.size) whole.notApplicable = [...notApplicable].map(([slug, reason]) => ({ slug, reason }));
  if (notApplicable.size && notApplicable.size === provable.length) whole.nothingApplied = true;
  for (const scenario of linted) {
    const { slug, spec, criteria, criteriaFile = "", runnable } = scenario;
    if (!spec || !criteria) continue;
    const supplied = runnable ? readSupplied(suite, scenario) : { scriptTexts: [], isPlanted: () => false };
    const { proved, findings, unproved } = proveScenario(criteria, criteriaFile, evidence.get(slug) ?? [], supplied);
    whole.proved += proved;
    whole.findings.push(...findings.map((finding) => ({ ...finding, slug })));
    whole.warnings.push(...findGiveaways(spec, criteria).map((warning) => ({ ...warning, slug })));
    for (const check of unproved) {
      const isSetAside = check.reason === "no-evidence" && notApplicable.has(slug);
      whole.unproved.push({ slug, ...check, ...(isSetAside && { reason: "not-applicable" }) });
    }
  }
  return whole;
}

const REASONS: Record<Unproved["reason"], string> = {
  prose: "in prose, so decided by a ruling",
  "other-tier": "for another tier (see --tier)",
  "other-backend": "for another backend (see --backend)",
  "not-applicable": "not applicable to this target (see --target and --driver)",
  "no-evidence": "with no usable evidence (see `ft run`)",
  "failing-evidence": "failing on this evidence (see `ft run`, then --last)",
  undecided: "too intricate for a failing value to be found",
};

/** Whether a check that applies here was left unproved. One for another tier or backend is no gap in this run. */
export const hasGaps = ({ unproved, nothingApplied }: SuiteProof) =>
  nothingApplied ||
  unproved.some(({ reason }) => reason === "no-evidence" || reason === "failing-evidence" || reason === "undecided");

/** One line a reason. */
export function describeUnproved({ unproved, notApplicable = [], nothingApplied }: SuiteProof): string[] {
  const lines = Object.entries(REASONS).flatMap(([reason, words]) => {
    const checks = unproved.filter((check) => check.reason === reason);
    const names = [...new Set(checks.map(({ slug, id }) => `${slug} ${id}`))];
    const what = plural(checks.length, reason === "prose" ? "ID" : "check");
    return checks.length ? [`Not proved: ${what} ${words}: ${listed(names, 30)}.`] : [];
  });
  return [
    ...lines,
    ...notApplicable.map(({ slug, reason }) => `N/A  ${slug}  ${oneLine(reason)}`),
    ...(nothingApplied ? [describeNothingApplied()] : []),
  ];
}
