import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseConfig } from "../../core/formats/config.ts";
import { parseSpec } from "../../core/formats/spec.ts";
import { fetchTip, findPrivatePaths } from "../../git/checkout.ts";
import { exportCommit } from "../../git/export.ts";
import { wasInterrupted } from "../../git/fast-forward.ts";
import { withLock } from "../../git/lock.ts";
import { listTree } from "../../git/objects.ts";
import { loadRuns } from "../../remote/history.ts";
import { inspect, publish } from "../../remote/publish.ts";
import type { Side } from "../../remote/snapshot.ts";
import { localLauncher } from "../../runner/process/launcher.ts";
import { sweepAbandoned } from "../../runner/process/sweep.ts";
import { runJob } from "../../runner/run-job.ts";
import type { Job, JobListener, Progress } from "../../runner/scenario/job.ts";
import { readSuiteFile, type Suite, suiteAt } from "../../suite/locate.ts";
import { chooseSettings } from "../../suite/targets.ts";
import { EXIT, FileError, FtError } from "../../util/errors.ts";
import { createTempFolder } from "../../util/temp-folder.ts";
import { type DeliveryResult, planDelivery, type Submission } from "./deliver.ts";
import type { KeptCopy } from "./kept-copy.ts";
import { Spool } from "./spool.ts";
import { type Assignment, type AssignmentRequest, takeAssignment } from "./take-assignment.ts";
import { withheldPaths } from "./withheld.ts";

export interface ExecRequest extends AssignmentRequest, Pick<Job, "agent" | "jobs" | "with" | "sandbox"> {
  inPlace?: boolean | undefined;
  record?: boolean | undefined;
  /** Runs nothing unless the executor holds the turn. */
  onlyInTurn?: boolean;
  /** Under `ft run`: the user's own suite, of which this clone is a throwaway copy. */
  original?: Suite;
  /** Under `ft run --watch`: the copy that earlier runs have set up, and the scenarios to start with. */
  keptCopy?: KeptCopy | undefined;
  first?: string[] | undefined;
  showProgress(slugs: string[]): Progress | Promise<Progress>;
}

export interface ExecResult extends DeliveryResult {
  /** Specs with no steps, which need an LLM or a person. */
  needHands: string[];
  /** Where the artifacts of each refused row are kept. */
  kept: Map<string, string>;
}

function needsHands(exported: Suite, slug: string): boolean {
  const file = exported.layout.spec(slug);
  try {
    return !parseSpec(readSuiteFile(exported, file) ?? Buffer.alloc(0), file).steps;
  } catch (error) {
    // The runner reports an invalid spec, as a blocked run.
    if (error instanceof FileError) return false;
    throw error;
  }
}

function describeJob(
  exported: Suite,
  own: Suite,
  { handoff, commit }: Assignment,
  request: ExecRequest,
): Omit<Job, "slugs"> {
  const config = parseConfig(readSuiteFile(exported, exported.layout.config), exported.layout.config);
  const inPlace = request.inPlace ?? false;
  return {
    project: inPlace ? own.root : exported.root,
    suite: join(exported.root, exported.name),
    suiteName: exported.name,
    config,
    settings: chooseSettings(config, {
      target: handoff?.target ?? request.target,
      backend: handoff?.backend ?? request.backend,
      driver: handoff?.driver ?? request.driver,
      tier: handoff?.tier ?? request.tier,
    }),
    handoff: handoff?.id,
    // An existing build, or a copy of the working tree, is no commit that anyone could check out.
    commit: inPlace || request.original ? undefined : commit,
    inPlace,
    sandbox: handoff?.sandbox ?? request.sandbox,
    jobs: request.jobs,
    agent: request.agent,
    with: request.with,
    recordTo: request.record ? join(own.root, own.name) : undefined,
    checkout: own.root,
    findPrivate: () => findPrivatePaths(own),
    context: own.context,
    launcher: localLauncher,
  };
}

