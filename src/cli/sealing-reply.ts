import type { Sealing } from "../seal/seal-suite.ts";
import type { Suite } from "../suite/locate.ts";
import { EXIT } from "../support/errors.ts";
import { notice } from "../support/notice.ts";
import { plural, shellWord } from "../support/words.ts";
import type { Reply } from "./command.ts";

export const askToCommit = ({ name }: Suite) => `Commit and push the change: git add ${shellWord(`:/${name}`)}`;

/** What `ft seal` and `ft unseal --edit` answer. */
export function replyWithSealing(suite: Suite, sealing: Sealing): Reply {
  const { scenarios, recipients, changed, warnings } = sealing;
  for (const warning of warnings) notice(`Warning: ${warning}`);
  // Named in full, so that a key which someone else slipped into the list is seen.
  const keys = [`Sealed to ${plural(recipients.length, "key")}:`, ...recipients.map((key) => `  ${key}`)];
  const lines = [
    ...scenarios.map(({ slug, action, reason }) => `${action.padEnd(9)}  ${slug}${reason ? `: ${reason}` : ""}`),
    ...(changed.length ? [...keys, askToCommit(suite)] : ["Nothing was changed."]),
  ];
  const exitCode = scenarios.some(({ reason }) => reason) ? EXIT.refused : EXIT.ok;
  return { json: sealing, text: lines.join("\n"), exitCode };
}
