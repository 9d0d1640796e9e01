import { basename, join } from "node:path";
import { entriesOf, type Paths, readTextIfPresent } from "../support/files.ts";
import { paragraphs, splitList } from "../support/text.ts";

interface Note {
  /** Lists are joined with commas. */
  fields: Record<string, string | undefined>;
  body: string;
}

const FRONT_MATTER = /^\s*---[ \t]*\n(?<header>.*?\n)??---[ \t]*(?:\n|$)/s;

async function parseFields(header: string): Promise<Note["fields"]> {
  const { parse } = await import("yaml");
  try {
    const entries = Object.entries(parse(header, { schema: "failsafe", logLevel: "error" }) ?? {});
    return Object.fromEntries(entries.map(([key, value]) => [key, String(value ?? "").trim()]));
  } catch {
    // People and models write `description: Use when: ...`, which is not valid YAML. Read it line by line.
    const lines = [...header.matchAll(/^([\w-]+):[ \t]*(["']?)(.*?)\2[ \t]*$/gm)];
    return Object.fromEntries(lines.map(([, key, , value]) => [key, value]));
  }
}

/** Reads a Markdown file whose front matter is optional. */
export async function readNote(path: string): Promise<Note | undefined> {
  const text = await readTextIfPresent(path);
  if (text === undefined) return undefined;
  const match = FRONT_MATTER.exec(text);
  const header = match?.groups?.header;
  return { fields: header ? await parseFields(header) : {}, body: text.slice(match?.[0].length).trim() };
}

/** A skill's or an agent's file. */
interface Definition extends Note {
  name: string;
  description: string;
  /** The tools that it may use; all of them if absent. */
  tools: string[] | undefined;
  /** The tools that it may not use. */
  withheld?: string[];
  scope: "user" | "project";
  /** The file or folder in `.claude/<kind>/`. */
  entry: string;
}

const namesIn = (list: string | undefined) =>
  list === undefined ? undefined : splitList(list.replace(/[[\]"']/g, ""));

/** Finds a `tools:` line in broken front matter (unclosed, or under a title). Missing it would grant every tool. */
const toolsInBody = ({ fields, body }: Note): string | undefined =>
  Object.keys(fields).length === 0 ? /^(?:allowed-)?tools:(.*)$/m.exec(body)?.[1] : undefined;

/** A skill is a folder with a SKILL.md, and an agent is a Markdown file. */
async function loadDefinitions(paths: Paths, kind: "skills" | "agents"): Promise<Definition[]> {
  const suffix = kind === "agents" ? ".md" : "";
  const byName = new Map<string, Definition>();
  for (const { name: scope, folder } of paths.scopes) {
    for (const entry of await entriesOf(join(folder, kind), suffix)) {
      const note = await readNote(kind === "agents" ? entry : join(entry, "SKILL.md"));
      if (!note) continue;
      const name = note.fields.name || basename(entry, suffix);
      const tools = namesIn(note.fields["allowed-tools"] ?? note.fields.tools ?? toolsInBody(note));
      const withheld = namesIn(note.fields["disallowed-tools"] ?? note.fields.disallowedTools);
      byName.set(name, { ...note, name, description: note.fields.description ?? "", tools, withheld, scope, entry });
    }
  }
  return [...byName.values()];
}

export interface Skill extends Definition {
  userInvocable: boolean;
  modelInvocable: boolean;
  /** Runs in a sub-agent instead of in the conversation. */
  forks: boolean;
}

export async function loadSkills(paths: Paths): Promise<Skill[]> {
  const definitions = await loadDefinitions(paths, "skills");
  return definitions.map((definition) => ({
    ...definition,
    userInvocable: definition.fields["user-invocable"]?.toLowerCase() !== "false",
    modelInvocable: definition.fields["disable-model-invocation"]?.toLowerCase() !== "true",
    forks: definition.fields.context === "fork",
  }));
}

export function skillPrompt({ body, entry }: Skill, args: string, { cwd }: Paths): string {
  const values: Record<string, string> = { ARGUMENTS: args, CLAUDE_SKILL_DIR: entry, CLAUDE_PROJECT_DIR: cwd };
  const filled = body.replace(/\$(?:\{([A-Z_]+)\}|([A-Z_]+))/g, (all, braced, bare) => values[braced ?? bare] ?? all);
  const argumentsUnused = args !== "" && !/\$\{?ARGUMENTS/.test(body);
  return paragraphs(filled, argumentsUnused && `Arguments: ${args}`);
}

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
  const custom = await loadDefinitions(paths, "agents");
  return [...BUILT_IN_AGENTS.filter(({ name }) => !custom.some((type) => type.name === name)), ...custom];
}
