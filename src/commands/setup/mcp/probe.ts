import { join } from "node:path";
import type { Config } from "../../../core/formats/config.ts";
import type { Envelope } from "../../../core/formats/evidence.ts";
import { DEFAULT_BACKEND } from "../../../core/formats/settings.ts";
import { holdsKeys } from "../../../core/redact/env-files.ts";
import { createThrowaway } from "../../../git/throwaway.ts";
import { localLauncher } from "../../../runner/process/launcher.ts";
import { runJob } from "../../../runner/run-job.ts";
import type { Suite } from "../../../suite/locate.ts";
import { writeAtomically } from "../../../util/files.ts";
import { createTempFolder } from "../../../util/temp-folder.ts";
import { formatSpec, type StepEntry } from "../files/scenario-files.ts";

const SLUG = "probe";

/** Runs steps as `ft run` would, in a copy of the project, so that what works here works there. */
export async function openProbe(suite: Suite, steps: StepEntry[]) {
  const { context } = suite;
  const suiteName = ".ft-probe";
  const folder = createTempFolder(context, "probe");
  const { executor: project } = await createThrowaway(folder.path, suite, { leaveOut: holdsKeys }, (copy) => {
    const spec = formatSpec(SLUG, { purpose: "", steps, assertions: [] });
    writeAtomically(join(copy, suiteName, "scenarios", SLUG, "spec.md"), spec);
  });
  const place = { context, project, suite: join(project, suiteName), suiteName, checkout: suite.root, slugs: [SLUG] };
  let built = false;

  return async (config: Config): Promise<Envelope> => {
    const job = { ...place, config, inPlace: built, settings: { backend: DEFAULT_BACKEND, tier: "scripted" } as const };
    const [artifacts] = await runJob({ ...job, launcher: localLauncher }, (event) => {
      if (event.type === "setup") context.notice(`In a copy of the project: ${event.command}`);
    });
    const evidence: Envelope = JSON.parse(artifacts?.files[`${SLUG}.raw.json`] as string);
    built = Object.keys(evidence.steps).length > 0;
    return evidence;
  };
}
