import * as z from "zod";
import { runSubAgent } from "../core/sub-agent.ts";
import { ToolError } from "../support/errors.ts";
import { defineTool, type Tool } from "./tool.ts";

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
    if (type) return runSubAgent({ type, description, prompt }, context);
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
