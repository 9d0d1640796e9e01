import type { Command } from "./command.ts";

export const clear: Command = {
  name: "clear",
  summary: "Start a new conversation",
  async run(chat) {
    chat.clear();
    chat.session.notify("Conversation cleared.");
  },
};
