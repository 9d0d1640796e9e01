import { join } from "node:path";
import { loadRuns } from "../../exchange/load-runs.ts";
import { inspect, publish } from "../../exchange/publish.ts";
import type { Side } from "../../exchange/snapshot.ts";
import { wasInterrupted } from "../../git/fast-forward.ts";
import { chooseTarget, parseConfig } from "../../suite/config.ts";
import { readSuiteFile, type Suite, suiteAt } from "../../suite/locate.ts";
import { parseSpec } from "../../suite/spec.ts";
import { createTempFolder } from "../../support/cleanup.ts";
import { FileError } from "../../support/errors.ts";
import type { Job, JobListener } from "../job.ts";
import { runJob } from "../run-job.ts";
import { exportBlind } from "./blind-export.ts";
import { type Parcel, planDelivery, type Receipt } from "./deliver.ts";
import { Spool } from "./spool.ts";
import { type Assignment, type AssignmentRequest, takeAssignment } from "./take-assignment.ts";

export interface Progress {
  listen: JobListener;
  close(): void | Promise<void>;
}

export interface ExecRequest extends AssignmentRequest, Pick<Job, "agent" | "jobs" | "with"> {
  inPlace?: boolean | undefined;
  record?: boolean | undefined;
  /** Runs nothing unless the executor holds the turn. */
  onlyInTurn?: boolean;
  /** Under `ft run`: the user's own suite, of which this clone is a throwaway copy. */
  original?: Suite;
  showProgress(slugs: string[]): Progress | Promise<Progress>;
}

export interface ExecResult extends Receipt {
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
    settings: {
      target: chooseTarget(config, handoff?.target ?? request.target),
      backend: handoff?.backend ?? request.backend ?? "anthropic",
      tier: handoff?.tier ?? request.tier ?? "scripted",
    },
    handoff: handoff?.id,
    // An existing build, or a copy of the working tree, is no commit that anyone could check out.
    commit: inPlace || request.original ? undefined : commit,
    inPlace,
    jobs: request.jobs,
    agent: request.agent,
    with: request.with,
    recordTo: request.record ? join(own.root, own.name) : undefined,
    checkout: own.root,
  };
}

async function runAssignment(side: Side, assignment: Assignment, request: ExecRequest, spool: Spool) {
  const folder = createTempFolder("export");
  try {
    const root = join(folder.path, "project");
    await exportBlind(side.checkout.root, assignment.commit, root);
    const exported = suiteAt(root, side.suite.name);
    const job = describeJob(exported, request.original ?? side.suite, assignment, request);
    const signature = JSON.stringify([assignment.commit, job.settings, job.inPlace, job.agent, job.with, job.recordTo]);
    const parcels: Parcel[] = [];
    const needHands: string[] = [];
    const slugs: string[] = [];
    for (const [slug, runKey] of assignment.rows) {
      const finished = spool.find(runKey, slug, signature);
      if (finished) parcels.push(finished);
      // Under `ft run` nobody else could take it, so it is run and comes back blocked.
      else (!job.with && !request.original && needsHands(exported, slug) ? needHands : slugs).push(slug);
    }
    if (!slugs.length) return { parcels, needHands };
    const progress = await request.showProgress(slugs);
    await runJob({ ...job, slugs }, (event) => {
      if (event.type === "finished")
        parcels.push(spool.keep(assignment.rows.get(event.slug) as string, signature, event.artifacts));
      progress.listen(event);
    }).finally(() => progress.close());
    return { parcels, needHands };
  } finally {
    folder.remove();
  }
}

/** `ft exec`: takes the handed-over rows, runs them in a blind export, and delivers them in one commit. */
export async function serveHandoff(side: Side, request: ExecRequest): Promise<ExecResult> {
  const spool = new Spool(side);
  const assignment = await inspect(side, (snapshot) => takeAssignment(snapshot, request, spool));
  const idle = !assignment.rows.size || (request.onlyInTurn && assignment.holder !== "executor");
  const ran = idle ? { parcels: [], needHands: [] } : await runAssignment(side, assignment, request, spool);
  const parcels = [...assignment.pushed, ...ran.parcels].sort((a, b) => (a.slug < b.slug ? -1 : 1));
  const receipt: Receipt = parcels.length
    ? await publish(side, async (snapshot) => planDelivery(snapshot, await loadRuns(snapshot), parcels))
    : { delivered: [], refused: new Map(), holder: assignment.holder };

  const kept = new Map<string, string>();
  for (const parcel of parcels) {
    if (receipt.refused.has(parcel.slug)) kept.set(parcel.slug, spool.folderOf(parcel.runKey, parcel.slug));
    // While the checkout is half updated the job is not finished, and the same command must still know it as its own.
    else if (!wasInterrupted(side.checkout.gitDir)) spool.discard(parcel);
  }
  return { ...receipt, needHands: ran.needHands, kept };
}
