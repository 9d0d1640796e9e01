import * as z from "zod";
import {
  clientKeys,
  connectKeys,
  eachNeeds,
  HTTP_KEYS,
  refuseLoneKeys,
  refuserIn,
  STDIO_KEYS,
} from "../../core/formats/mcp-server.ts";

const fields = z.record(z.string(), z.unknown());
const refusalSchema = z.strictObject({ error: z.strictObject({ code: z.int(), message: z.string() }) });

const elicitationSchema = z.union([
  z.enum(["accept", "decline", "cancel"]),
  z.strictObject({ accept: fields }),
  refusalSchema,
]);

const samplingSchema = z.union([
  z.string(),
  z.strictObject({
    content: z.union([fields, z.array(fields)]),
    model: z.string().optional(),
    stopReason: z.string().optional(),
  }),
  refusalSchema,
]);

const inTurn = <T extends z.ZodType>(answer: T) => z.union([answer, z.array(answer).min(1)]);

export type Elicitation = z.infer<typeof elicitationSchema>;
export type Sampling = z.infer<typeof samplingSchema>;

const ACTIONS = ["method", "tool", "offer", "notify", "await", "cancel"];
const STARTS = ["command", "url", "server"];

export const mcpOptionsSchema = z
  .strictObject({
    server: z.string().min(1).optional().describe("A server of ft.yaml."),
    ...connectKeys,
    ...clientKeys,
    connection: z
      .string()
      .optional()
      .describe("The id of the step whose connection to use. The default is the latest."),
    method: z.string().min(1).optional().describe("The request to send, such as tools/list."),
    params: fields.optional(),
    tool: z.string().min(1).optional().describe("Short for the method tools/call with this name."),
    arguments: fields.optional().describe("The tool's arguments."),
    offer: z.literal(true).optional().describe("Lists all that the server offers."),
    notify: z.string().min(1).optional().describe("The notification to send."),
    waitFor: z.string().min(1).optional().describe("Waits until the server sends this notification or request."),
    progress: z.boolean().optional().describe("Asks for progress notifications."),
    background: z.boolean().optional().describe("Goes on without the answer. A later step awaits or cancels it."),
    await: z.string().min(1).optional().describe("The id of a background step to wait for."),
    cancel: z.string().min(1).optional().describe("The id of a background step to cancel."),
    elicitation: inTurn(elicitationSchema).optional().describe("What the user answers."),
    sampling: inTurn(samplingSchema).optional().describe("What the client's model answers."),
  })
  .superRefine((options, context) => {
    const refuse = refuserIn(context);
    for (const group of [[...STARTS, "connection", "await", "cancel"], ACTIONS]) {
      const [first, second] = group.filter((key) => key in options);
      if (second) refuse(second, `cannot go with ${first}`);
    }
    const needs = {
      ...eachNeeds(STDIO_KEYS, "command", "server"),
      ...eachNeeds(HTTP_KEYS, "url", "server"),
      ...eachNeeds(["protocol", "capabilities"], ...STARTS),
      ...eachNeeds(["progress", "background"], "method", "tool"),
      params: ["method", "notify"],
      arguments: ["tool"],
    };
    refuseLoneKeys(options, needs, refuse);
    if (![...ACTIONS, ...STARTS, "waitFor", "roots"].some((key) => key in options))
      refuse("method", "give a method or a tool");
  });

export type McpOptions = z.infer<typeof mcpOptionsSchema> & { waivedByServer?: string[] | undefined };

/** Whether the step sends anything beyond the handshake. */
export const hasAction = (options: McpOptions) => ACTIONS.some((key) => key in options);
