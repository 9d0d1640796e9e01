import { setTimeout as sleep } from "node:timers/promises";
import { pushCommit } from "../git/checkout.ts";
import { type Change, createCommit } from "../git/commit.ts";
import { fastForward } from "../git/fast-forward.ts";
import { countCommits } from "../git/history.ts";
import { withLock } from "../git/lock.ts";
import { environmentFailed } from "../util/errors.ts";
import { type Side, type Snapshot, takeSnapshot } from "./snapshot.ts";

export interface Move<Result> {
  /** Absent when there is nothing to commit. */
  change?: Change | undefined;
  result: Result;
  /** Files edited in the checkout whose edits this move makes too. */
  absorbed?: string[];
}

const MOST_ATTEMPTS = 60;
const MOST_LOCKED_ATTEMPTS = 6;

export async function updateCheckout({ checkout }: Side, tip: string, absorbed?: string[]): Promise<void> {
  const obstacle = await fastForward(checkout, tip, absorbed);
  if (!obstacle) return;
  const pull = `git pull --rebase --autostash ${checkout.remote} ${checkout.branch}`;
  checkout.context.notice(
    `The checkout is behind the remote and was left as it is: ${obstacle}. Catch up with \`${pull}\`.`,
  );
}

/**
 * Plays one move: decides it on the remote's tip, commits and pushes it, then fast-forwards the checkout.
 * The push is the only step that changes anything shared. After a lost race the move is decided again on the new tip.
 */
export function publish<Result>(side: Side, decide: (snapshot: Snapshot) => Promise<Move<Result>>): Promise<Result> {
  const { checkout } = side;
  const finish = async (tip: string, { result, absorbed }: Move<Result>) => {
    await updateCheckout(side, tip, absorbed);
    return result;
  };
  return withLock(checkout, async () => {
    let snapshot = await takeSnapshot(side);
    for (let attempt = 1, locked = 0; ; attempt++) {
      const move = await decide(snapshot);
      const { change } = move;
      if (!change) return finish(snapshot.tip, move);
      const commit = await createCommit(checkout, snapshot.tip, change);
      const objection = await pushCommit(checkout, commit);
      if (objection === undefined) return finish(commit, move);

      await sleep(Math.random() * Math.min(attempt * 60, 1000));
      const before = snapshot.tip;
      snapshot = await takeSnapshot(side);
      const moved = snapshot.tip !== before;
      // The remote may have taken the commit and then dropped the connection.
      if (moved && (await countCommits(checkout, snapshot.tip, commit)) === 0) return finish(snapshot.tip, move);
      const busy = /cannot lock ref|failed to update ref/.test(objection) && ++locked < MOST_LOCKED_ATTEMPTS;
      if (!(moved || busy) || attempt === MOST_ATTEMPTS) {
        const cause = `the push to ${checkout.remote} was refused: ${objection}`;
        throw environmentFailed(cause, "Nothing was changed. Mend that, then run the same command again.");
      }
    }
  });
}

/** Reads the remote's suite without changing anything. */
export const inspect = <Result>(side: Side, read: (snapshot: Snapshot) => Promise<Result>) =>
  withLock(side.checkout, async () => read(await takeSnapshot(side)));
