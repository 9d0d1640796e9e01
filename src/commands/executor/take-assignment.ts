import type { Handoff } from "../../core/formats/handoff.ts";
import type { RunSettings } from "../../core/formats/settings.ts";
import type { Holder } from "../../core/formats/state.ts";
import { chooseSlugs, meansAll } from "../../core/rules/choose-slugs.ts";
import { keyOf } from "../../core/rules/runs.ts";
import { findEditSinceTurn, type History, loadRuns, refuseRewritten } from "../../remote/history.ts";
import { updateCheckout } from "../../remote/publish.ts";
import { requireListedKey } from "../../remote/signers.ts";
import { hasSpec, requireSpec, type Snapshot } from "../../remote/snapshot.ts";
import { refused } from "../../util/errors.ts";
import { isOnBranch, type Submission, whyNotOut } from "./deliver.ts";
import type { Spool } from "./spool.ts";

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export interface AssignmentRequest extends Partial<RunSettings> {
  words: string[];
  shard?: Shard | undefined;
}

export interface Assignment {
  holder: Holder;
  handoff: Handoff | undefined;
  commit: string;
  /** The rows to run, each with the key of its run. */
  rows: Map<string, string>;
  /** Pushed by an `exec` that was killed before it could say so. */
  pushed: Submission[];
}

/** Divides the recorded list, not the pending rows, so that a shard's share never depends on the others' progress. */
function inShard(snapshot: Snapshot, history: History, shard: Shard | undefined): (slug: string) => boolean {
  if (!shard) return () => true;
  const list = history.current?.rows ?? [...snapshot.state.rows.keys()];
  const share = new Set(list.filter((_, position) => position % shard.count === shard.index - 1));
  return (slug) => share.has(slug);
}

function refuseOtherSettings(request: AssignmentRequest, handoff: Handoff | undefined): void {
  for (const key of ["target", "backend", "driver", "tier"] as const) {
    const asked = handoff?.[key];
    if (!asked || (request[key] ?? asked) === asked) continue;
    throw refused(
      `the handoff asks for the ${key} ${asked}, so evidence from ${request[key]} would be unusable`,
      `Leave out --${key}, or have the leader reclaim the turn and hand over with --${key} ${request[key]}.`,
    );
  }
}

/**
 * When the turn was given by hand, no commit is recorded, so the branch's tip is run. If a scenario was edited there
 * and restored before the verdict, the freeze would miss it. So it is refused now.
 */
async function refuseEdited(snapshot: Snapshot, history: History, slugs: string[]): Promise<void> {
  const edited = await findEditSinceTurn(snapshot, history, slugs);
  if (edited)
    throw refused(
      `${edited} was edited after the turn was given`,
      "Have the leader run `ft reclaim`, then `ft bridge`.",
    );
}

export async function takeAssignment(
  snapshot: Snapshot,
  request: AssignmentRequest,
  spool: Spool,
): Promise<Assignment> {
  const { side, state, tip } = snapshot;
  const history = await loadRuns(snapshot);
  const handoff = history.current;
  const assignment: Assignment = {
    holder: state.holder,
    handoff,
    commit: handoff?.commit ?? tip,
    rows: new Map(),
    pushed: [],
  };
  const named = !meansAll(request.words);
  for (const slug of chooseSlugs(request.words, state.rows.keys()).filter(inShard(snapshot, history, request.shard))) {
    const runKey = keyOf(history.bySlug.get(slug));
    const refusal = whyNotOut(snapshot, history, slug);
    const submission = refusal && state.rows.get(slug)?.status === "done" ? spool.find(runKey, slug) : undefined;
    if (submission && isOnBranch(snapshot, submission.files)) assignment.pushed.push(submission);
    else if (refusal && named && !request.shard)
      throw refused(`${slug} is not yours to run: ${refusal}`, "Ask the leader to hand it over.");
    else if (!refusal && named) requireSpec(snapshot, slug);
    if (!refusal && hasSpec(snapshot, slug)) assignment.rows.set(slug, runKey);
  }
  await updateCheckout(side, tip);
  if (!assignment.rows.size) return assignment;

  refuseOtherSettings(request, handoff);
  if (!handoff) await refuseEdited(snapshot, history, [...assignment.rows.keys()]);
  await refuseRewritten(snapshot, handoff);
  await requireListedKey(snapshot, "executor");
  return assignment;
}
