import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { isEnvelope, parseRaw } from "../../../core/formats/evidence.ts";
import { groupReportFiles, layoutOf } from "../../../core/formats/layout.ts";
import type { RunSettings } from "../../../core/formats/settings.ts";
import { listSuiteFolder, type Suite } from "../../../suite/locate.ts";
import { invalid } from "../../../util/errors.ts";
import { readIfPresent } from "../../../util/files.ts";
import { plural } from "../../../util/text.ts";
import { runTrial, type TrialRequest } from "../../local-run/trial.ts";
import type { ScenarioLint } from "../lint-scenario.ts";
import type { Evidence } from "./prove-scenario.ts";

export interface EvidenceRequest extends Partial<RunSettings> {
  /** A folder kept by `ft run --out`. */
  evidence?: string | undefined;
  showProgress: TrialRequest["showProgress"];
}

type Found = Map<string, Evidence[]>;

/** Adds the runs in one folder of reports that are of the tier, backend and target asked for. */
function collect(found: Found, folder: string, slugs: Set<string>, asked: Partial<RunSettings>): void {
  const layout = layoutOf(".");
  const names = globSync("*.raw.json", { cwd: folder }).map((name) => `${layout.reports}/${name}`);
  for (const [slug, files] of groupReportFiles(names, layout, slugs)) {
    if (!found.has(slug)) continue;
    const raws = new Map(
      files.map(({ path, rawName }) => {
        const file = join(folder, posix.basename(path));
        return [rawName, parseRaw(readIfPresent(file) as Buffer, file)];
      }),
    );
    const envelope = [...raws.values()].find(isEnvelope);
    const ran: Partial<RunSettings> = envelope?.ft ?? asked;
    const differs = (["tier", "backend", "target"] as const).some((key) => asked[key] && asked[key] !== ran[key]);
    if (differs || envelope?.run.status === "blocked") continue;
    found.get(slug)?.push({ raws, setting: { tier: ran.tier ?? "scripted", backend: ran.backend } });
  }
}

/** Evidence for each scenario: from the folder named, or else from the suite's reports, or else from a fresh run. */
export async function gatherEvidence(suite: Suite, scenarios: ScenarioLint[], request: EvidenceRequest) {
  const found: Found = new Map(scenarios.map(({ slug }) => [slug, []]));
  const slugs = new Set(listSuiteFolder(suite, suite.layout.scenarios, "folders"));
  const { evidence, target, backend, tier, showProgress } = request;
  if (evidence !== undefined) {
    const files = existsSync(evidence) ? globSync("**/*.raw.json", { cwd: evidence }) : [];
    if (!files.length) throw invalid(`${evidence} holds no raw file`, "Keep a run's evidence with `ft run --out DIR`.");
    for (const folder of new Set(files.map(posix.dirname))) collect(found, join(evidence, folder), slugs, request);
    return found;
  }
  collect(found, join(suite.root, suite.layout.reports), slugs, request);
  const words = scenarios.filter(({ slug, spec }) => spec?.steps && !found.get(slug)?.length).map(({ slug }) => slug);
  if (!words.length) return found;

  suite.context.notice(`Running ${plural(words.length, "scenario")} in a throwaway copy, for want of evidence.`);
  const { judged } = await runTrial(suite, { words, target, backend, tier, showProgress });
  collect(found, join(judged.root, judged.layout.reports), slugs, request);
  return found;
}
