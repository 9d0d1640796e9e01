import { basename } from "node:path";
import { type Definition, loadDefinitions } from "./definitions.ts";
import type { Paths } from "./paths.ts";

/** `body` is the sub-agent's system prompt. */
export type AgentType = Pick<Definition, "name" | "description" | "tools" | "withheld" | "body">;

const READING_TOOLS = ["read_file", "list_files", "grep_search"];

export const BUILT_IN_AGENTS: AgentType[] = [
  {
    name: "explore",
    description: "Finds files and answers questions about the code. Changes nothing.",
    tools: READING_TOOLS,
    body: `You are a read-only code scout. Another agent has sent you to find something out about a codebase.
Search widely first, then read only what matters. Make independent searches in one reply, so that they run together.
Your last message is all that your sender sees: give the answer, with paths and line numbers, and say what you looked
for and did not find.`,
  },
  {
    name: "plan",
    description: "Studies the code and designs a change. Changes nothing.",
    tools: READING_TOOLS,
    body: `You are an implementation planner. Read the code that a change would touch, and design the change.
Your last message is all that your sender sees. Give the steps in order, the files that each one changes, how to test
the result, and the risks. Follow the conventions that the code already has.`,
  },
  {
    name: "general",
    description: "Carries out a self-contained task, with tools that write and run commands.",
    tools: undefined,
    body: `You are a delegated worker. Another agent has handed you one task: finish it, check the result, and do no more.
Nobody can answer questions, so make reasonable choices and state them. Your last message is all that your sender
sees: say what you changed, what you verified, and what is left undone.`,
  },
];

export async function loadAgentTypes(paths: Paths): Promise<AgentType[]> {
  const nameOf = (entry: string) => basename(entry, ".md");
  const custom = await loadDefinitions(paths, { kind: "agents", suffix: ".md", fileOf: (entry) => entry, nameOf });
  return [...BUILT_IN_AGENTS.filter(({ name }) => !custom.some((type) => type.name === name)), ...custom];
}
