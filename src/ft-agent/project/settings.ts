import { join } from "node:path";
import * as z from "zod";
import { parseRule } from "../permissions/rules.ts";
import { AgentError, messageOf } from "../support/errors.ts";
import { type Paths, readTextIfPresent } from "../support/files.ts";
import { describeIssues } from "../support/text.ts";

const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const strings = z.record(z.string(), word);

const serverSchema = z.object({
  command: z.string().optional(),
  args: z.array(word).default([]),
  env: strings.default({}),
  url: z.string().optional(),
  headers: strings.default({}),
});

const rules = z.array(z.string().transform(parseRule)).default([]);

// Other programs keep their own keys in these files, so unknown ones pass.
const fileSchema = z.object({
  permissions: z.object({ allow: rules, ask: rules, deny: rules }).prefault({}),
  mcpServers: z.record(z.string(), serverSchema).default({}),
});

export type McpServer = z.infer<typeof serverSchema>;
export type Settings = Awaited<ReturnType<typeof readSettings>>;

/** A broken file stops the agent: going on without it would drop its deny rules. */
async function readSettings(path: string) {
  const text = await readTextIfPresent(path);
  try {
    const { permissions, mcpServers } = fileSchema.parse(JSON.parse(text?.trim() || "{}"));
    return { ...permissions, mcpServers };
  } catch (error) {
    const problem = error instanceof z.ZodError ? describeIssues(error) : messageOf(error);
    throw new AgentError(`${path} is not valid: ${problem}\nCorrect the file and start again.`);
  }
}

export async function loadSettings({ scopes, cwd }: Paths): Promise<Settings> {
  const files = [
    ...scopes.map((scope) => join(scope.folder, "settings.json")),
    join(cwd, ".claude", "settings.local.json"),
    join(cwd, ".mcp.json"),
  ];
  const layers = await Promise.all(files.map(readSettings));
  return {
    allow: layers.flatMap((layer) => layer.allow),
    ask: layers.flatMap((layer) => layer.ask),
    deny: layers.flatMap((layer) => layer.deny),
    mcpServers: Object.assign({}, ...layers.map((layer) => layer.mcpServers)),
  };
}
