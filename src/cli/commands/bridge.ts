import type { Command } from "commander";
import { addHandOverOptions, type HandOverOptions, replyWithPrompt } from "../common/replies.ts";

export const define = (command: Command) =>
  addHandOverOptions(command.argument("<scenario...>", "slugs, numbers, or all"));

export const run = (words: string[], options: HandOverOptions) => replyWithPrompt(words, options, false);
