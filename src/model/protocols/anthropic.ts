import * as z from "zod";
import type { Message, Reply } from "../traffic/exchange.ts";
import { pieces, textSchema, type WireProtocol } from "./protocol.ts";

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

/** Each block whole, as it opens in a stream, and the deltas between the two. */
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

const whole = (reply: Reply, model: string, serial: number) => ({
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

export const anthropic: WireProtocol = {
  read(body) {
    const { system, tools, messages } = bodySchema.parse(body);
    return {
      system,
      tools: tools.map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
      messages: messages.flatMap(readMessage),
    };
  },
  whole,
  stream(reply, model, serial) {
    const { stop_reason, usage, ...message } = whole(reply, model, serial);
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
  error: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
};
