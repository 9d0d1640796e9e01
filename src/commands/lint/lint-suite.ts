import { lstatSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "../../core/formats/config.ts";
import { isSlug, refuseLinks } from "../../core/formats/layout.ts";
import { parseState } from "../../core/formats/state.ts";
import { chooseSlugs, meansAll } from "../../core/rules/choose-slugs.ts";
import { IGNORED_ADVICE, ignoredFiles } from "../../suite/ignored.ts";
import { listSuiteFolder, readStateFile, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { handedOverRows } from "../../suite/status.ts";
import { attempt, type Finding, lintScenario, type ScenarioLint } from "./lint-scenario.ts";

export interface SuiteLint {
  findings: Finding[];
  scenarios: ScenarioLint[];
}

export async function lintSuite(suite: Suite, words: string[]): Promise<SuiteLint> {
  const { layout } = suite;
  const state = parseState(readStateFile(suite), layout.state);
  const folders = new Set(listSuiteFolder(suite, layout.scenarios, "folders").sort());
  const slugs = chooseSlugs(words, [...state.rows.keys(), ...folders]);
  const findings: Finding[] = [];
  const handedOver = attempt(findings, () => handedOverRows(suite, state)) ?? new Set(slugs);
  const config = attempt(findings, () => parseConfig(readSuiteFile(suite, layout.config), layout.config));
  for (const slug of Object.keys(config?.thresholds ?? {}).filter((slug) => meansAll(words) && !folders.has(slug))) {
    findings.push({
      file: layout.config,
      slug,
      message: `there is a threshold for ${slug}, which is not a scenario. Correct the name.`,
    });
  }
  if (!slugs.length)
    findings.push({ file: layout.state, message: "the suite has no scenarios. Add one with `ft new <name>`." });

  for (const file of meansAll(words) ? await ignoredFiles(suite) : []) findings.push({ file, message: IGNORED_ADVICE });

  const isNewLink = (path: string) =>
    !findings.some(({ file }) => file === path) &&
    Boolean(lstatSync(join(suite.root, path), { throwIfNoEntry: false })?.isSymbolicLink());
  const scenarios: ScenarioLint[] = [];
  for (const slug of slugs) {
    const row = state.rows.get(slug);
    if (!isSlug(slug))
      findings.push({
        file: layout.scenario(slug),
        slug,
        message: "this folder can get no row. Name it with letters, digits, - and _.",
      });
    if (!folders.has(slug)) {
      const message = `${slug} has no folder. Create ${layout.scenario(slug)}, or remove the row.`;
      findings.push({ file: layout.state, line: row?.line, slug, message });
      continue;
    }
    attempt(findings, () => refuseLinks(layout, slug, isNewLink));
    const scenario = await lintScenario(suite, slug, row, handedOver.has(slug), config);
    scenarios.push(scenario);
    findings.push(...scenario.findings);
  }
  return { findings, scenarios };
}
