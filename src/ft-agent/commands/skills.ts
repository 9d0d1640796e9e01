import { randomUUID } from "node:crypto";
import type { Chat } from "../core/chat.ts";
import { loadSkills, type Skill, skillPrompt } from "../project/skills.ts";
import { reminder } from "../support/text.ts";
import { runForkedSkill } from "../tools/skill.ts";
import type { Command } from "./command.ts";

export const skills: Command = {
  name: "skills",
  summary: "List the skills",
  async run({ session }) {
    const rows = (await loadSkills(session.paths)).map(
      ({ name, scope, description, userInvocable }) =>
        `  ${userInvocable ? "/" : ""}${name} (${scope}) — ${description}`,
    );
    const none = "No skills found. Add one as .claude/skills/<name>/SKILL.md.";
    session.notify(rows.length > 0 ? [`${rows.length} skills:`, ...rows].join("\n") : none);
  },
};

async function promptFor(skill: Skill, args: string, chat: Chat, signal: AbortSignal): Promise<string> {
  if (!skill.forks) return skillPrompt(skill, args, chat.session.paths);
  const answer = await runForkedSkill(skill, args, { agent: chat, signal, callId: randomUUID() });
  return reminder(`The user ran /${skill.name} ${args} in a sub-agent. Pass its answer on to them:\n\n${answer}`);
}

export async function findSkillCommand({ session }: Chat, name: string): Promise<Command | undefined> {
  const skill = (await loadSkills(session.paths)).find((each) => each.name === name && each.userInvocable);
  if (!skill) return undefined;
  return {
    name,
    summary: skill.description,
    async run(chat, args, signal) {
      session.notify(`Invoking skill: ${name}`);
      await chat.send((await promptFor(skill, args, chat, signal)) || `/${name}`, signal);
    },
  };
}
