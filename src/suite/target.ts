import * as z from "zod";
import { commandSchema, durationSchema, patternSchema } from "./values.ts";

/** One value or several, read as a list. */
export const listOf = <T extends z.ZodType<string>>(item: T) =>
  z.union([item, z.array(item).min(1)]).transform((value): string[] => [value as string | string[]].flat());

/** Patterns over a request's system prompt, by the kind of request that they mark. The first match wins. */
export const kindsSchema = z.record(z.string(), listOf(patternSchema));

export type Kinds = z.infer<typeof kindsSchema>;

export const targetSchema = z.strictObject({
  command: commandSchema.describe("Starts the system."),
  env: z.record(z.string(), z.coerce.string()).default({}).describe("Variables added to its environment."),
  prompt: patternSchema.default("^> $").describe("The cursor's line while the system waits for the next message."),
  questions: listOf(patternSchema).default([]).describe("The cursor's line while it waits for an answer in mid-turn."),
  startTimeout: durationSchema.prefault("15s").describe("Time to show its prompt or send its first model request."),
  patience: durationSchema.prefault("1m").describe("How long it may stay busy with no model request open."),
  kinds: kindsSchema.default({}).describe("Kinds of model request, each with patterns that find it by system prompt."),
});

export type Target = z.infer<typeof targetSchema>;
