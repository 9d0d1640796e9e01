import type { Command } from "commander";
import { openSide } from "../exchange/snapshot.ts";
import { handOver } from "../lead/hand-over.ts";
import { locateSuite } from "../suite/locate.ts";
import type { RunSettings } from "../suite/settings.ts";
import { notice } from "../support/notice.ts";
import { listed } from "../support/words.ts";
import type { CommonOptions, Reply } from "./command.ts";
import { addSettings } from "./options.ts";

export interface HandOverOptions extends CommonOptions, Partial<RunSettings> {
  here?: boolean;
  lang: string;
  stale?: boolean;
}

export const addHandOverOptions = (command: Command) =>
  addSettings(command)
    .option("--here", "move the suite to the current branch")
    .option("--lang <code>", "the prompt's language: en, fr, or one that the suite has a template for", "en");

/** What `bridge` and `rerun` share. Only the prompt goes to stdout, so that it pipes to a clipboard. */
export async function replyWithPrompt(words: string[], options: HandOverOptions, rerun: boolean): Promise<Reply> {
  const side = await openSide(locateSuite(options.dir), { anyBranch: options.here ?? false });
  const { slugs, handoff, prompt, repeated } = await handOver(side, { ...options, words, rerun });
  if (!slugs.length) notice("No row is stale.");
  else notice(`${repeated ? "Already handed over" : "Handed over"}: ${listed(slugs)}. Give the executor this prompt.`);
  return { json: { slugs, handoff: handoff ?? null, prompt, repeated }, text: prompt };
}
