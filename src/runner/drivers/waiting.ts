import * as z from "zod";
import { durationSchema, patternSchema } from "../../core/formats/values.ts";

const partsSchema = z.strictObject({
  idle: z.literal(true).optional().describe("No model request is open, and a prompt or a question is shown."),
  exit: z.literal(true).optional().describe("The agent has exited."),
  output: patternSchema.optional().describe("The step's output matches."),
  requests: z.int().positive().optional().describe("This many model requests have come in the step."),
  request: z.string().min(1).optional().describe("A model request of this kind has come in the step."),
  visited: z.string().startsWith("/").optional().describe("This page has been asked for in the step."),
});

/** All of its parts must hold. */
export type Condition = z.infer<typeof partsSchema>;

const conditionSchema = z.union([
  z.literal("idle").transform((): Condition => ({ idle: true })),
  z.literal("exit").transform((): Condition => ({ exit: true })),
  partsSchema.refine((parts) => Object.keys(parts).length > 0, "name something to wait for"),
]);

/** The options that every agent step shares. */
export const waitingShape = {
  until: z
    .union([conditionSchema, z.array(conditionSchema).min(1)])
    .optional()
    .describe("When the step ends: `idle` (the default), `exit`, a map of conditions that all hold, or a list of any."),
  within: durationSchema.optional().describe("Ends the step after this long with `reached: false`, and no failure."),
  patience: durationSchema.optional().describe("Replaces the target's `patience` for this step."),
  answers: z.array(z.string()).optional().describe("Typed in turn at the questions that the agent asks."),
};

export type Waiting = z.infer<z.ZodObject<typeof waitingShape>>;

export const conditionsOf = ({ until }: Waiting): Condition[] => [until ?? { idle: true as const }].flat();

export const describeConditions = (conditions: Condition[]): string =>
  conditions
    .map(({ idle, exit, output, requests, request, visited }) =>
      [
        output && `output that matches ${output}`,
        requests && `${requests} model requests`,
        request && `a ${request} request`,
        visited && `a visit to ${visited}`,
        idle && "the prompt",
        exit && "the agent to exit",
      ]
        .filter(Boolean)
        .join(" and "),
    )
    .join(", or ");
