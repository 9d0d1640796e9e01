import { loadMemories } from "../memory/store.ts";
import type { Command } from "./command.ts";

export const memory: Command = {
  name: "memory",
  summary: "List this project's saved memories",
  async run({ session }) {
    const memories = await loadMemories(session.paths);
    const rows = memories.map(({ type, name, description }) => `  [${type}] ${name} — ${description}`);
    session.notify(rows.length > 0 ? [`${rows.length} memories:`, ...rows].join("\n") : "No memories saved yet.");
  },
};
