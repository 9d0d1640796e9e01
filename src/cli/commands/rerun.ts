import type { Command } from "commander";
import type { Context } from "../../util/context.ts";
import { invalid } from "../../util/errors.ts";
import { addHandOverOptions, type HandOverOptions, replyWithPrompt } from "../common/replies.ts";

export const define = (command: Command) =>
  addHandOverOptions(command.argument("[scenario...]", "slugs, numbers, or all")).option(
    "--stale",
    "only the rows whose verdict is stale",
  );

export function run(words: string[], options: HandOverOptions, context: Context) {
  if (!words.length && !options.stale) throw invalid("no scenario was named", "Name one, or say `all` or --stale.");
  return replyWithPrompt(context, words, options, true);
}
