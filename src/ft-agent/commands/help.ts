import type { Command } from "./command.ts";

const OTHER_INPUT = [
  ["/<skill> [arguments]", "Run a skill"],
  ["Ctrl+C", "Stop the turn, goal or loop"],
  ["exit, Ctrl+D", "Leave"],
];

export const createHelp = (commands: Command[]): Command => ({
  name: "help",
  summary: "Show this list",
  async run({ session }) {
    const rows = [...commands.map(({ name, usage = "", summary }) => [`/${name} ${usage}`, summary]), ...OTHER_INPUT];
    session.print(rows.map(([input = "", summary]) => `  ${input.padEnd(28)}${summary}`).join("\n"));
  },
});
