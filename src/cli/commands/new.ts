import { type Command, Option } from "commander";
import { Draft, describeSaved } from "../../commands/setup/files/draft.ts";
import { addNewScenario, KINDS, type Kind } from "../../commands/setup/new-scenario.ts";
import { ftCommand, locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { printable } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";

export const define = (command: Command) =>
  command
    .argument("<name...>", "a few words; ft puts the next number in front")
    .addOption(new Option("--kind <kind>", "the steps to start from (default: what the suite uses)").choices(KINDS));

export async function run(
  words: string[],
  { dir, kind }: CommonOptions & { kind?: Kind },
  context: Context,
): Promise<Reply> {
  const suite = locateSuite(context, dir);
  const draft = new Draft(suite);
  const slug = addNewScenario(draft, words.join(" "), kind);
  const saved = draft.save();
  const next = `Replace each TODO, then run \`${ftCommand(suite, "run", slug)}\`. Until then the scenario fails.`;
  return {
    json: { slug, ...saved, notes: draft.notes },
    text: printable([...describeSaved(saved, suite.layout), "", next, ...draft.notes].join("\n")),
  };
}
