import type { Command } from "./command.ts";

export const plan: Command = {
  name: "plan",
  usage: "[task]",
  summary: "Enter or leave plan mode",
  async run(chat, task, signal) {
    const { permissions, notify } = chat.session;
    if (permissions.plan && !task) {
      permissions.plan = undefined;
      return notify(`Exited plan mode → ${permissions.mode} mode`);
    }
    notify(`Entered plan mode. Plan file: ${permissions.startPlanning("user")}`);
    if (task) await chat.send(task, signal);
  },
};
