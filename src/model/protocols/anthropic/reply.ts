import * as z from "zod";
import { isRecord, stringifyJson, tryParseJson } from "../../../util/json.ts";
import type { Body, ModelRequest, Reply, ToolCall } from "../../traffic/exchange.ts";
import {
  argumentsObject,
  argumentsText,
  maybeCount,
  maybeText,
  namedEvent,
  pieces,
  readArguments,
  readStop,
  type StopWords,
  signatureOf,
  writeStop,
} from "../parts.ts";
import type { Assembled, Stream } from "../protocol.ts";

const STOP_WORDS: StopWords = {
  end_turn: "end_turn",
  tool_use: "tool_use",
  max_tokens: "max_tokens",
  stop_sequence: "stop_sequence",
  refusal: "refusal",
  content_filter: "refusal",
  pause_turn: "pause_turn",
  context_window: "model_context_window_exceeded",
  malformed_call: "schema_enforcement_failed",
};

const blockSchema = z.looseObject({
  type: z.string(),
  text: maybeText,
  thinking: maybeText,
  signature: maybeText,
  citations: z.array(z.unknown()).nullish(),
  id: maybeText,
  name: maybeText,
  // The last two are ft's, for what only a stream can say: the input as it was written, and a block left open.
  ft_json: maybeText,
  ft_open: z.boolean().optional(),
});

const messageSchema = z.looseObject({
  content: z.array(blockSchema),
  stop_reason: maybeText,
  usage: z
    .looseObject({
      input_tokens: maybeCount,
      output_tokens: maybeCount,
      cache_read_input_tokens: maybeCount,
      cache_creation_input_tokens: maybeCount,
    })
    .nullish(),
});

type Block = z.infer<typeof blockSchema>;
type WireMessage = z.infer<typeof messageSchema>;

const writeCall = (call: ToolCall): Block => ({
  type: "tool_use",
  id: call.id,
  name: call.tool,
  ...(call.arguments === undefined ? { input: argumentsObject(call) } : { ft_json: argumentsText(call) }),
});

