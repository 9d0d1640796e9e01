import { randomUUID } from "node:crypto";
import { compact } from "../core/turn.ts";
import { describeTokens, dollars, tokensIn } from "../model/model.ts";
import { loadSkills, type Skill, skillPrompt } from "../project/definitions.ts";
import { loadMemories } from "../project/memory.ts";
import { AgentError } from "../support/errors.ts";
import { reminder } from "../support/text.ts";
import { runForkedSkill } from "../tools/delegation.ts";
import { runGoal, runLoop } from "./autonomy.ts";
import type { Chat } from "./chat.ts";

interface Command {
  name: string;
  /** How its arguments are written, for `/help`. */
  usage?: string;
  summary: string;
  run(chat: Chat, args: string, signal: AbortSignal): Promise<void>;
}

/** The last rows of `/help`. */
const OTHER_INPUT = [
  ["/<skill> [arguments]", "Run a skill"],
  ["Ctrl+C", "Stop the turn, goal or loop"],
  ["exit, Ctrl+D", "Leave"],
];

const COMMANDS: Command[] = [
  {
    name: "clear",
    summary: "Start a new conversation",
    async run(chat) {
      chat.clear();
      chat.session.notify("Conversation cleared.");
    },
  },
  {
    name: "compact",
    usage: "[what to keep]",
    summary: "Replace the history with a summary",
    async run(chat, focus, signal) {
      if (chat.context.history.length === 0) return chat.session.notify("There is nothing to compact yet.");
      await compact(chat, signal, focus);
      await chat.save();
    },
  },
  {
    name: "cost",
    summary: "Show tokens and estimated cost",
    async run({ session: { meter, notify } }) {
      const { conversation, sideQueries, total, limits } = meter;
      const cost = dollars(meter.costOf(conversation));
      const lines = [`Tokens: ${describeTokens(conversation)}`, `Estimated cost: ${cost}`];
      if (tokensIn(sideQueries) > 0) {
        lines.push(`Side queries, on top: ${describeTokens(sideQueries)} (${dollars(meter.costOf(sideQueries))})`);
      }
      if (limits.maxCost) lines.push(`Budget: ${dollars(meter.costOf(total))} of $${limits.maxCost} spent`);
      notify(lines.join("\n  "));
    },
  },
  { name: "goal", usage: "<condition>", summary: "Keep working until a condition holds", run: runGoal },
  {
    name: "loop",
    usage: "[interval] <prompt>",
    summary: "Repeat a prompt every 30s, 5m, 2h or 1d, or at the model's pace",
    run: runLoop,
  },
  {
    name: "memory",
    summary: "List this project's saved memories",
    async run({ session }) {
      const memories = await loadMemories(session.paths);
      const rows = memories.map(({ type, name, description }) => `  [${type}] ${name} — ${description}`);
      session.notify(rows.length > 0 ? [`${rows.length} memories:`, ...rows].join("\n") : "No memories saved yet.");
    },
  },
  {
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
  },
  {
    name: "skills",
    summary: "List the skills",
    async run({ session }) {
      const skills = await loadSkills(session.paths);
      const rows = skills.map(
        (one) => `  ${one.userInvocable ? "/" : ""}${one.name} (${one.scope}) — ${one.description}`,
      );
      const none = "No skills found. Add one as .claude/skills/<name>/SKILL.md.";
      session.notify(rows.length > 0 ? [`${rows.length} skills:`, ...rows].join("\n") : none);
    },
  },
  {
    name: "help",
    summary: "Show this list",
    async run({ session }) {
      const commands = COMMANDS.filter(({ name }) => name !== "help");
      const rows = [...commands.map(({ name, usage = "", summary }) => [`/${name} ${usage}`, summary]), ...OTHER_INPUT];
      session.print(rows.map(([input = "", summary]) => `  ${input.padEnd(28)}${summary}`).join("\n"));
    },
  },
];

async function runSkill(skill: Skill, args: string, chat: Chat, signal: AbortSignal): Promise<void> {
  chat.session.notify(`Invoking skill: ${skill.name}`);
  let prompt = skillPrompt(skill, args, chat.session.paths);
  if (skill.forks) {
    const answer = await runForkedSkill(skill, args, { agent: chat, signal, callId: randomUUID() });
    prompt = reminder(`The user ran /${skill.name} ${args} in a sub-agent. Pass its answer on to them:\n\n${answer}`);
  }
  await chat.send(prompt || `/${skill.name}`, signal);
}

/** Acts on what the person entered: a command, a skill or a prompt. */
export async function submit(chat: Chat, input: string, signal: AbortSignal): Promise<void> {
  chat.session.permissions.transcript.push({ user: input });
  const [, name, args = ""] = /^\/([\w:-]+)(?:\s+(.*))?$/s.exec(input) ?? [];
  if (name) {
    const command = COMMANDS.find((each) => each.name === name);
    if (command) return command.run(chat, args.trim(), signal);
    const skill = (await loadSkills(chat.session.paths)).find((each) => each.name === name && each.userInvocable);
    if (skill) return runSkill(skill, args.trim(), chat, signal);
    // With words after it, it may be a sentence that starts with a path, as in "/tmp is full".
    if (!args) throw new AgentError(`There is no command or skill called /${name}. See /help and /skills.`);
  }
  await chat.send(input, signal);
}
