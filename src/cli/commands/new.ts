import { type Command, Option } from "commander";
import { ftCommand } from "../../exchange/snapshot.ts";
import { describeSaved } from "../../setup/describe-saved.ts";
import { Draft } from "../../setup/draft.ts";
import { addNewScenario, KINDS, type Kind } from "../../setup/new-scenario.ts";
import { locateSuite } from "../../suite/locate.ts";
import { printable } from "../../support/words.ts";
import type { CommonOptions, Reply } from "../command.ts";

export const define = (command: Command) =>
  command
    .argument("<name...>", "a few words; ft puts the next number in front")
    .addOption(new Option("--kind <kind>", "the steps to start from (default: what the suite uses)").choices(KINDS));

export async function run(words: string[], { dir, kind }: CommonOptions & { kind?: Kind }): Promise<Reply> {
  const suite = locateSuite(dir);
  const draft = new Draft(suite);
  const slug = addNewScenario(draft, words.join(" "), kind);
  const saved = draft.save();
  const next = `Replace each TODO, then run \`${ftCommand(suite, "run", slug)}\`. Until then the scenario fails.`;
  return {
    json: { slug, ...saved, notes: draft.notes },
    text: printable([...describeSaved(saved, suite.layout), "", next, ...draft.notes].join("\n")),
  };
}
