import * as z from "zod";
import { isRecord } from "../../util/json.ts";
import { readHandwritten } from "./handwritten.ts";
import { KEY_HELP, KEY_PATTERN } from "./keys.ts";
import { BACKENDS, DRIVERS, type DriverName } from "./settings.ts";
import { readText } from "./text.ts";
import { harmlessSchema, kindsSchema } from "./traffic.ts";
import { validate } from "./validate.ts";
import { commandSchema, durationSchema, fileContentSchema, listOf, patternSchema, textMapSchema } from "./values.ts";

/** Each is the file of that name in targets/. */
export const BUILT_IN_TARGETS = [
  "claude",
  "codex",
  "gemini",
  "opencode",
  "pi",
  "qwen",
  "ft-agent",
  "mini-claude",
] as const;

/** The tools that a script can call on any agent, with `use:`. */
export const NEUTRAL_TOOLS = ["read", "write", "edit", "shell", "search", "fetch", "subagent", "mcp"] as const;
export const MODES = ["ask", "unrestricted", "never-ask", "read-only"] as const;
export const MEANINGS = ["approve", "deny", "interrupt"] as const;

export type NeutralTool = (typeof NEUTRAL_TOOLS)[number];
export type Mode = (typeof MODES)[number];
export type Meaning = (typeof MEANINGS)[number];

const argsSchema = z.array(z.string());

const filesSchema = z.record(z.string(), fileContentSchema);

const setupSchema = z.strictObject({
  args: argsSchema.optional().describe("Added to the command."),
  env: textMapSchema.optional().describe("Variables added to the environment."),
  files: filesSchema.optional().describe("Merged into the target's files: JSON key by key, and text at its end."),
});

/** A part of how the agent is started. The parts that a step asks for add up. */
export type Setup = z.infer<typeof setupSchema>;

const signSchema = z
  .strictObject({
    screen: patternSchema.optional().describe("A pattern for the visible screen. ^ and $ match at each line."),
    title: patternSchema.optional().describe("A pattern for the terminal's title."),
    cursor: patternSchema.optional().describe("A pattern for the cursor's line, up to the cursor."),
  })
  .refine((sign) => Object.keys(sign).length > 0, "give at least one of screen, title and cursor");

/** All of its patterns must match. */
export type Sign = z.infer<typeof signSchema>;

const oneSign = z.union([patternSchema.transform((screen): Sign => ({ screen })), signSchema]);
const signsSchema = z.union([oneSign.transform((sign) => [sign]), z.array(oneSign)]);

const capabilitiesSchema = z
  .record(z.string(), z.union([z.literal(true), z.string().min(1)]))
  .describe("By name: `true`, or the reason why the agent lacks it.");

const modesSchema = z.partialRecord(z.enum(MODES), setupSchema);
const driverModesSchema = modesSchema.optional().describe("Modes that are chosen in another way under this driver.");

const screenSchema = setupSchema.extend({
  resume: argsSchema.optional().describe("Arguments that go on with the last conversation."),
  ready: signsSchema.optional().describe("The agent takes a message, unless it is also busy or asking."),
  busy: signsSchema.optional().describe("It is working."),
  asking: signsSchema.optional().describe("It shows a dialog."),
  draft: signsSchema.optional().describe("After an interruption its input box holds the message, which ft clears."),
  keys: z
    .partialRecord(z.enum(MEANINGS), listOf(z.string().regex(KEY_PATTERN, KEY_HELP)))
    .optional()
    .describe("The keys that approve once, deny and interrupt."),
  commands: patternSchema
    .optional()
    .describe("Messages that may go to no model. Default: those that start with / or !."),
  pause: durationSchema.optional().describe("The time between two keys, and between a text and Enter. Default: 50ms."),
  dialogPause: durationSchema.optional().describe("How long a new dialog ignores keys. Default: `pause`."),
  modes: driverModesSchema,
  capabilities: capabilitiesSchema.optional(),
});

const headlessSchema = setupSchema.extend({
  resume: argsSchema.optional().describe("Arguments that go on with the last conversation."),
  message: argsSchema.optional().describe("The last arguments, with {{ message }}. Without them it goes to stdin."),
  modes: driverModesSchema,
  capabilities: capabilitiesSchema.optional(),
});

