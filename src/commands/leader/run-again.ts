// The leader's own run of delivered scenarios. It is the project's code that runs, on the machine with the leader's key.
import { join } from "node:path";
import { parseConfig } from "../../core/formats/config.ts";
import type { Envelope } from "../../core/formats/evidence.ts";
import type { RunSettings } from "../../core/formats/settings.ts";
import { findPrivatePaths, signingKeyFile } from "../../git/checkout.ts";
import { exportCommit } from "../../git/export.ts";
import type { Side } from "../../remote/snapshot.ts";
import { localLauncher } from "../../runner/process/launcher.ts";
import { runJob } from "../../runner/run-job.ts";
import { findBubblewrap } from "../../runner/sandbox/confinement.ts";
import type { Job, Progress } from "../../runner/scenario/job.ts";
import { findIdentities } from "../../suite/keys.ts";
import { readSuiteFile, suiteAt } from "../../suite/locate.ts";
import { chooseSettings } from "../../suite/targets.ts";
import { environmentFailed, FtError } from "../../util/errors.ts";
import { parseExactJson } from "../../util/json.ts";
import { createTempFolder } from "../../util/temp-folder.ts";
import { withheldPaths } from "../executor/withheld.ts";

/** It holds no `--agent`: a command that the executor names would run on the leader's machine, and could print anything. */
export interface RunPlan extends Partial<RunSettings> {
  commit: string;
  filters?: string[] | undefined;
  /** A sandbox is used wherever there is one. With this, the run does not go on without. */
  needsSandbox: boolean;
}

export type ShowProgress = (slugs: string[]) => Progress | Promise<Progress>;

async function hasSandbox({ suite, checkout }: Side, isNeeded: boolean): Promise<boolean> {
  const { context } = suite;
  try {
    return Boolean(await findBubblewrap(context));
  } catch (error) {
    if (!(error instanceof FtError) || isNeeded) throw error;
    const signs = signingKeyFile(checkout) && readSuiteFile(suite, suite.layout.signers);
    if (signs || findIdentities(context).length)
      throw environmentFailed(
        `--reproduce runs the project's code, which could read your key, and ${error.message}`,
        error.nextStep,
      );
    context.notice(`The project's code runs unconfined, since ${error.message}. ${error.nextStep}`);
    return false;
  }
}

/** Gives each scenario's evidence, which is not stored. */
export async function runAgain(side: Side, plan: RunPlan, slugs: string[], show: ShowProgress) {
  const { context, name, layout, root } = side.suite;
  const folder = createTempFolder(context, "export");
  try {
    const project = join(folder.path, "project");
    await exportCommit(side.checkout, plan.commit, project, { withhold: withheldPaths, filters: plan.filters });
    const config = parseConfig(readSuiteFile(suiteAt(context, project, name), layout.config), layout.config);
    const job: Job = {
      project,
      suite: join(project, name),
      suiteName: name,
      config,
      slugs,
      settings: chooseSettings(config, plan),
      commit: plan.commit,
      inPlace: false,
      sandbox: await hasSandbox(side, plan.needsSandbox || Boolean(config.sandbox)),
      findPrivate: () => findPrivatePaths(side.suite),
      checkout: root,
      context,
      launcher: localLauncher,
    };
    const progress = await show(slugs);
    const artifacts = await runJob(job, progress.listen).finally(() => progress.close());
    return new Map(
      artifacts.map(({ slug, files }) => [slug, parseExactJson(files[`${slug}.raw.json`] ?? "") as Envelope]),
    );
  } finally {
    folder.remove();
  }
}
