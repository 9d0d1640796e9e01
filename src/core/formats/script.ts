import * as z from "zod";
import { readHandwritten } from "./handwritten.ts";
import { BACKENDS } from "./settings.ts";
import { NEUTRAL_TOOLS, type NeutralTool } from "./target.ts";
import { readText, refuseConflictMarkers } from "./text.ts";
import { harmlessSchema, kindsSchema } from "./traffic.ts";
import { validate } from "./validate.ts";
import { durationSchema, listOf, patternSchema } from "./values.ts";

const nameSchema = z.string().regex(/^[A-Za-z][\w-]*$/, "use letters, digits, _ and -, starting with a letter");
const tokenCount = z.int().nonnegative();

const conditionSchema = z.strictObject({
  matches: listOf(patternSchema).default([]).describe("Patterns that the system prompt and messages must hold."),
  lacks: listOf(patternSchema).default([]).describe("Patterns that they must not hold."),
  offers: listOf(z.string()).default([]).describe("Tools that the request must offer."),
});

/** The arguments of each neutral tool. `?` marks one that may be left out. */
export const NEUTRAL_INPUTS: Record<NeutralTool, string[]> = {
  read: ["path"],
  write: ["path", "content"],
  edit: ["path", "old", "new"],
  shell: ["command", "timeout?"],
  search: ["pattern"],
  fetch: ["url"],
  subagent: ["prompt"],
  mcp: ["server", "tool", "input?"],
};

function neutralInputSchema(use: NeutralTool) {
  const optional = { timeout: durationSchema, input: z.record(z.string(), z.unknown()) };
  const shape = NEUTRAL_INPUTS[use].map((key) =>
    key.endsWith("?") ? [key.slice(0, -1), optional[key.slice(0, -1) as "input"].optional()] : [key, z.string()],
  );
  return z.strictObject(Object.fromEntries(shape));
}

const callSchema = z
  .strictObject({
    id: nameSchema.optional().describe("Names the call's result in the evidence: $.steps.<step>.results.<id>."),
    tool: z.string().min(1).optional().describe("The tool's name; NAMESPACE.NAME for one in a namespace."),
    use: z.enum(NEUTRAL_TOOLS).optional().describe("In place of `tool`: a neutral tool, which the target maps."),
    input: z
      .union([z.record(z.string(), z.unknown()), z.string()])
      .optional()
      .describe("Its arguments, or the text for a free-text tool."),
    arguments: z.string().optional().describe("In place of `input`: the arguments as written, JSON or not."),
    breakAt: z.string().min(1).optional().describe("The arguments break off just before this text of `input`."),
    omit: z
      .string()
      .min(1)
      .optional()
      .describe("Leaves out the argument that holds this text of `input`. Free text breaks off before it."),
  })
  .refine(
    (call) => call.omit === undefined || (call.breakAt ?? call.arguments) === undefined,
    "give `omit` without `breakAt` or `arguments`",
  )
  .refine((call) => call.input === undefined || call.arguments === undefined, "give `input` or `arguments`, not both")
  .refine((call) => (call.tool === undefined) !== (call.use === undefined), "give either `tool` or `use`")
  .refine(
    ({ use, input, arguments: written }) =>
      !use || written !== undefined || neutralInputSchema(use).safeParse(input).success,
    {
      path: ["input"],
      error: ({ input }) => {
        const { use } = input as { use: NeutralTool };
        return `${use} takes ${NEUTRAL_INPUTS[use].join(", ")}. Put a number or a boolean in quotes, and give a timeout its unit`;
      },
    },
  );

/** Why a reply ends. Each protocol has its own word for these, or a nearest one. */
export const STOPS = [
  "end_turn",
  "tool_use",
  "max_tokens",
  "stop_sequence",
  "refusal",
  "content_filter",
  "pause_turn",
  "context_window",
  "malformed_call",
] as const;

export type Stop = (typeof STOPS)[number];

const headerNameSchema = z
  .string()
  .regex(/^[\w-]+$/, "not the name of a header")
  .refine((name) => !/^(content-length|transfer-encoding)$/i.test(name), "ft sets this header itself");

