import type { Command } from "commander";
import { type CellOptions, chooseCell, openSource, type SourceOptions } from "../../report/gather/open-source.ts";
import { viewRun } from "../../report/gather/run-view.ts";
import type { Context } from "../../util/context.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { addRunChoice } from "../common/options.ts";
import { formatRun } from "../terminal/show.ts";

type Options = CommonOptions & SourceOptions & CellOptions & { full?: boolean };

export const define = (command: Command) =>
  addRunChoice(command.argument("<scenario>", "a slug or a number")).option("--full", "do not shorten long output");

export async function run(words: string[], options: Options, context: Context): Promise<Reply> {
  const source = openSource(context, words, options);
  const view = await viewRun(source, chooseCell(source, options), { unseal: true });
  const { slug, column, mark, message, remarks, facts, repeat, assertions, actions, transcript, evidence } = view;
  if (mark === "pending" && !evidence.length && !options.from && !options.last) {
    context.notice("To see what `ft run` did here, add --last.");
  }
  const files = evidence.map(({ file }) => file);
  return {
    json: {
      slug,
      column,
      mark,
      message,
      cause: view.cause,
      notApplicable: view.notApplicable,
      remarks,
      facts,
      repeat,
      assertions,
      actions,
      transcript,
      files,
    },
    text: options.json ? "" : formatRun(view, options),
  };
}
