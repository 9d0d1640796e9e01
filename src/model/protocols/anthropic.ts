import * as z from "zod";
import type { Message, ModelRequest, Reply } from "../traffic/exchange.ts";
import { type Draft, modelAndStream, pieces, textSchema, type WireProtocol, withModel } from "./protocol.ts";

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().default(""),
  name: z.string().default(""),
  input: z.unknown().optional(),
  tool_use_id: z.string().default(""),
  content: z.unknown().optional(),
  is_error: z.boolean().default(false),
});

const messageSchema = z.object({
  role: z.enum(["user", "assistant", "system"]),
  content: z.preprocess((text) => (typeof text === "string" ? [{ type: "text", text }] : text), z.array(blockSchema)),
});

const bodySchema = z.object({
  system: textSchema,
  tools: z
    .array(z.object({ name: z.string(), description: z.string().default(""), input_schema: z.unknown().optional() }))
    .default([]),
  messages: z.array(messageSchema).min(1),
});

function readMessage({ role, content }: z.infer<typeof messageSchema>): Message[] {
  const ofType = (type: string) => content.filter((block) => block.type === type);
  if (role === "assistant") {
    const calls = ofType("tool_use").map(({ id, name, input }) => ({ id, tool: name, input }));
    return [{ role, text: textSchema.parse(ofType("text")), calls }];
  }
  const results = ofType("tool_result").map(
    (block): Message => ({
      role: "tool",
      text: textSchema.parse(block.content),
      id: block.tool_use_id,
      isError: block.is_error,
    }),
  );
  const rest = content.filter(({ type }) => type !== "tool_result");
  return rest.length ? [...results, { role, text: textSchema.parse(rest) }] : results;
}

const SIGNATURE = "c2NyaXB0ZWQ=";

/** Each block in three forms: whole, empty as a stream opens it, and the deltas that fill it. */
function blocksOf({ thinking, text, calls }: Reply) {
  const blocks: { whole: object; opening: object; deltas: object[] }[] = [];
  if (thinking) {
    const deltas = pieces(thinking).map((piece) => ({ type: "thinking_delta", thinking: piece }));
    blocks.push({
      whole: { type: "thinking", thinking, signature: SIGNATURE },
      opening: { type: "thinking", thinking: "", signature: "" },
      deltas: [...deltas, { type: "signature_delta", signature: SIGNATURE }],
    });
  }
  if (text) {
    const deltas = pieces(text).map((piece) => ({ type: "text_delta", text: piece }));
    blocks.push({ whole: { type: "text", text }, opening: { type: "text", text: "" }, deltas });
  }
  for (const { id, tool, input } of calls) {
    const whole = { type: "tool_use", id, name: tool, input };
    const deltas = pieces(JSON.stringify(input)).map((piece) => ({ type: "input_json_delta", partial_json: piece }));
    blocks.push({ whole, opening: { ...whole, input: {} }, deltas });
  }
  return blocks;
}

const writeReply = (reply: Reply, { model }: ModelRequest, serial: number) => ({
  id: `msg_${serial}`,
  type: "message",
  role: "assistant",
  model,
  content: blocksOf(reply).map((block) => block.whole),
  stop_reason: reply.calls.length ? "tool_use" : "end_turn",
  stop_sequence: null,
  usage: {
    input_tokens: reply.usage.input,
    output_tokens: reply.usage.output,
    cache_read_input_tokens: reply.usage.cacheRead,
    cache_creation_input_tokens: 0,
  },
});

const event = (type: string, data: object = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

const text = z.string().nullish();
const count = z.number().nullish();

const partSchema = z.object({ type: text, text, thinking: text, id: text, name: text, input: z.unknown().optional() });
const usageSchema = z.object({ input_tokens: count, output_tokens: count, cache_read_input_tokens: count }).nullish();

/** A whole message, or one event of a stream. */
const eventSchema = z.object({
  type: z.string(),
  index: z.number().default(0),
  content: z.array(partSchema).default([]),
  content_block: partSchema.optional(),
  delta: z.object({ text, thinking: text, partial_json: text }).optional(),
  message: z.object({ usage: usageSchema }).optional(),
  usage: usageSchema,
});

function readReply(draft: Draft, data: unknown): void {
  const event = eventSchema.parse(data);
  const blocks = event.content_block ? [[event.index, event.content_block] as const] : event.content.entries();
  for (const [index, { type, id, name, input, text, thinking }] of blocks) {
    if (type === "tool_use") draft.calls.push({ index, id: id ?? "", tool: name ?? "", json: "", input });
    draft.text += (type === "text" && draft.text ? "\n" : "") + (text ?? "");
    draft.thinking += thinking ?? "";
  }
  draft.text += event.delta?.text ?? "";
  draft.thinking += event.delta?.thinking ?? "";
  const call = draft.calls.findLast(({ index }) => index === event.index);
  if (call) call.json += event.delta?.partial_json ?? "";
  const usage = event.usage ?? event.message?.usage;
  draft.usage = {
    input: usage?.input_tokens ?? draft.usage.input,
    output: usage?.output_tokens ?? draft.usage.output,
    cacheRead: usage?.cache_read_input_tokens ?? draft.usage.cacheRead,
  };
  draft.ended ||= event.type === "message" || event.type === "message_stop";
}

export const protocol: WireProtocol = {
  matches: (path) => path.endsWith("/messages"),
  answerWithoutModel: (path, body) =>
    path.endsWith("/messages/count_tokens") ? { input_tokens: Math.ceil(body.length / 4) } : undefined,
  readRequest(body) {
    const { system, tools, messages } = bodySchema.parse(body);
    return {
      ...modelAndStream.parse(body),
      system,
      tools: tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
      messages: messages.flatMap(readMessage),
    };
  },
  writeReply,
  writeStream(reply, request, serial) {
    const { stop_reason, usage, ...message } = writeReply(reply, request, serial);
    const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 0 } };
    return {
      content: [
        event("message_start", { message: opening }),
        ...blocksOf(reply).flatMap((block, index) => [
          event("content_block_start", { index, content_block: block.opening }),
          ...block.deltas.map((delta) => event("content_block_delta", { index, delta })),
          event("content_block_stop", { index }),
        ]),
      ],
      ending: [event("message_delta", { delta: { stop_reason, stop_sequence: null }, usage }), event("message_stop")],
    };
  },
  writeError: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
  readReply,
  client: { keyVariable: "ANTHROPIC_API_KEY", urlVariable: "ANTHROPIC_BASE_URL", basePath: "" },
  upstream: {
    baseUrl: "https://api.anthropic.com",
    keyHeaders: (key) => ({ "x-api-key": key }),
    passedHeaders: ["anthropic-version", "anthropic-beta"],
    prepare: (request, model) => ({ path: "/v1/messages", body: withModel(request, model) }),
  },
};
