import type { Receipt } from "../execute/handoff/deliver.ts";
import { EXIT } from "../support/errors.ts";
import { listed } from "../support/words.ts";
import type { Reply } from "./command.ts";

/** What `exec` and `submit` answer. It holds no verdict: the executor does not know one. */
export function replyWithReceipt({ delivered, refused, holder }: Receipt): Reply {
  const turn = holder === "leading" ? "It is the leader's turn." : "The executor still holds the turn.";
  return {
    json: {
      holder,
      scenarios: delivered.map((slug) => ({ slug, status: "done" })),
      refused: [...refused].map(([slug, reason]) => ({ slug, reason })),
    },
    text: `${delivered.length ? `Pushed the evidence for ${listed(delivered)}.` : "Nothing was pushed."} ${turn}`,
    exitCode: refused.size ? EXIT.refused : EXIT.ok,
  };
}
