import * as z from "zod";
import { type Agent, type CallContext, Context, defineTool, isListed, type Tool, Toolbox } from "../core/agent.ts";
import { environmentSection } from "../core/system-prompt.ts";
import { runTurn } from "../core/turn.ts";
import { type AgentType, type Skill, skillPrompt } from "../project/definitions.ts";
import { ToolError } from "../support/errors.ts";
import { paragraphs } from "../support/text.ts";

/** Runs a task in a fresh context, with some of the parent's tools and the parent's permissions and budget. */
async function runSubAgent(type: AgentType, description: string, prompt: string, caller: CallContext) {
  const { agent: parent, signal, callId } = caller;
  const { session } = parent;
  const inherited = parent.tools.all.filter((tool) => !tool.mainOnly && !isListed(tool, type.withheld ?? []));
  const agent: Agent = {
    session,
    tools: new Toolbox(inherited, type.tools, parent.tools),
    emit: (event) => parent.emit({ ...event, parent: callId }),
    seenFiles: new Map(),
    context: new Context(),
    systemPrompt: async () => paragraphs(type.body, environmentSection(session.paths)),
  };
  let outcome: "completed" | "stopped" = "stopped";
  parent.emit({ type: "sub-agent-start", name: type.name, description });
  try {
    const { text, overrun } = await runTurn(agent, prompt, signal);
    if (!overrun) outcome = "completed";
    return paragraphs(text, overrun?.message) || "(The sub-agent gave no answer.)";
  } finally {
    parent.emit({ type: "sub-agent-end", name: type.name, outcome });
  }
}

const delegate = defineTool({
  name: "agent",
  description: `Hand a task to a sub-agent and get its answer. It sees none of this conversation, so the prompt must
stand alone. Use it for work that would fill your context with detail.`,
  effect: "internal",
  mainOnly: true,
  input: z.object({
    description: z.string().describe("A few words for the user"),
    prompt: z.string().min(1),
    type: z.string().default("general"),
  }),
  subject: (input) => input.type,
  async run({ description, prompt, type: name }, context) {
    const { agentTypes } = await context.agent.session.knowledge();
    const type = agentTypes.find((candidate) => candidate.name === name);
    if (type) return runSubAgent(type, description, prompt, context);
    throw new ToolError(`Unknown agent type: ${name}. The types are: ${agentTypes.map((t) => t.name).join(", ")}.`);
  },
});

/** The schema names the project's own agent types beside the built-in ones. */
export const agentTool: Tool = {
  ...delegate,
  async spec(session) {
    const { name, description, input_schema } = await delegate.spec(session);
    const { agentTypes } = await session.knowledge();
    const type = {
      type: "string",
      enum: agentTypes.map((each) => each.name),
      description: agentTypes.map((each) => `${each.name}: ${each.description}`).join("\n"),
    };
    const properties = { ...(input_schema.properties as object), type };
    return { name, description, input_schema: { ...input_schema, properties } };
  },
};

export function runForkedSkill(skill: Skill, args: string, context: CallContext): Promise<string> {
  const type = { ...skill, body: skillPrompt(skill, args, context.agent.session.paths) };
  return runSubAgent(type, skill.description, args || "Carry out the skill.", context);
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
