import type { Handoff } from "../core/formats/handoff.ts";
import { parseHandoff } from "../core/formats/handoff.ts";
import { isFinal, parseState } from "../core/formats/state.ts";
import type { LoggedCommit } from "../core/rules/changes.ts";
import { Changes } from "../core/rules/changes.ts";
import { editedMidRun } from "../core/rules/freeze.ts";
import type { Run } from "../core/rules/runs.ts";
import { findRuns, type Moment, type Runs } from "../core/rules/runs.ts";
import { fetchTip } from "../git/checkout.ts";
import { isReachable, logChanges } from "../git/history.ts";
import { readObjects } from "../git/objects.ts";
import { FileError, refused, unlessInvalid } from "../util/errors.ts";
import type { Snapshot } from "./snapshot.ts";

/** Nearly always far enough back to meet the handoff. */
const RECENT_MOVES = 12;

export interface History extends Runs {
  /** The commits looked at, newest first. */
  commits: string[];
}

/** Parses each version only when the walk reaches it. */
function* momentsOf(snapshot: Snapshot, commits: LoggedCommit[], blobs: Map<string, Buffer>): Generator<Moment> {
  const { layout, tree } = snapshot;
  const ids = new Map([layout.state, layout.handoff].map((path) => [path, tree.get(path)?.id]));
  const read = <T>(path: string, parse: (bytes: Buffer, file: string) => T): T | undefined => {
    const id = ids.get(path);
    const bytes = blobs.get(id ?? "");
    try {
      return bytes && parse(bytes, path);
    } catch (error) {
      if (error instanceof FileError && id !== tree.get(path)?.id) return undefined;
      throw error;
    }
  };
  for (const { id, changes } of commits) {
    const atTip = ids.get(layout.state) === tree.get(layout.state)?.id;
    const state = atTip ? snapshot.state : read(layout.state, parseState);
    yield { commit: id, state, handoff: read(layout.handoff, parseHandoff) };
    for (const { path, before } of changes) ids.set(path, before);
  }
}

async function walk(snapshot: Snapshot, limit: number | undefined): Promise<History> {
  const { side, layout, tip, state, tree } = snapshot;
  const { checkout } = side;
  const commits = await logChanges(
    checkout,
    [...(limit ? [`--max-count=${limit}`] : []), tip],
    [layout.state, layout.handoff],
  );
  const versions = commits.flatMap(({ changes }) => changes.map(({ before }) => before));
  const blobs = await readObjects(
    checkout,
    [tree.get(layout.handoff)?.id, ...versions].flatMap((id) => id ?? []),
  );
  const slugs = [...state.rows.values()].filter(({ status }) => !isFinal(status)).map(({ slug }) => slug);
  const runs = findRuns(slugs, momentsOf(snapshot, commits, blobs), !checkout.shallow && commits.length !== limit);
  return { ...runs, commits: commits.map(({ id }) => id) };
}

const settled = new WeakMap<Snapshot, History>();

/** Finds each unfinished row's run. A shallow clone is deepened if the handoff lies beyond it. */
export async function loadRuns(snapshot: Snapshot): Promise<History> {
  const recent = settled.get(snapshot) ?? (await walk(snapshot, RECENT_MOVES));
  if (recent.settled) {
    settled.set(snapshot, recent);
    return recent;
  }
  if (snapshot.side.checkout.shallow) await fetchTip(snapshot.side.checkout, { unshallow: true });
  return walk(snapshot, undefined);
}

export async function loadChanges(
  { side, layout, tip }: Snapshot,
  history: History,
  slugs: string[],
): Promise<Changes> {
  if (!slugs.length) return new Changes([], layout);
  const starts = new Set(slugs.map((slug) => history.bySlug.get(slug)).map((run) => run?.turn ?? run?.opened));
  const oldest = starts.has(undefined) ? undefined : history.commits.findLast((commit) => starts.has(commit));
  const range = oldest ? [tip, "--not", `${oldest}^@`] : [tip];
  return new Changes(await logChanges(side.checkout, range, [side.suite.name]), layout);
}

/** Each row's latest handoff, as it was first recorded. */
export async function findLastHandoffs({ side, layout, tip }: Snapshot): Promise<Map<string, Handoff>> {
  const commits = await logChanges(side.checkout, [tip], [layout.handoff]);
  const ids = commits.flatMap(({ changes }) => changes[0]?.after ?? []).reverse();
  const blobs = await readObjects(side.checkout, ids);
  const bySlug = new Map<string, Handoff>();
  const seen = new Set<string>();
  for (const bytes of blobs.values()) {
    const handoff = unlessInvalid(() => parseHandoff(bytes, layout.handoff));
    if (!handoff || seen.has(handoff.id)) continue;
    seen.add(handoff.id);
    for (const slug of handoff.rows) bySlug.set(slug, handoff);
  }
  return bySlug;
}

/** What was edited during a row's run, as the remote's tip shows it. */
export const editsAtTip = ({ layout, tree }: Snapshot, changes: Changes, slug: string, { handoff, turn }: Run) =>
  editedMidRun(slug, {
    layout,
    handoff,
    idOf: (path) => tree.get(path)?.id,
    sealed: tree.has(layout.sealedCriteria(slug)),
    changed: () => (turn ? changes.changedSince(turn, slug) : []),
  });

/** A frozen file of these rows that changed since they were given out, if one did. */
export async function findEditSinceTurn(snapshot: Snapshot, history: History, slugs: string[]) {
  const given = slugs.filter((slug) => history.bySlug.get(slug)?.turn);
  const changes = await loadChanges(snapshot, history, given);
  return given.flatMap((slug) => editsAtTip(snapshot, changes, slug, { turn: history.bySlug.get(slug)?.turn }))[0];
}

/** Those of the handed-over commits that the branch no longer holds. An older clone may still have them. */
export async function findRewritten({ side, tip }: Snapshot, handoffs: (Handoff | undefined)[]): Promise<Set<string>> {
  const { checkout } = side;
  const gone = new Set<string>();
  if (checkout.unshared) return gone;
  for (const commit of new Set(handoffs.flatMap((handoff) => handoff?.commit ?? []))) {
    if (await isReachable(checkout, commit, tip)) continue;
    if (checkout.shallow) await fetchTip(checkout, { unshallow: true });
    if (!(await isReachable(checkout, commit, tip))) gone.add(commit);
  }
  return gone;
}

export async function refuseRewritten(snapshot: Snapshot, handoff: Handoff | undefined): Promise<void> {
  const [commit] = await findRewritten(snapshot, [handoff]);
  if (!commit) return;
  const cause = `the handed-over commit ${commit} is not on the branch any more: its history was rewritten`;
  throw refused(cause, "Have the leader run `ft reclaim`, then hand over again.");
}