async function runAssignment(side: Side, assignment: Assignment, request: ExecRequest, spool: Spool) {
  const folder = createTempFolder(side.suite.context, "export");
  try {
    const root = join(folder.path, "project");
    await exportCommit(side.checkout, assignment.commit, root, {
      withhold: withheldPaths,
      needed: request.inPlace ? side.suite.name : undefined,
      filters: assignment.handoff?.filters,
    });
    const { context, layout, name } = side.suite;
    const kept = request.keptCopy?.take(
      root,
      layout,
      await listTree(side.checkout, assignment.commit, ".", layout.reports),
    );
    const exported = suiteAt(context, kept ?? root, name);
    const job = describeJob(exported, request.original ?? side.suite, assignment, request);
    const signature = JSON.stringify([
      assignment.commit,
      job.settings,
      job.inPlace,
      job.agent,
      job.with,
      job.recordTo,
      job.sandbox,
    ]);
    const submissions: Submission[] = [];
    const needHands: string[] = [];
    const slugs: string[] = [];
    for (const [slug, runKey] of assignment.rows) {
      const finished = spool.find(runKey, slug, signature);
      if (finished) submissions.push(finished);
      // Under `ft run` nobody else could take it, so it is run and comes back blocked.
      else (!job.with && !request.original && needsHands(exported, slug) ? needHands : slugs).push(slug);
    }
    if (!slugs.length) return { submissions, needHands };
    const progress = await request.showProgress(slugs);
    const listen: JobListener = (event) => {
      if (event.type === "finished")
        submissions.push(spool.keep(assignment.rows.get(event.slug) as string, signature, event.artifacts));
      progress.listen(event);
    };
    const ordered = [...new Set([...(request.first ?? []).filter((slug) => slugs.includes(slug)), ...slugs])];
    await runJob({ ...job, slugs: ordered }, listen, request.keptCopy).finally(() => progress.close());
    return { submissions, needHands };
  } finally {
    folder.remove();
  }
}

/** `ft exec`: takes the handed-over rows, runs them in a blind export, and delivers them in one commit. */
export async function serveHandoff(side: Side, request: ExecRequest): Promise<ExecResult> {
  sweepAbandoned(side.suite.context);
  const spool = new Spool(side);
  const assignment = await inspect(side, (snapshot) => takeAssignment(snapshot, request, spool));
  const idle = !assignment.rows.size || (request.onlyInTurn && assignment.holder !== "executor");
  const ran = idle ? { submissions: [], needHands: [] } : await runAssignment(side, assignment, request, spool);
  const submissions = [...assignment.pushed, ...ran.submissions].sort((a, b) => (a.slug < b.slug ? -1 : 1));
  const result: DeliveryResult = submissions.length
    ? await publish(side, async (snapshot) => planDelivery(snapshot, await loadRuns(snapshot), submissions))
    : { delivered: [], refused: new Map(), holder: assignment.holder };

  const kept = new Map<string, string>();
  for (const submission of submissions) {
    if (result.refused.has(submission.slug))
      kept.set(submission.slug, spool.folderOf(submission.runKey, submission.slug));
    // While the checkout is half updated the job is not finished, and the same command must still know it as its own.
    else if (!wasInterrupted(side.checkout.gitDir)) spool.discard(submission);
  }
  return { ...result, needHands: ran.needHands, kept };
}

/** Serves each handoff as it appears, until ft is stopped. A failure is told once and waited out. */
export async function watchHandoffs(
  side: Side,
  request: ExecRequest,
  intervalMs: number,
  tell: (result: ExecResult) => void,
): Promise<never> {
  let served: string | undefined;
  let lastFailure: string | undefined;
  for (; ; await sleep(intervalMs, undefined, { signal: side.suite.context.signal })) {
    let tip: string | undefined;
    try {
      tip = await withLock(side.checkout, () => fetchTip(side.checkout));
      if (!tip || tip !== served) tell(await serveHandoff(side, { ...request, onlyInTurn: true }));
      served = tip;
      lastFailure = undefined;
    } catch (error) {
      if (!(error instanceof FtError)) throw error;
      if (error.message !== lastFailure) side.suite.context.notice(`${error.message}\n${error.nextStep}`);
      lastFailure = error.message;
      // An outage may pass by itself. Anything else needs a new commit.
      if (error.exitCode !== EXIT.environment) served = tip;
    }
  }
}
