import * as z from "zod";
import { durationSchema } from "./values.ts";

export const LLM_NAMES = ["claude", "ft-agent"] as const;

export type LlmName = (typeof LLM_NAMES)[number];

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
