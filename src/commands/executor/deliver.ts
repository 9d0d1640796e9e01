import { blobId } from "../../core/formats/blob.ts";
import { editState } from "../../core/formats/edit-state.ts";
import type { Holder } from "../../core/formats/state.ts";
import { isOut, keyOf } from "../../core/rules/runs.ts";
import type { Change } from "../../git/commit.ts";
import type { History } from "../../remote/history.ts";
import type { Move } from "../../remote/publish.ts";
import { hasSpec, type Snapshot } from "../../remote/snapshot.ts";
import { listed } from "../../util/text.ts";

/** One scenario's artifacts, ready to push. */
export interface Submission {
  slug: string;
  /** The run that they were made for. */
  runKey: string;
  /** By path from the repository's root. */
  files: Map<string, Buffer>;
}

export interface DeliveryResult {
  /** On the remote branch now, by this push or an earlier one. */
  delivered: string[];
  /** Why each of the others was not taken. */
  refused: Map<string, string>;
  holder: Holder;
}

export const isOnBranch = ({ tree, tip }: Snapshot, files: Submission["files"]) =>
  files.size > 0 && [...files].every(([path, bytes]) => tree.get(path)?.id === blobId(bytes, tip));

/** Why the executor may not deliver this row, if it may not. */
export function whyNotOut({ state }: Snapshot, history: History, slug: string): string | undefined {
  const status = state.rows.get(slug)?.status;
  if (status !== "pending") return `it is ${status ?? "no longer in STATE.md"}, not pending`;
  if (isOut(history, slug)) return undefined;
  return history.current?.void?.includes(slug)
    ? `the leader reclaimed it from handoff ${history.current.id}`
    : `it is not in handoff ${history.current?.id}`;
}

/** Decided again on every new tip, so that a handoff superseded in the meantime is noticed. */
export function planDelivery(snapshot: Snapshot, history: History, submissions: Submission[]): Move<DeliveryResult> {
  const { state, layout } = snapshot;
  const result: DeliveryResult = { delivered: [], refused: new Map(), holder: state.holder };
  const files: Change["files"] = new Map();
  const statuses = new Map<string, "done">();
  for (const submission of submissions) {
    const { slug } = submission;
    const pending = state.rows.get(slug)?.status === "pending";
    const superseded =
      keyOf(history.bySlug.get(slug)) !== submission.runKey && "its handoff was superseded by a newer one";
    const refusal = whyNotOut(snapshot, history, slug) ?? superseded;
    if (refusal && (pending || !isOnBranch(snapshot, submission.files))) {
      result.refused.set(slug, refusal);
      continue;
    }
    result.delivered.push(slug);
    if (!pending) continue;
    statuses.set(slug, "done");
    for (const { path } of snapshot.reports.get(slug) ?? []) files.set(path, null);
    for (const [path, bytes] of submission.files) files.set(path, bytes);
  }
  if (!statuses.size) return { result };

  // With no record there is no list to finish, so the turn goes back at once, as it does by hand.
  const owed = history.current?.rows.some(
    (slug) => !statuses.has(slug) && !whyNotOut(snapshot, history, slug) && hasSpec(snapshot, slug),
  );
  result.holder = owed ? state.holder : "leading";
  files.set(layout.state, editState(state, { holder: result.holder, statuses }));
  const message = `test(functional): deliver ${listed([...statuses.keys()], 3)}`;
  return { change: { message, files, signed: snapshot.tree.has(layout.signers) }, result };
}
