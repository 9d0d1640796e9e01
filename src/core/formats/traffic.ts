// How a target or a script tells model requests apart.
import * as z from "zod";
import { patternSchema } from "./values.ts";

const traitsSchema = z
  .strictObject({
    system: patternSchema.optional().describe("A pattern for the system prompt."),
    user: patternSchema.optional().describe("A pattern for the last user message."),
    model: patternSchema.optional().describe("A pattern for the name of the model."),
    tools: z.boolean().optional().describe("Whether any tool is offered."),
    schema: z
      .union([z.boolean(), patternSchema])
      .optional()
      .describe("Whether the reply must follow a JSON schema, or a pattern for that schema."),
  })
  .refine((traits) => Object.keys(traits).length > 0, "give at least one of system, user, model, tools and schema");

/** A pattern for the system prompt, or traits that must all hold. */
const markerSchema = z.union([patternSchema, traitsSchema]);

/** By kind of request, the markers of which any will do. The first kind that matches wins. */
export const kindsSchema = z.record(
  z.string(),
  z.union([markerSchema, z.array(markerSchema).min(1)]).transform((markers) => [markers].flat()),
);

export type Kinds = z.infer<typeof kindsSchema>;
export type Marker = z.infer<typeof markerSchema>;

const pathSchema = z
  .string()
  .regex(/^([A-Z]+ )?\/[^\s?]*$/, "write a path with no query, such as /v1/models or GET /api/*");

export const harmlessSchema = z
  .union([pathSchema.transform((path) => [path]), z.array(pathSchema)])
  .describe("Paths that the system may ask the model server for in vain. A method may come first, and * is any text.");
