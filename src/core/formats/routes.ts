// How an HTTP message and the routes of a fake API are written, in a spec or in ft.yaml.
import * as z from "zod";
import { durationSchema, textMapSchema, textOrEmptySchema } from "./values.ts";

export const messageShape = {
  headers: textMapSchema
    .refine(
      (headers) => Object.keys(headers).every((name) => /^[\w!#$%&'*+.^`|~-]+$/.test(name)),
      "a header's name is one word",
    )
    .optional(),
  json: z.unknown().optional().describe("A body of JSON."),
  body: textOrEmptySchema.optional().describe("A body of text."),
};

export type Message = z.infer<z.ZodObject<typeof messageShape>>;

export const hasOneBody = ({ json, body }: Message) => json === undefined || body === undefined;
export const ONE_BODY = "give `json` or `body`, not both";

const replySchema = z
  .strictObject({
    status: z.int().min(200).max(599).default(200),
    ...messageShape,
    delay: durationSchema.optional().describe("The time before the reply."),
  })
  .refine(hasOneBody, ONE_BODY);

export const routesSchema = z.record(
  z.string().regex(/^[A-Z]+ \/[^?#]*$/, "write a route as a method and a path with no query, such as GET /issues/*"),
  z.union([replySchema, z.array(replySchema).min(1)]),
);