const callSchema = z.strictObject({
  tool: z.string().min(1).describe("The agent's name for it."),
  input: z.union([z.record(z.string(), z.unknown()), z.string()]).describe("Its arguments, as templates."),
});

const toolSchema = callSchema.extend({
  followedBy: z.array(callSchema).optional().describe("Fixed calls that follow in the same reply, such as a wait."),
  unlisted: z.boolean().optional().describe("The agent runs it without offering it in a request."),
});

export type ToolMapping = z.infer<typeof toolSchema>;

/** No key has a default here, since one would replace the value of the target that this extends. */
export const targetSchema = z
  .strictObject({
    extends: z.enum(BUILT_IN_TARGETS).describe("A built-in target, which gives every key that this one leaves out."),
    command: commandSchema.describe("Starts the system."),
    backend: listOf(z.enum(BACKENDS)).describe("The model APIs that it speaks. The first is the default."),
    driver: z.enum(DRIVERS).describe("The default driver. Otherwise the first of screen, headless and line."),
    version: z
      .strictObject({
        args: argsSchema.optional().describe("Arguments that make it print its version."),
        tested: z.string().optional().describe("The version that this target was written for."),
      })
      .describe("How the verdict and `ft doctor` learn its version."),
    args: argsSchema.describe("Added to the command, and to one given with --agent."),
    env: textMapSchema.describe("Variables added to its environment."),
    files: filesSchema.describe("Written before each start, as by a `write` step: in the workspace, or under ~/."),
    prompt: patternSchema.describe("Line driver: the cursor's line while it waits for a message. Default: `^> $`."),
    questions: listOf(patternSchema).describe("Line driver: the cursor's line while it waits for an answer."),
    screen: screenSchema.describe("How the screen driver starts it, reads it and answers it."),
    headless: headlessSchema.describe("How the headless driver starts it for each message."),
    startTimeout: durationSchema.describe("Time to show its prompt or send its first model request. Default: 15s."),
    patience: durationSchema.describe("How long it may stay busy with no model request open. Default: 1m."),
    kinds: kindsSchema.describe("Kinds of model request, each with the markers that tell it."),
    replies: textMapSchema.describe("By kind: the text for side requests that a script does not answer."),
    harmless: harmlessSchema,
    tools: z.partialRecord(z.enum(NEUTRAL_TOOLS), toolSchema).describe("Its own tool for each neutral one."),
    finish: callSchema.describe("The tool that takes a turn's last words, as {{ text }}, wherever it is offered."),
    modes: modesSchema.describe("How each permission mode is chosen."),
    instructions: z.string().min(1).describe("The file of instructions that it reads, from the workspace."),
    mcp: setupSchema.describe("How it is given one MCP server."),
    allow: setupSchema.describe("How it is given a rule that allows a command."),
    deny: setupSchema.describe("How it is given a rule that denies a command."),
    capabilities: capabilitiesSchema,
  })
  .partial()
  .refine((target) => target.extends || target.command, { path: ["command"], message: "is missing" });

/** A target as it is written. */
export type WrittenTarget = z.infer<typeof targetSchema>;

const DEFAULTS = {
  prompt: "^> $",
  questions: [] as string[],
  startTimeout: 15_000,
  patience: 60_000,
  kinds: {},
  harmless: [] as string[],
};

export type Target = WrittenTarget & Required<Pick<WrittenTarget, "command" | keyof typeof DEFAULTS>>;

export const modeOf = (target: Target, driver: DriverName, mode: Mode): Setup | undefined =>
  (driver === "line" ? undefined : target[driver]?.modes?.[mode]) ?? target.modes?.[mode];

export function parseTarget(bytes: Buffer, file: string): WrittenTarget {
  const source = { text: readText(bytes, file), file };
  return validate(targetSchema, readHandwritten(source) ?? {}, source);
}

/** Mappings merge key by key. Anything else is replaced, and so is a tool, whose arguments belong to its name. */
function override(base: unknown, own: unknown): unknown {
  if (!isRecord(base) || !isRecord(own) || ("tool" in own && "input" in own)) return own;
  const merged = Object.entries(own).map(([key, value]) => [key, override(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

export const completeTarget = (own: WrittenTarget, base: WrittenTarget = {}) =>
  ({ ...DEFAULTS, ...(override(base, own) as WrittenTarget) }) as Target;
