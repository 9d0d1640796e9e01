import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { parseScript } from "../../suite/script.ts";
import type { Finding } from "../finding.ts";
import type { ScenarioLint } from "../lint-scenario.ts";
import { type EvidenceRequest, gatherEvidence } from "./gather-evidence.ts";
import { findGiveaways } from "./giveaways.ts";
import { proveScenario, type Unproved } from "./prove-scenario.ts";
import type { Supplied } from "./supplied.ts";

export interface SuiteProof {
  proved: number;
  findings: Finding[];
  warnings: Finding[];
  unproved: (Unproved & { slug: string })[];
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
  const evidence = await gatherEvidence(
    suite,
    linted.filter((scenario) => scenario.runnable && hasChecks(scenario)),
    request,
  );
  for (const scenario of linted) {
    const { slug, spec, criteria, criteriaFile = "", runnable } = scenario;
    if (!spec || !criteria) continue;
    const supplied = runnable ? readSupplied(suite, scenario) : { scriptTexts: [], isPlanted: () => false };
    const { proved, findings, unproved } = proveScenario(criteria, criteriaFile, evidence.get(slug) ?? [], supplied);
    whole.proved += proved;
    whole.findings.push(...findings.map((finding) => ({ ...finding, slug })));
    whole.warnings.push(...findGiveaways(spec, criteria).map((warning) => ({ ...warning, slug })));
    whole.unproved.push(...unproved.map((check) => ({ slug, ...check })));
  }
  return whole;
}
