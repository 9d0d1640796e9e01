import { type Command, Option } from "commander";
import { editFiles, openDraft } from "../../commands/seal/drafts.ts";
import { sealSuite } from "../../commands/seal/seal-suite.ts";
import { openSealed, unsealPermanently } from "../../commands/seal/unseal.ts";
import { readText } from "../../core/formats/text.ts";
import { ftCommand, locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { listed, printable } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { askToCommit, replyWithSealing } from "../common/replies.ts";

interface Options extends CommonOptions {
  edit?: boolean;
  print?: boolean;
  permanently?: boolean;
}

export const define = (command: Command) =>
  command
    .argument("<scenario...>", "slugs, numbers, or all")
    .addOption(new Option("--edit", "open the draft in $EDITOR, then seal it").conflicts(["print", "permanently"]))
    .addOption(new Option("--print", "print the criteria and write nothing").conflicts("permanently"))
    .option("--permanently", "put criteria and verdicts back in clear, to be committed");

export async function run(
  words: string[],
  { dir, edit, print, permanently }: Options,
  context: Context,
): Promise<Reply> {
  const suite = locateSuite(context, dir);
  const { sealState, opened } = await openSealed(suite, words);
  const slugs = opened.map(({ slug }) => slug);
  if (print) {
    const scenarios = opened.map(({ slug, text }) => ({ slug, text: readText(text, suite.layout.criteria(slug)) }));
    const texts = scenarios.map(({ slug, text }) => (scenarios.length > 1 ? `==> ${slug}\n${text}` : text));
    return { json: { scenarios }, text: printable(texts.join("\n")) };
  }
  if (permanently) {
    const changed = await unsealPermanently(sealState, opened);
    return {
      json: { scenarios: slugs.map((slug) => ({ slug, action: "unsealed" })), changed },
      text: `In clear again: ${listed(slugs)}. Once that is pushed, any executor can read it.\n${askToCommit(suite)}`,
    };
  }
  const scenarios = [];
  for (const { slug, text } of opened) scenarios.push({ slug, draft: await openDraft(sealState, slug, text) });
  const drafts = scenarios.map(({ draft }) => draft);
  if (edit) {
    editFiles(context, drafts);
    return replyWithSealing(suite, await sealSuite(suite, slugs, []));
  }
  context.notice(`Edit the draft, which git cannot commit, then run \`${ftCommand(suite, "seal", ...words)}\`.`);
  return { json: { scenarios }, text: drafts.join("\n") };
}
