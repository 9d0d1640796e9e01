import * as z from "zod";
import { runSubAgent } from "../core/sub-agent.ts";
import { type Skill, skillPrompt } from "../project/skills.ts";
import { ToolError } from "../support/errors.ts";
import { type CallContext, defineTool } from "./tool.ts";

export function runForkedSkill(skill: Skill, args: string, context: CallContext): Promise<string> {
  const type = { ...skill, body: skillPrompt(skill, args, context.agent.session.paths) };
  return runSubAgent({ type, description: skill.description, prompt: args || "Carry out the skill." }, context);
}

export const skillTool = defineTool({
  name: "skill",
  description: "Load one of the available skills: instructions for a particular kind of task.",
  effect: "internal",
  input: z.object({ skill_name: z.string().min(1), args: z.string().optional() }),
  subject: (input) => input.skill_name,
  async run({ skill_name, args = "" }, context) {
    const { session, tools } = context.agent;
    const { skills } = await session.knowledge();
    const skill = skills.find(({ name, modelInvocable }) => name === skill_name && modelInvocable);
    if (!skill) throw new ToolError(`Unknown skill: ${skill_name}`);
    // An agent that may not delegate follows the skill itself, so forks cannot nest.
    if (skill.forks && tools.get("agent")) return runForkedSkill(skill, args, context);
    return `[Skill "${skill.name}" activated]\n\n${skillPrompt(skill, args, session.paths)}`;
  },
});