const errorSchema = z
  .strictObject({
    status: z.int().min(400).max(599).optional().describe("The HTTP status."),
    reason: z.enum(["context_length"]).optional().describe("A known error, in each provider's own words and codes."),
    message: z.string().optional().describe("The error's text."),
    retryAfter: durationSchema.optional().describe("Sent as the retry-after header."),
    headers: z
      .record(headerNameSchema, z.string().regex(/^[ -~]*$/, "write one line of ASCII"))
      .optional()
      .describe("Further response headers, such as x-should-retry."),
    midStream: z.boolean().default(false).describe("In a stream, comes as an event after the reply's content."),
  })
  .refine(({ status, reason }) => status ?? reason, "give a `status`, or a `reason`");

const holdSchema = z.strictObject({
  until: z
    .string()
    .regex(/^(asked|answered|visited|step) \S+$/, "write asked KIND, answered KIND, visited /PATH or step ID")
    .describe("`asked KIND`, `answered KIND`, `visited /PATH` or `step ID`, since the request's step began."),
  at: z.enum(["start", "end"]).default("start").describe("`end` streams the content and holds back only the ending."),
  atMost: durationSchema.prefault("10s").describe("After this long the reply goes out, and the run fails."),
  backend: z.enum(BACKENDS).optional().describe("Holds on this backend only."),
});

const replySchema = z.strictObject({
  text: z.string().optional().describe("What the model says."),
  thinking: z.string().optional().describe("Its reasoning, sent before the text."),
  calls: z.array(callSchema).default([]).describe("The tools that it calls."),
  usage: z
    .strictObject({
      input: tokenCount.default(100),
      output: tokenCount.default(10),
      cacheRead: tokenCount.default(0),
      cacheWrite: tokenCount.optional(),
    })
    .prefault({})
    .describe("The token counts that the reply reports."),
  stop: z.enum(STOPS).optional().describe("Why the reply ends. By default tool_use if it has calls, else end_turn."),
  stopAs: z
    .partialRecord(z.enum(BACKENDS), z.string().min(1))
    .optional()
    .describe("By backend: the provider's own word to send in place of `stop`."),
  error: errorSchema.optional().describe("An error in place of a reply, or of its ending."),
  delay: durationSchema.optional().describe("How long the first byte takes."),
  pace: durationSchema.optional().describe("The pause between the events of a stream."),
  stall: z
    .union([z.boolean(), durationSchema])
    .optional()
    .describe("Goes silent before the reply's ending: for this long, or with `true` until the client hangs up."),
  unoffered: z.boolean().default(false).describe("Its calls are meant for a request that does not offer their tools."),
  cut: z.boolean().default(false).describe("Drops the connection before the reply's ending."),
  capture: z
    .record(nameSchema, patternSchema)
    .default({})
    .describe("Values taken from the request by a pattern's first group, for use as ${captured.NAME} from here on."),
  when: conditionSchema.optional().describe("The reply is passed over for a request that does not meet this."),
  expect: conditionSchema.optional().describe("The run fails if the request does not meet this."),
  hold: holdSchema.optional().describe("Keeps the reply back until something has happened."),
  times: z.int().positive().default(1).describe("Answers up to this many requests."),
  optional: z.boolean().default(false).describe("May stay unused."),
  standing: z.boolean().default(false).describe("Answers any number of requests, or none."),
});

const queuesSchema = z.record(z.string(), z.array(replySchema));

export const scriptSchema = z.strictObject({
  format: z.literal(1).default(1).describe("The version of this file format."),
  kinds: kindsSchema.default({}).describe("Kinds of request beside the target's, tried before them."),
  harmless: harmlessSchema.default([]),
  steps: z.record(z.string(), queuesSchema).default({}).describe("By step, then by kind: replies for that step only."),
  replies: queuesSchema.default({}).describe("By kind: replies for any step, tried after the step's own."),
  stub: z.string().default("OK").describe("The one reply of the stub tier."),
});

export type Script = z.infer<typeof scriptSchema>;
export type ScriptedReply = z.infer<typeof replySchema>;
export type Condition = z.infer<typeof conditionSchema>;

/** With no bytes, the empty script: any request misses it. */
export function parseScript(bytes: Buffer | undefined, file: string): Script {
  const source = { text: bytes ? readText(bytes, file) : "", file };
  refuseConflictMarkers(source.text, file);
  return validate(scriptSchema, readHandwritten(source) ?? {}, source);
}