export function writeReply(reply: Reply, { model, raw }: ModelRequest, serial: number): Body {
  const { thinking, text, calls, usage } = reply;
  const stop_reason = writeStop(reply, STOP_WORDS);
  return {
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model,
    content: [
      ...(thinking ? [{ type: "thinking", thinking, signature: signatureOf(thinking) }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map(writeCall),
    ],
    stop_reason,
    stop_sequence: stop_reason === "stop_sequence" ? (JSON.parse(raw.body).stop_sequences?.[0] ?? null) : null,
    ...(stop_reason === "refusal" && { stop_details: { type: "refusal", category: null, explanation: null } }),
    usage: {
      input_tokens: usage.input,
      output_tokens: usage.output,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite ?? 0,
    },
  };
}

export function readReply(body: Body): Reply {
  const { content, stop_reason, usage } = messageSchema.parse(body);
  const joined = (key: "text" | "thinking") =>
    content.flatMap((block) => (block.type === key && block[key]) || []).join("\n") || undefined;
  const calls = content
    .filter(({ type }) => type === "tool_use")
    .map(({ id, name, input = {}, ft_json }) => ({
      id: id ?? "",
      tool: name ?? "",
      input: ft_json ? readArguments(ft_json) : input,
    }));
  const otherBlocks = content.map(({ type }) => type).filter((type) => !/^(text|thinking|tool_use)$/.test(type));
  return {
    text: joined("text"),
    thinking: joined("thinking"),
    calls,
    usage: {
      input: usage?.input_tokens ?? 0,
      output: usage?.output_tokens ?? 0,
      cacheRead: usage?.cache_read_input_tokens ?? 0,
      cacheWrite: usage?.cache_creation_input_tokens || undefined,
    },
    ...readStop(stop_reason, calls, STOP_WORDS),
    ...(otherBlocks.length > 0 && { otherBlocks }),
  };
}

/** A whole response can only hold an object as a call's input, so arguments that are not one become `{}`. */
export function toWhole(body: Body): Body {
  const content = (body as WireMessage).content.map(({ ft_json, ft_open, ...block }) => {
    if (typeof ft_json !== "string") return block;
    const input = tryParseJson(ft_json);
    return { ...block, input: isRecord(input) ? input : {} };
  });
  return { ...body, content };
}

/** A block as a stream opens it, and the deltas that fill it. One of an unknown type opens whole. */
function splitBlock({ ft_json, ft_open, ...block }: Block): [opening: object, deltas: object[]] {
  const inPieces = (type: string, key: string, text: string) => pieces(text).map((piece) => ({ type, [key]: piece }));
  const { type, text, thinking, signature, citations } = block;
  if (type === "text") {
    const cited = (citations ?? []).map((citation) => ({ type: "citations_delta", citation }));
    const opening = { ...block, text: "", ...(citations && { citations: [] }) };
    return [opening, [...cited, ...inPieces("text_delta", "text", text ?? "")]];
  }
  if (type === "thinking") {
    const signed = signature ? [{ type: "signature_delta", signature }] : [];
    const opening = { ...block, thinking: "", ...(signature && { signature: "" }) };
    return [opening, [...inPieces("thinking_delta", "thinking", thinking ?? ""), ...signed]];
  }
  if (type === "compaction") {
    const { content, encrypted_content } = block;
    return [{ ...block, content: null }, [{ type: "compaction_delta", content, encrypted_content }]];
  }
  const json = ft_json ?? (type.endsWith("tool_use") ? stringifyJson(block.input ?? {}) : undefined);
  return json === undefined
    ? [block, []]
    : [{ ...block, input: {} }, inPieces("input_json_delta", "partial_json", json)];
}

export function toStream(body: Body): Stream {
  const { content, stop_reason, stop_sequence, stop_details, container, usage, ...message } = body as WireMessage;
  const { context_management, input_transformations } = message;
  const opening = { ...message, content: [], stop_reason: null, stop_sequence: null };
  const delta = { stop_reason, stop_sequence, stop_details, container };
  return {
    content: [
      namedEvent("message_start", {
        message: { ...opening, ...(container === null && { container }), usage: { ...usage, output_tokens: 0 } },
      }),
      ...content.flatMap((block, index) => {
        const [content_block, deltas] = splitBlock(block);
        return [
          namedEvent("content_block_start", { index, content_block }),
          ...deltas.map((delta) => namedEvent("content_block_delta", { index, delta })),
          ...(block.ft_open ? [] : [namedEvent("content_block_stop", { index })]),
        ];
      }),
    ],
    ending: [
      namedEvent("message_delta", { delta, usage, context_management, input_transformations }),
      namedEvent("message_stop"),
    ],
  };
}

const eventSchema = z.looseObject({
  type: z.string(),
  index: z.number().default(0),
  message: z.looseObject({}).optional(),
  content_block: blockSchema.optional(),
  delta: z.looseObject({ type: maybeText, text: maybeText, thinking: maybeText, partial_json: maybeText }).optional(),
  usage: z.looseObject({}).nullish(),
});

/** False for a delta that ft does not know. */
function extend(block: Block, { type, ...delta }: NonNullable<z.infer<typeof eventSchema>["delta"]>): boolean {
  if (type === "text_delta") block.text = (block.text ?? "") + delta.text;
  else if (type === "thinking_delta") block.thinking = (block.thinking ?? "") + delta.thinking;
  else if (type === "citations_delta") block.citations = [...(block.citations ?? []), delta.citation];
  else if (type === "signature_delta" || type === "compaction_delta") Object.assign(block, delta);
  else if (type === "input_json_delta") {
    block.ft_json = (block.ft_json ?? "") + delta.partial_json;
    delete block.input;
  } else return false;
  return true;
}

export function fromStream(events: Body[]): Assembled {
  const message: Body = {};
  const content: Block[] = [];
  const byIndex = new Map<number, Block>();
  const lost: string[] = [];
  for (const data of events) {
    const { type, index, message: opening, content_block, delta, usage, ...rest } = eventSchema.parse(data);
    const block = byIndex.get(index);
    if (type === "message_start") {
      Object.assign(message, opening);
      content.push(...z.array(blockSchema).parse(opening?.content ?? []));
    } else if (type === "content_block_start" && content_block) {
      byIndex.set(index, Object.assign(content_block, { ft_open: true }));
      content.push(content_block);
    } else if (type === "content_block_delta" && block && delta) {
      if (!extend(block, delta)) lost.push(`a delta of the type ${delta.type}`);
    } else if (type === "content_block_stop" && block) {
      delete block.ft_open;
      if (rest.incomplete) lost.push("a block that the provider withdrew");
    } else if (type === "message_delta") {
      const counts = Object.entries(usage ?? {}).filter(([, value]) => value !== null);
      Object.assign(message, rest, delta, { usage: { ...(message.usage as Body), ...Object.fromEntries(counts) } });
    } else if (type !== "message_stop" && type !== "ping") lost.push(`an event of the type ${type}`);
  }
  return { body: { ...message, content }, ended: events.some(({ type }) => type === "message_stop"), lost };
}
