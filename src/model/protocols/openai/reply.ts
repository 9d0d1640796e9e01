import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { isRecord, stringifyJson } from "../../../util/json.ts";
import { type Body, findTool, type ModelRequest, type Reply, type ToolCall } from "../../traffic/exchange.ts";
import {
  argumentsText,
  dataEvent,
  freeTextOf,
  maybeCount,
  maybeText,
  pieces,
  readArguments,
  readStop,
  type StopWords,
  writeStop,
} from "../parts.ts";
import type { Assembled, Stream } from "../protocol.ts";
import { secondsNow } from "./provider.ts";

const STOP_WORDS: StopWords = {
  end_turn: "stop",
  tool_use: "tool_calls",
  max_tokens: "length",
  stop_sequence: "stop",
  refusal: "stop",
  content_filter: "content_filter",
  pause_turn: "stop",
  context_window: "length",
  malformed_call: "tool_calls",
};

/** Some local servers give arguments as an object. */
const jsonText = z.union([maybeText, z.looseObject({}).transform((value) => stringifyJson(value))]);
const functionSchema = z.looseObject({ name: maybeText, arguments: jsonText.optional() }).nullish();

const callSchema = z.looseObject({
  index: maybeCount,
  id: maybeText,
  function: functionSchema,
  custom: z.looseObject({ name: maybeText, input: maybeText }).nullish(),
});

const messageSchema = z.looseObject({
  content: z.union([maybeText, z.array(z.looseObject({ type: z.string(), text: maybeText }))]).optional(),
  refusal: maybeText,
  reasoning_content: maybeText,
  tool_calls: z.array(callSchema).nullish(),
  function_call: functionSchema,
});

const choiceShape = { index: maybeCount, finish_reason: maybeText };

const completionSchema = z.looseObject({
  choices: z.array(z.looseObject({ ...choiceShape, message: messageSchema })).min(1),
  usage: z
    .looseObject({
      prompt_tokens: maybeCount,
      completion_tokens: maybeCount,
      prompt_tokens_details: z.looseObject({ cached_tokens: maybeCount, cache_write_tokens: maybeCount }).nullish(),
    })
    .nullish(),
});

const chunkSchema = z.looseObject({
  choices: z.array(z.looseObject({ ...choiceShape, delta: messageSchema.nullish() })).nullish(),
});

type Call = z.infer<typeof callSchema>;
type WireMessage = z.infer<typeof messageSchema>;
type Completion = z.infer<typeof completionSchema>;

function writeCall(call: ToolCall, { tools }: ModelRequest): Call {
  const { id, tool: name } = call;
  const input = freeTextOf(call, findTool(tools, name));
  return input === undefined
    ? { id, type: "function", function: { name, arguments: argumentsText(call) } }
    : { id, type: "custom", custom: { name, input } };
}

export function writeReply(reply: Reply, request: ModelRequest, serial: number): Body {
  const { input, output, cacheRead, cacheWrite } = reply.usage;
  const prompt_tokens = input + cacheRead + (cacheWrite ?? 0);
  const calls = reply.calls.map((call) => writeCall(call, request));
  const older = request.notes?.olderForm ? calls[0]?.function : undefined;
  const refused = reply.stop === "refusal";
  const message = {
    role: "assistant",
    content: refused ? null : (reply.text ?? (calls.length ? null : "")),
    refusal: refused ? reply.text || "I cannot help with that." : null,
    ...(reply.thinking && { reasoning_content: reply.thinking }),
    ...(older ? { function_call: older } : calls.length > 0 && { tool_calls: calls }),
  };
  const usage = {
    prompt_tokens,
    completion_tokens: output,
    total_tokens: prompt_tokens + output,
    prompt_tokens_details: { cached_tokens: cacheRead, ...(cacheWrite && { cache_write_tokens: cacheWrite }) },
  };
  const finish_reason = writeStop(reply, older ? { ...STOP_WORDS, tool_use: "function_call" } : STOP_WORDS);
  return {
    id: `chatcmpl-${serial}`,
    object: "chat.completion",
    created: secondsNow(),
    model: request.model,
    choices: [{ index: 0, message, finish_reason, logprobs: null }],
    ...((!request.stream || request.notes?.wantsUsage === true) && { usage }),
  };
}

export function readReply(body: Body): Reply {
  const { choices, usage } = completionSchema.parse(body);
  const { message, finish_reason } = choices[0] as Completion["choices"][number];
  const { content, refusal, reasoning_content, tool_calls, function_call } = message;
  const written: Call[] = tool_calls ?? (function_call ? [{ id: function_call.name, function: function_call }] : []);
  const calls = written.map(({ id, function: called, custom }) => ({
    id: id ?? "",
    tool: (custom ?? called)?.name ?? "",
    input: custom ? (custom.input ?? "") : readArguments(called?.arguments || "{}"),
  }));
  const parts = Array.isArray(content) ? content : [{ type: "text", text: content }];
  const otherBlocks = parts.map(({ type }) => type).filter((type) => type !== "text");
  const cacheRead = usage?.prompt_tokens_details?.cached_tokens ?? 0;
  const cacheWrite = usage?.prompt_tokens_details?.cache_write_tokens || undefined;
  const input = (usage?.prompt_tokens ?? 0) - cacheRead - (cacheWrite ?? 0);
  return {
    text: parts.flatMap(({ text }) => text || []).join("\n") || refusal || undefined,
    thinking: reasoning_content || undefined,
    calls,
    usage: { input, output: usage?.completion_tokens ?? 0, cacheRead, cacheWrite },
    ...(refusal ? { stop: "refusal" } : readStop(finish_reason, calls, STOP_WORDS, { function_call: "tool_use" })),
    ...(otherBlocks.length > 0 && { otherBlocks }),
  };
}

