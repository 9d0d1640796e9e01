import { randomUUID } from "node:crypto";
import OpenAI from "openai";
import { fetchThroughProxy } from "../support/http.ts";
import { argumentsOf, type Block, type Message, parseArguments, type ToolCall, textOf } from "./messages.ts";
import type { Backend, Provider, Reply, Request, Shortfall, StreamListener, Usage } from "./provider.ts";
import { BrokenReply } from "./provider.ts";

const CHARACTERS_PER_TOKEN = 4;

function shortfallOf(finishReason: string, refusal: string | null | undefined): Shortfall | undefined {
  if (refusal) return "refused";
  if (finishReason === "content_filter") return "filtered";
  return finishReason === "length" ? "outputLimit" : undefined;
}

/** Some local servers leave a model's reasoning in its text. */
function textBlocks(content: string | null | undefined): Block[] {
  const text = content?.replace(/^\s*<think>.*?<\/think>\s*/s, "");
  return text?.trim() ? [{ type: "text", text }] : [];
}

/** A server that reports no usage gets an estimate, so that compaction and the budget still work. */
function usageOf(wire: OpenAI.CompletionUsage | undefined, request: object, reply: Block[]): Usage {
  const estimate = (value: object) => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
  const cacheRead = wire?.prompt_tokens_details?.cached_tokens ?? 0;
  const input = (wire?.prompt_tokens ?? estimate(request)) - cacheRead;
  return { input, output: wire?.completion_tokens ?? estimate(reply), cacheRead, cacheWrite: 0 };
}

/** Puts tool calls together from their pieces, and hands each on as soon as it is whole. */
class CallAssembler {
  readonly calls: ToolCall[] = [];
  readonly #drafts: { index: number; id: string; name: string; json: string }[] = [];

  constructor(private readonly onCall: (call: ToolCall) => void) {}

  add({ index, id, function: piece }: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall): void {
    let draft = this.#drafts.findLast((each) => each.index === index);
    // Some servers give every call the same index, or none. A name after whole arguments then starts the next.
    if (!draft || (piece?.name && (id && draft.id ? id !== draft.id : piece.arguments && isWhole(draft.json)))) {
      draft = { index, id: "", name: "", json: "" };
      this.#drafts.push(draft);
    }
    const json = piece?.arguments ?? "";
    draft.id ||= id ?? "";
    draft.name ||= piece?.name ?? "";
    draft.json += typeof json === "string" ? json : JSON.stringify(json);
    this.release(isWhole);
  }

  release(isReady: (json: string) => boolean): void {
    for (const { id, name, json } of this.#drafts.slice(this.calls.length)) {
      if (!isReady(json)) return;
      const isUsable = id && !this.calls.some((call) => call.id === id);
      const input = parseArguments(json);
      const call: ToolCall = { type: "tool_use", id: isUsable ? id : `call_${randomUUID().slice(-12)}`, name, input };
      this.calls.push(call);
      this.onCall(call);
    }
  }
}

/** The stream does not mark the end of a call, so it counts as whole once its arguments parse as an object. */
const isWhole = (json: string): boolean => json.trimEnd().endsWith("}") && typeof parseArguments(json) !== "string";

export async function collect(
  chunks: AsyncIterable<OpenAI.ChatCompletionChunk>,
  listener: StreamListener,
  request: object,
): Promise<Reply> {
  const assembler = new CallAssembler(listener.onCall);
  let text = "";
  let thinking = "";
  let refusal = "";
  let usage: OpenAI.CompletionUsage | undefined;
  let finishReason: string | undefined;
  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    usage = chunk.usage ?? usage;
    finishReason = choice?.finish_reason || finishReason;
    thinking += (choice?.delta as { reasoning_content?: string } | undefined)?.reasoning_content ?? "";
    refusal += choice?.delta?.refusal ?? "";
    if (choice?.delta?.content) {
      text += choice.delta.content;
      listener.onText(choice.delta.content);
    }
    for (const piece of choice?.delta?.tool_calls ?? []) assembler.add(piece);
  }
  if (!finishReason) throw new BrokenReply();
  assembler.release(() => true);
  const reasoning: Block[] = thinking ? [{ type: "thinking", thinking, signature: "" }] : [];
  const content = [...reasoning, ...textBlocks(text), ...assembler.calls];
  return { content, usage: usageOf(usage, request, content), shortfall: shortfallOf(finishReason, refusal) };
}

function toWire({ role, content }: Message): OpenAI.ChatCompletionMessageParam[] {
  const text = textOf(content);
  if (role === "user") {
    const results = content
      .filter((block) => block.type === "tool_result")
      .map((result) => ({ role: "tool" as const, tool_call_id: result.tool_use_id, content: result.content }));
    return text ? [...results, { role, content: text }] : results;
  }
  const calls = content.filter((block) => block.type === "tool_use");
  const tool_calls = calls.map((call) => ({
    id: call.id,
    type: "function" as const,
    function: { name: call.name, arguments: JSON.stringify(argumentsOf(call)) },
  }));
  if (tool_calls.length === 0) return [{ role, content: text }];
  // A server that sends its reasoning apart may refuse a call that comes back without it.
  const reasoning = content
    .map((block) => (block.type === "thinking" && !block.signature ? block.thinking : ""))
    .join("");
  return [{ role, content: text || null, tool_calls, ...(reasoning && { reasoning_content: reasoning }) }];
}

const conversationOf = ({ system, messages }: Request): OpenAI.ChatCompletionMessageParam[] => [
  { role: "system", content: system },
  ...messages.flatMap(toWire),
];

export function createProvider({ apiKey, baseUrl, model, thinking }: Backend): Provider {
  const client = new OpenAI({ apiKey, baseURL: baseUrl, maxRetries: 0, fetch: fetchThroughProxy });
  // OpenAI's newer models refuse the old name of the limit, and many compatible servers know only that one. The host
  // may be a proxy's, so the model's name tells too.
  let takesNewName = /(^|\.)openai(\.azure)?\.com$/.test(new URL(baseUrl).hostname) || /^(gpt-[5-9]|o\d)/.test(model);

  /** A server that refuses one name of the limit gets the other, from then on. */
  async function complete(request: Request & { maxTokens: number }, mayRename = true): Promise<Reply> {
    const limitName = takesNewName ? "max_completion_tokens" : "max_tokens";
    const body = { model, messages: conversationOf(request), [limitName]: request.maxTokens };
    try {
      const { choices, usage } = await client.chat.completions.create(body, { signal: request.signal });
      const choice = choices?.[0];
      if (!choice?.message) throw new BrokenReply();
      const content = textBlocks(choice.message.content);
      const shortfall = shortfallOf(choice.finish_reason, choice.message.refusal);
      return { content, usage: usageOf(usage, body, content), shortfall };
    } catch (error) {
      const refusesName = error instanceof OpenAI.BadRequestError && error.message.includes("max_completion_tokens");
      if (!refusesName || !mayRename) throw error;
      takesNewName = limitName === "max_tokens";
      return complete(request, false);
    }
  }

  return {
    async stream(request, listener) {
      const tools = request.tools.map(({ name, description, input_schema }) => ({
        type: "function" as const,
        function: { name, description, parameters: input_schema },
      }));
      const body: OpenAI.ChatCompletionCreateParamsStreaming = {
        model,
        messages: conversationOf(request),
        stream: true,
        stream_options: { include_usage: true },
        ...(tools.length > 0 && { tools }),
        ...(thinking && { reasoning_effort: "high" }),
      };
      return collect(await client.chat.completions.create(body, { signal: request.signal }), listener, body);
    },
    complete,
  };
}
