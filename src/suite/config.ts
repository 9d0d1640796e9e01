import * as z from "zod";
import { invalid } from "../support/errors.ts";
import { llmSchema } from "./llm-config.ts";
import { targetSchema } from "./target.ts";
import { readText, refuseConflictMarkers } from "./text.ts";
import { commandSchema, durationSchema, patternSchema } from "./values.ts";
import { readYaml, validate } from "./yaml.ts";

export const configSchema = z.strictObject({
  setup: z.array(commandSchema).default([]).describe("Commands run once in the project, before any step."),
  setupTimeout: durationSchema.prefault("10m").describe("Deadline of each set-up command."),
  env: z.array(z.string()).default([]).describe("Variables passed through to set-up and steps. Each must be set."),
  timeout: durationSchema.prefault("5m").describe("Deadline of one scenario."),
  redact: z.array(patternSchema).default([]).describe("Patterns removed from evidence, beside the built-in ones."),
  targets: z.record(z.string(), targetSchema).default({}).describe("Systems under test. The first is the default."),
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
  return validate(configSchema, readYaml(source) ?? {}, source);
}

/** The named target's name, or the default one's. */
export function chooseTarget(config: Config, name: string | undefined): string | undefined {
  const names = Object.keys(config.targets);
  if (name === undefined || names.includes(name)) return name ?? names[0];
  throw invalid(
    `ft.yaml has no target "${name}"`,
    names.length ? `Choose one of: ${names.join(", ")}.` : "Define it under `targets:`, or leave out --target.",
  );
}
