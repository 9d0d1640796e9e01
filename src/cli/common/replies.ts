import type { Command } from "commander";
import type { DeliveryResult } from "../../commands/executor/deliver.ts";
import { handOver } from "../../commands/leader/hand-over.ts";
import type { Sealing } from "../../commands/seal/seal-suite.ts";
import type { RunSettings } from "../../core/formats/settings.ts";
import { openSide } from "../../remote/snapshot.ts";
import { locateSuite, type Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { EXIT } from "../../util/errors.ts";
import { listed, plural, shellWord } from "../../util/text.ts";
import type { CommonOptions, Reply } from "./command.ts";
import { addSettings } from "./options.ts";

export interface HandOverOptions extends CommonOptions, Partial<RunSettings> {
  sandbox?: boolean;
  here?: boolean;
  lang: string;
  stale?: boolean;
}

export const addHandOverOptions = (command: Command) =>
  addSettings(command)
    .option("--sandbox", "accept only evidence from a confined run")
    .option("--here", "move the suite to the current branch")
    .option("--lang <code>", "the prompt's language: en, fr, or one that the suite has a template for", "en");

/** What `bridge` and `rerun` share. Only the prompt goes to stdout, so that it pipes to a clipboard. */
export async function replyWithPrompt(
  context: Context,
  words: string[],
  options: HandOverOptions,
  rerun: boolean,
): Promise<Reply> {
  const side = await openSide(locateSuite(context, options.dir), { anyBranch: options.here ?? false });
  const { slugs, handoff, prompt, repeated } = await handOver(side, { ...options, words, rerun });
  if (!slugs.length) context.notice("No row is stale.");
  else
    context.notice(
      `${repeated ? "Already handed over" : "Handed over"}: ${listed(slugs)}. Give the executor this prompt.`,
    );
  return { json: { slugs, handoff: handoff ?? null, prompt, repeated }, text: prompt };
}

/** What `exec` and `submit` answer. It holds no verdict: the executor does not know one. */
export function replyWithDelivery({ delivered, refused, holder }: DeliveryResult): Reply {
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

export const askToCommit = ({ name }: Suite) => `Commit and push the change: git add ${shellWord(`:/${name}`)}`;

/** What `ft seal` and `ft unseal --edit` answer. */
export function replyWithSealing(suite: Suite, sealing: Sealing): Reply {
  const { scenarios, recipients, changed, warnings } = sealing;
  for (const warning of warnings) suite.context.notice(`Warning: ${warning}`);
  // Named in full, so that a key which someone else slipped into the list is seen.
  const keys = [`Sealed to ${plural(recipients.length, "key")}:`, ...recipients.map((key) => `  ${key}`)];
  const lines = [
    ...scenarios.map(({ slug, action, reason }) => `${action.padEnd(9)}  ${slug}${reason ? `: ${reason}` : ""}`),
    ...(changed.length ? [...keys, askToCommit(suite)] : ["Nothing was changed."]),
  ];
  const exitCode = scenarios.some(({ reason }) => reason) ? EXIT.refused : EXIT.ok;
  return { json: sealing, text: lines.join("\n"), exitCode };
}
