import * as z from "zod";
import type { Backend } from "../../core/formats/settings.ts";
import { tryParseJson } from "../../util/json.ts";
import { NO_USAGE, type Reply } from "../traffic/exchange.ts";

const text = z.string().nullish();
const count = z.number().nullish();

/** A reply in the making. Arguments arrive as pieces of JSON. */
interface Draft {
  text: string;
  thinking: string;
  calls: { index: number; id: string; tool: string; json: string; input?: unknown }[];
  usage: Reply["usage"];
  ended: boolean;
}

const blockSchema = z.object({ type: text, text, thinking: text, id: text, name: text, input: z.unknown().optional() });
const anthropicUsage = z
  .object({ input_tokens: count, output_tokens: count, cache_read_input_tokens: count })
  .nullish();

/** A whole message, or one event of a stream. */
const anthropicSchema = z.object({
  type: z.string(),
  index: z.number().default(0),
  content: z.array(blockSchema).default([]),
  content_block: blockSchema.optional(),
  delta: z.object({ text, thinking: text, partial_json: text }).optional(),
  message: z.object({ usage: anthropicUsage }).optional(),
  usage: anthropicUsage,
});

function addAnthropic(draft: Draft, data: unknown): void {
  const event = anthropicSchema.parse(data);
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

const jsonText = z.union([text, z.looseObject({}).transform((value) => JSON.stringify(value))]);
const callSchema = z.object({
  index: count,
  id: text,
  function: z.object({ name: text, arguments: jsonText }).nullish(),
});
const partSchema = z.object({ content: text, reasoning_content: text, tool_calls: z.array(callSchema).nullish() });

/** A whole completion, or one chunk of a stream. */
const openaiSchema = z.object({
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

function addOpenai(draft: Draft, data: unknown): void {
  const { choices, usage } = openaiSchema.parse(data);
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

function documentsIn(body: string): unknown[] {
  if (body.trimStart().startsWith("{")) return [JSON.parse(body)];
  const data = body.split(/\r?\n/).flatMap((line) => (line.startsWith("data:") ? [line.slice(5).trim()] : []));
  return data.filter((line) => line && line !== "[DONE]").map((line) => JSON.parse(line));
}

/** What a provider's successful response says, streamed or whole. Throws on one that is malformed or unfinished. */
export function readResponse(backend: Backend, body: string): Reply {
  const draft: Draft = { text: "", thinking: "", calls: [], usage: NO_USAGE, ended: false };
  for (const data of documentsIn(body)) (backend === "openai" ? addOpenai : addAnthropic)(draft, data);
  if (!draft.ended) throw new Error("it has no ending");
  const calls = draft.calls.map(({ id, tool, json, input = {} }) => ({
    id,
    tool,
    // A model may write arguments that are not JSON. They stay text.
    input: json ? (tryParseJson(json) ?? json) : input,
  }));
  return { text: draft.text || undefined, thinking: draft.thinking || undefined, calls, usage: draft.usage };
}
