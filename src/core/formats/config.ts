import * as z from "zod";
import { readHandwritten } from "./handwritten.ts";
import { serversSchema } from "./mcp-server.ts";
import { sandboxSchema } from "./sandbox.ts";
import { targetSchema } from "./target.ts";
import { readText, refuseConflictMarkers } from "./text.ts";
import { validate } from "./validate.ts";
import { commandSchema, durationSchema, patternSchema } from "./values.ts";

// These values become arguments of the client, where a leading dash would make a flag.
const argumentSchema = z.string().regex(/^[^-\s]/, "must not be empty or start with a dash or a space");

const commandStartSchema = argumentSchema.regex(/^[^(),*]*$/, "give the first words of a command, such as `npm test`");

export const llmSchema = z.strictObject({
  model: argumentSchema.optional().describe("The model to ask for. The client's own default otherwise."),
  judgeModel: argumentSchema.optional().describe("The judge's model, when it differs from `model`."),
  commands: z
    .array(commandStartSchema)
    .optional()
    .describe("First words of the commands that the executor may run. Default: the programs in the spec's sh fences."),
  allow: z
    .array(argumentSchema)
    .default([])
    .describe("Further grants for the executor, as the client's own rules: `mcp__shop`, `WebFetch`."),
  editable: z
    .array(z.string().min(1))
    .default([])
    .describe("Globs of the project's files that the executor may change in its copy."),
  maxTurns: z.int().positive().default(40).describe("Model turns that the executor may take in one scenario."),
  maxCost: z.number().positive().default(2).describe("US dollars that one run of the client may spend."),
  timeout: durationSchema.prefault("10m").describe("Deadline of one run of the client."),
  env: z.array(z.string()).default([]).describe("Variables passed to the client, beside its keys and proxy settings."),
});

export type LlmConfig = z.infer<typeof llmSchema>;

export const configSchema = z.strictObject({
  strict: z.boolean().default(false).describe("An error that a step reports and no check reads fails the run."),
  setup: z.array(commandSchema).default([]).describe("Commands run once in the project, before any step."),
  setupTimeout: durationSchema.prefault("10m").describe("Deadline of each set-up command."),
  env: z.array(z.string()).default([]).describe("Variables passed through to set-up and steps. Each must be set."),
  sandbox: sandboxSchema.optional().describe("Confines every run. Write true, or name what to open."),
  timeout: durationSchema.prefault("5m").describe("Deadline of one scenario."),
  redact: z.array(patternSchema).default([]).describe("Patterns removed from evidence, beside the built-in ones."),
  targets: z.record(z.string(), targetSchema).default({}).describe("Systems under test. The first is the default."),
  servers: serversSchema.default({}).describe("MCP servers under test, by name. The first is the default."),
  llm: llmSchema.prefault({}).describe("Grants and caps for an LLM executor or judge."),
  live: z
    .strictObject({
      maxRequests: z.int().positive().default(100).describe("Requests that one scenario may forward."),
      model: z.string().optional().describe("Replaces the model that the system under test asks for."),
      vary: z.array(patternSchema).default([]).describe("Text that may differ between a recording and its replay."),
    })
    .prefault({})
    .describe("The live tier."),
  thresholds: z
    .record(z.string(), z.string().regex(/^\d+ of \d+$/, 'write it as "8 of 10"'))
    .default({})
    .describe("Passes that a scenario needs under --repeat, by slug."),
  install: z.string().optional().describe("How an executor gets ft; quoted in the bridge prompt."),
});

export type Config = z.infer<typeof configSchema>;

export function parseConfig(bytes: Buffer | undefined, file: string): Config {
  const source = { text: bytes ? readText(bytes, file) : "", file };
  refuseConflictMarkers(source.text, file);
  return validate(configSchema, readHandwritten(source) ?? {}, source);
}
