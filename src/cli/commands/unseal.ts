import { type Command, Option } from "commander";
import { ftCommand } from "../../exchange/snapshot.ts";
import { openDraft } from "../../seal/drafts.ts";
import { editFiles } from "../../seal/editor.ts";
import { sealSuite } from "../../seal/seal-suite.ts";
import { openSealed, unsealPermanently } from "../../seal/unseal.ts";
import { locateSuite } from "../../suite/locate.ts";
import { readText } from "../../suite/text.ts";
import { notice } from "../../support/notice.ts";
import { listed, printable } from "../../support/words.ts";
import type { CommonOptions, Reply } from "../command.ts";
import { askToCommit, replyWithSealing } from "../sealing-reply.ts";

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

export async function run(words: string[], { dir, edit, print, permanently }: Options): Promise<Reply> {
  const suite = locateSuite(dir);
  const { desk, opened } = await openSealed(suite, words);
  const slugs = opened.map(({ slug }) => slug);
  if (print) {
    const scenarios = opened.map(({ slug, text }) => ({ slug, text: readText(text, suite.layout.criteria(slug)) }));
    const texts = scenarios.map(({ slug, text }) => (scenarios.length > 1 ? `==> ${slug}\n${text}` : text));
    return { json: { scenarios }, text: printable(texts.join("\n")) };
  }
  if (permanently) {
    const changed = await unsealPermanently(desk, opened);
    return {
      json: { scenarios: slugs.map((slug) => ({ slug, action: "unsealed" })), changed },
      text: `In clear again: ${listed(slugs)}. Once that is pushed, any executor can read it.\n${askToCommit(suite)}`,
    };
  }
  const scenarios = [];
  for (const { slug, text } of opened) scenarios.push({ slug, draft: await openDraft(desk, slug, text) });
  const drafts = scenarios.map(({ draft }) => draft);
  if (edit) {
    editFiles(drafts);
    return replyWithSealing(suite, await sealSuite(suite, slugs, []));
  }
  notice(`Edit the draft, which git cannot commit, then run \`${ftCommand(suite, "seal", ...words)}\`.`);
  return { json: { scenarios }, text: drafts.join("\n") };
}
