import { compact as compactHistory } from "../core/compaction.ts";
import type { Command } from "./command.ts";

export const compact: Command = {
  name: "compact",
  usage: "[what to keep]",
  summary: "Replace the history with a summary",
  async run(chat, focus, signal) {
    if (chat.context.history.length === 0) return chat.session.notify("There is nothing to compact yet.");
    await compactHistory(chat, signal, focus);
    await chat.save();
  },
};