/** The fields of a message that stream in pieces, in the order in which they do. */
const GROWING = ["reasoning_content", "content", "refusal"] as const;

function deltasOf({ tool_calls, ...message }: WireMessage): object[] {
  const growing = GROWING.filter((key) => typeof message[key] === "string" && message[key]);
  return [
    { ...message, ...Object.fromEntries(growing.map((key) => [key, undefined])) },
    ...growing.flatMap((key) => pieces(message[key] as string).map((piece) => ({ [key]: piece }))),
    ...(tool_calls ?? []).flatMap((call, index) => {
      const json = call.function?.arguments;
      if (typeof json !== "string") return [{ tool_calls: [{ ...call, index }] }];
      return [
        { tool_calls: [{ ...call, index, function: { ...call.function, arguments: "" } }] },
        ...pieces(json).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ];
    }),
  ];
}

export function toStream(body: Body): Stream {
  const { choices, usage, ...head } = body as Completion;
  const chunk = (data: object) => dataEvent({ ...head, object: "chat.completion.chunk", ...data });
  return {
    content: choices.flatMap(({ message }, index) =>
      deltasOf(message).map((delta) => chunk({ choices: [{ index, delta, finish_reason: null }] })),
    ),
    ending: [
      ...choices.map(({ message, ...choice }, index) => chunk({ choices: [{ ...choice, index, delta: {} }] })),
      ...(usage ? [chunk({ choices: [], usage })] : []),
      "data: [DONE]\n\n",
    ],
  };
}

/** Fields that a server may repeat in every delta. */
const REPEATED = new Set(["role", "id", "type", "name", "index"]);

/** Adds a delta to what came before it: texts and lists grow. Returns the fields for which that cannot work. */
function merge(into: Body, delta: Body): string[] {
  return Object.entries(delta).flatMap(([key, value]) => {
    const sofar = into[key];
    if (!sofar) into[key] = value ?? sofar ?? value;
    else if (!value || REPEATED.has(key)) return [];
    else if (typeof sofar === "string" && typeof value === "string") into[key] = sofar + value;
    else if (Array.isArray(sofar) && Array.isArray(value)) appendParts(sofar, value);
    else if (isRecord(sofar) && isRecord(value)) return merge(sofar, value);
    else if (!isDeepStrictEqual(sofar, value)) return [`the changing field ${key}`];
    return [];
  });
}

/** A text that was cut into parts is joined again, or a secret in it could not be found. */
function appendParts(list: unknown[], [first, ...rest]: unknown[]): void {
  const last = list.at(-1);
  const continues = isRecord(last) && isRecord(first) && first.type && first.type === last.type && "text" in first;
  if (continues) last.text = `${last.text ?? ""}${first.text ?? ""}`;
  list.push(...(continues || first === undefined ? rest : [first, ...rest]));
}

export function fromStream(events: Body[]): Assembled {
  const head: Body = {};
  const drafts = new Map<number, { choice: Body; message: Body; calls: Call[] }>();
  const lost: string[] = [];
  for (const event of events) {
    // `obfuscation` is random padding for one chunk.
    const { choices, obfuscation, ...rest } = chunkSchema.parse(event);
    for (const [key, value] of Object.entries(rest)) head[key] = value || (head[key] ?? value);
    for (const { index, delta, finish_reason, ...more } of choices ?? []) {
      const draft = drafts.get(index ?? 0) ?? { choice: { index: index ?? 0 }, message: {}, calls: [] };
      drafts.set(index ?? 0, draft);
      const { tool_calls, ...said } = delta ?? {};
      const { logprobs, ...latest } = more;
      Object.assign(draft.choice, latest, finish_reason && { finish_reason });
      lost.push(...merge(draft.message, said), ...merge(draft.choice, logprobs === undefined ? {} : { logprobs }));
      for (const [position, piece] of (tool_calls ?? []).entries()) {
        piece.index ??= position;
        const call = draft.calls.findLast((each) => each.index === piece.index);
        // Some local servers give every call the same index.
        if (call && !(piece.function?.name && piece.id && piece.id !== call.id)) lost.push(...merge(call, piece));
        else draft.calls.push(piece);
      }
    }
  }
  const choices = [...drafts]
    .sort(([a], [b]) => a - b)
    .map(([, { choice, message, calls }]) => {
      const tool_calls = calls.map(({ index, ...call }) => call);
      return { ...choice, message: { ...message, ...(calls.length > 0 && { tool_calls }) } };
    });
  const ended = choices.length > 0 && choices.every((choice) => "finish_reason" in choice);
  return { body: { ...head, object: "chat.completion", choices }, ended, lost };
}
