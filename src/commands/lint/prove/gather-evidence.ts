import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { blobId, blobIdWithLineEnds } from "../../../core/formats/blob.ts";
import { type Envelope, isEnvelope, parseRaw } from "../../../core/formats/evidence.ts";
import { groupReportFiles, layoutOf } from "../../../core/formats/layout.ts";
import type { RunSettings } from "../../../core/formats/settings.ts";
import { parseVerdict } from "../../../core/formats/verdict.ts";
import { checkApplicability } from "../../../suite/applicability.ts";
import { listSuiteFolder, readSuiteFile, type Suite } from "../../../suite/locate.ts";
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

export interface Gathered {
  found: Found;
  /** The reason, for each scenario that has no evidence because it was set aside. */
  notApplicable: Map<string, string>;
}

/** Adds the runs in one folder of reports that have the settings asked for. Returns those that were blocked. */
function collect(found: Found, folder: string, slugs: Set<string>, asked: Partial<RunSettings>): Envelope[] {
  const blocked: Envelope[] = [];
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
    const ran: Partial<RunSettings> = { driver: "line", ...(envelope?.ft ?? asked) };
    const differs = (["tier", "backend", "target", "driver"] as const).some(
      (key) => asked[key] && asked[key] !== ran[key],
    );
    if (differs) continue;
    if (envelope?.run.status === "blocked") blocked.push(envelope);
    else found.get(slug)?.push({ raws, setting: { tier: ran.tier ?? "scripted", backend: ran.backend } });
  }
  return blocked;
}

/** Going by the verdict that was kept beside it. A change of criteria is what such evidence is kept for. */
function isOfOtherSpec(suite: Suite, folder: string, slug: string): boolean {
  const file = join(folder, `${slug}.verdict.md`);
  const [verdict, spec] = [readIfPresent(file), readSuiteFile(suite, suite.layout.spec(slug))];
  const judged = verdict && parseVerdict(verdict, file).record?.spec;
  if (!judged || !spec) return false;
  return (
    blobId(spec, judged) !== judged && !["\n", "\r\n"].some((end) => blobIdWithLineEnds(spec, end, judged) === judged)
  );
}

/** As in a verdict, the evidence's word is not enough. */
async function withSetAside(suite: Suite, scenarios: ScenarioLint[], found: Found, blocked: Envelope[]) {
  const notApplicable = new Map<string, string>();
  const config = { bytes: readSuiteFile(suite, suite.layout.config), file: suite.layout.config };
  for (const { ft, run } of blocked) {
    const spec = scenarios.find(({ slug }) => slug === ft.scenario)?.spec;
    if (!spec || !run.notApplicable || found.get(ft.scenario)?.length) continue;
    const checked = await checkApplicability({ claimed: run.notApplicable, provenance: ft }, { spec, config });
    if (typeof checked !== "string" && "notApplicable" in checked)
      notApplicable.set(ft.scenario, checked.notApplicable);
  }
  return { found, notApplicable };
}

/** Evidence for each scenario: from the folder named, or else from the suite's reports, or else from a fresh run. */
export async function gatherEvidence(
  suite: Suite,
  scenarios: ScenarioLint[],
  request: EvidenceRequest,
): Promise<Gathered> {
  const found: Found = new Map(scenarios.map(({ slug }) => [slug, []]));
  const slugs = new Set(listSuiteFolder(suite, suite.layout.scenarios, "folders"));
  const { evidence, target, backend, driver, tier, showProgress } = request;
  if (evidence !== undefined) {
    const files = existsSync(evidence) ? globSync("**/*.raw.json", { cwd: evidence }) : [];
    if (!files.length) throw invalid(`${evidence} holds no raw file`, "Keep a run's evidence with `ft run --out DIR`.");
    const folders = [...new Set(files.map(posix.dirname))];
    const blocked = folders.flatMap((folder) => collect(found, join(evidence, folder), slugs, request));
    for (const { slug } of scenarios.filter(({ slug }) =>
      folders.some((one) => isOfOtherSpec(suite, join(evidence, one), slug)),
    )) {
      suite.context.notice(`The kept evidence of ${slug} is passed over, since its spec has changed.`);
      found.set(slug, []);
    }
    return withSetAside(suite, scenarios, found, blocked);
  }
  collect(found, join(suite.root, suite.layout.reports), slugs, request);
  const words = scenarios.filter(({ slug, spec }) => spec?.steps && !found.get(slug)?.length).map(({ slug }) => slug);
  if (!words.length) return { found, notApplicable: new Map() };

  suite.context.notice(`Running ${plural(words.length, "scenario")} in a throwaway copy, for want of evidence.`);
  const { judged } = await runTrial(suite, { words, target, backend, driver, tier, showProgress });
  const blocked = collect(found, join(judged.root, judged.layout.reports), slugs, request);
  return withSetAside(suite, scenarios, found, blocked);
}
