import { join } from "node:path";
import type { Config } from "../../../core/formats/config.ts";
import { type Envelope, parseRaw } from "../../../core/formats/evidence.ts";
import { DEFAULT_BACKEND } from "../../../core/formats/settings.ts";
import { holdsKeys } from "../../../core/redact/env-files.ts";
import { createThrowaway } from "../../../git/throwaway.ts";
import { localLauncher } from "../../../runner/process/launcher.ts";
import { runJob } from "../../../runner/run-job.ts";
import type { Suite } from "../../../suite/locate.ts";
import { writeAtomically } from "../../../util/files.ts";
import { createTempFolder } from "../../../util/temp-folder.ts";
import { formatSpec, type StepEntry } from "../files/scenario-files.ts";

const SLUG = "trial";

export type RunInCopy = (config: Config, steps: StepEntry[]) => Promise<Envelope>;

/** Runs steps as `ft run` would, in a copy of the project, so that what works here works there. */
export async function openCopy(suite: Suite): Promise<RunInCopy> {
  const { context } = suite;
  const suiteName = ".ft-trial";
  const folder = createTempFolder(context, "probe");
  const writeSpec = (root: string, steps: StepEntry[]) =>
    writeAtomically(join(root, suiteName, "scenarios", SLUG, "spec.md"), formatSpec(SLUG, { purpose: "", steps }));
  const project = join(folder.path, "project");
  await createThrowaway(project, suite, { leaveOut: holdsKeys }, () => writeSpec(project, []));
  const place = { context, project, suite: join(project, suiteName), suiteName, checkout: suite.root, slugs: [SLUG] };
  let built = false;

  return async (config, steps) => {
    writeSpec(project, steps);
    const job = { ...place, config, inPlace: built, settings: { backend: DEFAULT_BACKEND, tier: "scripted" } as const };
    const [artifacts] = await runJob({ ...job, launcher: localLauncher }, (event) => {
      if (event.type === "setup") context.notice(`In a copy of the project: ${event.command}`);
    });
    const file = `${SLUG}.raw.json`;
    const evidence = parseRaw(Buffer.from(artifacts?.files[file] as string), file) as Envelope;
    built ||= Object.keys(evidence.steps).length > 0;
    return evidence;
  };
}
