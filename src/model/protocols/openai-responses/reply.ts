import * as z from "zod";
import { type Body, findTool, type ModelRequest, type Reply, type ToolCall } from "../../traffic/exchange.ts";
import { secondsNow } from "../openai/provider.ts";
import {
  argumentsObject,
  argumentsText,
  freeTextOf,
  maybeCount,
  maybeText,
  readStop,
  type StopWords,
  signatureOf,
  writeStop,
} from "../parts.ts";
import { type Item, itemSchema, partsOf, readCall, textIn, thinkingIn } from "./items.ts";
import { notesOf } from "./request.ts";

/** `completed` is a status. The other words are the reasons of an incomplete response. */
const STOP_WORDS: StopWords = {
  end_turn: "completed",
  tool_use: "completed",
  max_tokens: "max_output_tokens",
  stop_sequence: "completed",
  refusal: "completed",
  content_filter: "content_filter",
  pause_turn: "completed",
  context_window: "max_output_tokens",
  malformed_call: "completed",
};

export const responseSchema = z.looseObject({
  id: maybeText,
  status: maybeText,
  output: z.array(itemSchema),
  incomplete_details: z.looseObject({ reason: maybeText }).nullish(),
  usage: z
    .looseObject({
      input_tokens: maybeCount,
      output_tokens: maybeCount,
      input_tokens_details: z.looseObject({ cached_tokens: maybeCount, cache_write_tokens: maybeCount }).nullish(),
    })
    .nullish(),
});

export type WireResponse = z.infer<typeof responseSchema>;

function writeCall(call: ToolCall, { tools }: ModelRequest, serial: string): Item {
  const offered = findTool(tools, call.tool);
  const [, namespace, name] = /^(?:(.+)\.)?(.*)$/s.exec(offered?.name ?? call.tool) as string[];
  const named = { call_id: call.id, name, ...(namespace && { namespace }) };
  const input = freeTextOf(call, offered);
  if (input !== undefined) return { id: `ctc_${serial}`, type: "custom_tool_call", ...named, input };
  if (!offered?.type) return { id: `fc_${serial}`, type: "function_call", ...named, arguments: argumentsText(call) };
  // A tool of the provider's that the client runs, such as `shell`, has an item type of its own.
  const fields = argumentsObject(call);
  const own = offered.type === "tool_search" ? { execution: "client", arguments: fields } : fields;
  return { id: `tc_${serial}`, type: `${offered.type.replace("_use_preview", "")}_call`, call_id: call.id, ...own };
}

function writeOutput({ thinking, text, calls, stop }: Reply, request: ModelRequest, serial: number): Item[] {
  const output: Item[] = [];
  if (thinking) {
    const encrypted = notesOf(request)?.encrypted && { encrypted_content: signatureOf(thinking) };
    const summary = [{ type: "summary_text", text: thinking }];
    output.push({ id: `rs_${serial}`, type: "reasoning", summary, ...encrypted });
  }
  const part =
    stop === "refusal"
      ? { type: "refusal", refusal: text || "I cannot help with that." }
      : text && { type: "output_text", text, annotations: [], logprobs: [] };
  const status = "completed";
  if (part) output.push({ id: `msg_${serial}`, type: "message", status, role: "assistant", content: [part] });
  return [...output, ...calls.map((call, at) => ({ ...writeCall(call, request, `${serial}_${at}`), status }))];
}

export function writeReply(reply: Reply, request: ModelRequest, serial: number): Body {
  const { input, output: output_tokens, cacheRead, cacheWrite = 0 } = reply.usage;
  const input_tokens = input + cacheRead + cacheWrite;
  const reason = writeStop(reply, STOP_WORDS);
  const complete = reason === "completed";
  const output = writeOutput(reply, request, serial);
  const last = output.at(-1);
  if (last?.status && !complete) last.status = "incomplete";
  const notes = notesOf(request);
  return {
    id: `resp_${serial}`,
    object: "response",
    created_at: secondsNow(),
    status: complete ? "completed" : "incomplete",
    error: null,
    incomplete_details: complete ? null : { reason },
    model: request.model,
    output,
    instructions: null,
    metadata: {},
    parallel_tool_calls: true,
    temperature: 1,
    top_p: 1,
    tool_choice: "auto",
    tools: [],
    store: notes?.stored,
    previous_response_id: notes?.previous ?? null,
    usage: {
      input_tokens,
      input_tokens_details: { cached_tokens: cacheRead, cache_write_tokens: cacheWrite },
      output_tokens,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: input_tokens + output_tokens,
    },
  };
}

export function readReply(body: Body): Reply {
  const { output, status, incomplete_details, usage } = responseSchema.parse(body);
  const ofType = (type: string) => output.filter((item) => item.type === type);
  const parts = ofType("message").flatMap(({ content }) => partsOf(content));
  const calls = output.flatMap((item) => readCall(item) ?? []);
  const otherBlocks = output
    .filter((item) => item.type !== "message" && item.type !== "reasoning" && !readCall(item))
    .map(({ type }) => String(type));
  const cacheRead = usage?.input_tokens_details?.cached_tokens ?? 0;
  const cacheWrite = usage?.input_tokens_details?.cache_write_tokens || undefined;
  const input = (usage?.input_tokens ?? 0) - cacheRead - (cacheWrite ?? 0);
  const refused = parts.some(({ type }) => type === "refusal");
  const thinking = ofType("reasoning").flatMap((item) => thinkingIn(item) || []);
  return {
    text: textIn(parts) || undefined,
    thinking: thinking.join("\n") || undefined,
    calls,
    usage: { input, output: usage?.output_tokens ?? 0, cacheRead, cacheWrite },
    ...(refused ? { stop: "refusal" } : readStop(incomplete_details?.reason ?? status, calls, STOP_WORDS)),
    ...(otherBlocks.length > 0 && { otherBlocks }),
  };
}

export function namesOf(body: Body, request: ModelRequest): string[] {
  const { id, output } = body as WireResponse;
  return [id, notesOf(request)?.conversation, ...output.map((item) => item.id)].flatMap((name) => name || []);
}
