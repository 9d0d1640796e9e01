import * as z from "zod";
import type { Message, Reply } from "../traffic/exchange.ts";
import { type Draft, modelAndStream, pieces, textSchema, type WireProtocol, withModel } from "./protocol.ts";

const messageSchema = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: textSchema,
  tool_call_id: z.string().default(""),
  tool_calls: z
    .array(z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) }))
    .nullish(),
});

const functionSchema = z.object({
  name: z.string(),
  description: z.string().default(""),
  parameters: z.unknown().optional(),
});

const bodySchema = z.object({
  tools: z.array(z.object({ function: functionSchema })).nullish(),
  messages: z.array(messageSchema).min(1),
});

const asksForUsage = z.object({ stream_options: z.object({ include_usage: z.literal(true) }) });

function readArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function readMessage({ role, content: text, tool_call_id, tool_calls }: z.infer<typeof messageSchema>): Message {
  if (role === "tool") return { role, text, id: tool_call_id, isError: false };
  if (role !== "assistant") return { role: role === "user" ? role : "system", text };
  const calls = (tool_calls ?? []).map(({ id, function: call }) => ({
    id,
    tool: call.name,
    input: readArguments(call.arguments),
  }));
  return { role, text, calls };
}

const headOf = (object: string, model: string, serial: number) => ({
  id: `chatcmpl-${serial}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model,
});

const usageOf = ({ usage: { input, output, cacheRead } }: Reply) => ({
  prompt_tokens: input + cacheRead,
  completion_tokens: output,
  total_tokens: input + cacheRead + output,
  prompt_tokens_details: { cached_tokens: cacheRead },
});

const finishOf = ({ calls }: Reply) => (calls.length ? "tool_calls" : "stop");

const callsOf = ({ calls }: Reply) =>
  calls.map(({ id, tool, input }) => ({
    id,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(input) },
  }));

const text = z.string().nullish();
const count = z.number().nullish();

const jsonText = z.union([text, z.looseObject({}).transform((value) => JSON.stringify(value))]);
const callSchema = z.object({
  index: count,
  id: text,
  function: z.object({ name: text, arguments: jsonText }).nullish(),
});
const partSchema = z.object({
  content: text,
  reasoning_content: text,
  tool_calls: z.array(callSchema).nullish(),
});

/** A whole completion, or one chunk of a stream. */
const chunkSchema = z.object({
  choices: z
    .array(z.object({ message: partSchema.nullish(), delta: partSchema.nullish(), finish_reason: text }))
    .nullish(),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).nullish(),
    })
    .nullish(),
});

function readReply(draft: Draft, data: unknown): void {
  const { choices, usage } = chunkSchema.parse(data);
  const choice = choices?.[0];
  const part = choice?.message ?? choice?.delta;
  draft.text += part?.content ?? "";
  draft.thinking += part?.reasoning_content ?? "";
  for (const [position, { index: given, id, function: piece }] of (part?.tool_calls ?? []).entries()) {
    const [index, json] = [given ?? position, piece?.arguments ?? ""];
    const call = draft.calls.findLast((each) => each.index === index);
    // Some local servers give every call the same index.
    if (call && !(piece?.name && id && id !== call.id)) call.json += json;
    else draft.calls.push({ index, id: id ?? "", tool: piece?.name ?? "", json });
  }
  draft.ended ||= Boolean(choice?.finish_reason || choice?.message);
  if (!usage) return;
  const cacheRead = usage.prompt_tokens_details?.cached_tokens ?? 0;
  draft.usage = { input: (usage.prompt_tokens ?? 0) - cacheRead, output: usage.completion_tokens ?? 0, cacheRead };
}

export const protocol: WireProtocol = {
  matches: (path) => path.endsWith("/chat/completions"),
  answerWithoutModel: () => undefined,
  readRequest(body) {
    const parsed = bodySchema.parse(body);
    const messages = parsed.messages.map(readMessage);
    const firstTurn = messages.findIndex(({ role }) => role !== "system");
    const leading = messages.splice(0, firstTurn < 0 ? messages.length : firstTurn);
    return {
      ...modelAndStream.parse(body),
      system: leading.map(({ text }) => text).join("\n"),
      tools: (parsed.tools ?? []).map(({ function: { parameters, ...tool } }) => ({ ...tool, schema: parameters })),
      messages,
    };
  },
  writeReply(reply, { model }, serial) {
    const message = {
      role: "assistant",
      content: reply.text ?? null,
      refusal: null,
      reasoning_content: reply.thinking,
      tool_calls: reply.calls.length ? callsOf(reply) : undefined,
    };
    const choices = [{ index: 0, message, finish_reason: finishOf(reply), logprobs: null }];
    return { ...headOf("chat.completion", model, serial), choices, usage: usageOf(reply) };
  },
  writeStream(reply, { model, raw }, serial) {
    const head = headOf("chat.completion.chunk", model, serial);
    const event = (data: object) => `data: ${JSON.stringify({ ...head, ...data })}\n\n`;
    const chunk = (delta: object, finish_reason: string | null = null) =>
      event({ choices: [{ index: 0, delta, finish_reason }] });
    return {
      content: [
        chunk({ role: "assistant" }),
        ...pieces(reply.thinking ?? "").map((piece) => chunk({ reasoning_content: piece })),
        ...pieces(reply.text ?? "").map((piece) => chunk({ content: piece })),
        ...callsOf(reply).flatMap((call, index) => [
          chunk({ tool_calls: [{ index, ...call, function: { ...call.function, arguments: "" } }] }),
          ...pieces(call.function.arguments).map((piece) =>
            chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
          ),
        ]),
      ],
      ending: [
        chunk({}, finishOf(reply)),
        ...(asksForUsage.safeParse(JSON.parse(raw.body)).success
          ? [event({ choices: [], usage: usageOf(reply) })]
          : []),
        "data: [DONE]\n\n",
      ],
    };
  },
  writeError: (status, message) => ({
    error: { message, type: status < 500 ? "invalid_request_error" : "server_error", param: null, code: null },
  }),
  readReply,
  client: { keyVariable: "OPENAI_API_KEY", urlVariable: "OPENAI_BASE_URL", basePath: "/v1" },
  upstream: {
    baseUrl: "https://api.openai.com/v1",
    keyHeaders: (key) => ({ authorization: `Bearer ${key}` }),
    passedHeaders: [],
    prepare: (request, model) => ({ path: "/chat/completions", body: withModel(request, model) }),
  },
};
