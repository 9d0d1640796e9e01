import type { Command } from "commander";
import { compileDossier } from "../../report/gather/dossier.ts";
import { type CellOptions, chooseCell, openSource, type SourceOptions } from "../../report/gather/open-source.ts";
import { formatDossier } from "../../report/show.ts";
import { notice } from "../../support/notice.ts";
import type { CommonOptions, Reply } from "../command.ts";
import { addRunChoice } from "../source-options.ts";

type Options = CommonOptions & SourceOptions & CellOptions & { full?: boolean };

export const define = (command: Command) =>
  addRunChoice(command.argument("<scenario>", "a slug or a number")).option("--full", "do not shorten long output");

export async function run(words: string[], options: Options): Promise<Reply> {
  const source = openSource(words, options);
  const dossier = await compileDossier(source, chooseCell(source, options), { unseal: true });
  const { slug, column, mark, message, remarks, facts, repeat, findings, actions, transcript, evidence } = dossier;
  if (mark === "pending" && !evidence.length && !options.from) {
    notice(`To see a run made here, keep it with \`ft run ${slug} --out DIR\`, then add --from DIR.`);
  }
  const files = evidence.map(({ file }) => file);
  return {
    json: { slug, column, mark, message, remarks, facts, repeat, assertions: findings, actions, transcript, files },
    text: options.json ? "" : formatDossier(dossier, options),
  };
}
