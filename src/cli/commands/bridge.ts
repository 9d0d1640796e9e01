import type { Command } from "commander";
import type { Context } from "../../util/context.ts";
import { addHandOverOptions, type HandOverOptions, replyWithPrompt } from "../common/replies.ts";

export const define = (command: Command) =>
  addHandOverOptions(command.argument("<scenario...>", "slugs, numbers, or all"));

export const run = (words: string[], options: HandOverOptions, context: Context) =>
  replyWithPrompt(context, words, options, false);
