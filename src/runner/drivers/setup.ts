import * as z from "zod";
import type { DriverName } from "../../core/formats/settings.ts";
import { MODES, modeOf, type Setup, type Target } from "../../core/formats/target.ts";
import { listOf } from "../../core/formats/values.ts";
import { isRecord } from "../../util/json.ts";
import { StepFailure } from "../process/failure.ts";

const commandsSchema = listOf(z.string().min(1));

/** What an `agent` step can ask of any agent. The target says how each is done. */
export const setupShape = {
  mode: z.enum(MODES).optional().describe("The permission mode."),
  allow: commandsSchema.optional().describe("Shell commands to allow by a rule, by their first words."),
  deny: commandsSchema.optional().describe("Shell commands to deny by a rule, by their first words."),
  instructions: z.string().optional().describe("Written to the file of instructions that the agent reads."),
  mcp: z
    .record(z.string().regex(/^[A-Za-z][A-Za-z0-9-]*$/, "use letters, digits and -"), z.array(z.string()).min(1))
    .optional()
    .describe("MCP servers on stdio: by name, the command as a list."),
  resume: z.boolean().optional().describe("Goes on with the last conversation."),
};

type Asked = z.infer<z.ZodObject<typeof setupShape>>;

function required<T>(value: T | undefined, capability: string): T {
  if (value !== undefined) return value;
  const mend = `Describe it in the target, or start the steps with \`needs: ${capability}\`.`;
  throw new StepFailure("blocked", `the step asks for ${capability}, which the target does not describe. ${mend}`);
}

function addUp(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isRecord(earlier) || !isRecord(later)) return later;
  const merged = Object.entries(later).map(([key, value]) => [key, addUp(earlier[key], value)]);
  return { ...earlier, ...Object.fromEntries(merged) };
}

function mergeFiles(parts: Setup[]) {
  const files = new Map<string, unknown>();
  for (const [path, content] of parts.flatMap((part) => Object.entries(part.files ?? {}))) {
    const earlier = files.get(path);
    const isText = typeof earlier === "string" && typeof content === "string";
    files.set(path, isText ? `${earlier.replace(/\n?$/, "\n")}${content}` : addUp(earlier, content));
  }
  return Object.fromEntries(files);
}

/** The arguments, variables and files for one start of the agent. The target's own `${…}` must be expanded already. */
export async function planSetup(target: Target, driver: DriverName, asked: Asked) {
  const fill = async (template: Setup | undefined, capability: string, each: Record<string, unknown>[]) => {
    if (!each.length) return [];
    const { fillTemplates } = await import("../scenario/template.ts");
    return each.map((values) => fillTemplates(required(template, capability), values));
  };
  const rules = (commands: string[] = []) => commands.map((command) => ({ command, words: command.split(/\s+/) }));
  const servers = Object.entries(asked.mcp ?? {}).map(([name, [program, ...args]]) => ({ name, program, args }));
  const ofDriver = driver === "line" ? undefined : target[driver];
  if (asked.resume) required(ofDriver?.resume, "resume");
  const parts: Setup[] = [
    target,
    ofDriver ?? {},
    asked.mode ? required(modeOf(target, driver, asked.mode), asked.mode) : {},
    ...(await fill(target.allow, "allow", rules(asked.allow))),
    ...(await fill(target.deny, "deny", rules(asked.deny))),
    ...(await fill(target.mcp, "mcp", servers)),
  ];
  if (asked.instructions !== undefined)
    parts.push({ files: { [required(target.instructions, "instructions")]: asked.instructions } });
  return { args: parts.flatMap(({ args = [] }) => args), envs: parts.map(({ env }) => env), files: mergeFiles(parts) };
}
