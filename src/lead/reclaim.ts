import { loadRuns } from "../exchange/load-runs.ts";
import { publish } from "../exchange/publish.ts";
import { ftCommand, type Side } from "../exchange/snapshot.ts";
import type { Change } from "../git/commit.ts";
import { editState } from "../suite/edit-state.ts";
import { formatHandoff } from "../suite/handoff.ts";
import { refused } from "../support/errors.ts";

/** Takes the turn back. Returns the unanswered rows, whose handoff is now void. */
export function reclaim(side: Side): Promise<string[]> {
  return publish(side, async (snapshot) => {
    const { state, layout } = snapshot;
    if (state.holder === "leading") {
      throw refused("the leader holds the turn already", `See \`${ftCommand(side.suite, "next")}\`.`);
    }
    const { current } = await loadRuns(snapshot);
    const voided = current?.rows.filter((slug) => state.rows.get(slug)?.status === "pending") ?? [];
    const branch = side.anyBranch ? side.checkout.branch : undefined;
    const files: Change["files"] = new Map([[layout.state, editState(state, { holder: "leading", branch })]]);
    if (current && voided.length) files.set(layout.handoff, formatHandoff({ ...current, void: voided }));
    return { change: { message: "test(functional): reclaim the turn", files }, result: voided };
  });
}
