import { randomUUID } from "node:crypto";
import OpenAI from "openai";
import { BrokenReply } from "./failures.ts";
import { argumentsOf, callsOf, parseArguments, textOf } from "./messages.ts";
import type { Backend, Message, Provider, Reply, Request, StreamListener, Text, ToolCall, Usage } from "./types.ts";

function toWire({ role, content }: Message): OpenAI.ChatCompletionMessageParam[] {
  const text = textOf(content);
  if (role === "user") {
    const results = content
      .filter((block) => block.type === "tool_result")
      .map((result) => ({ role: "tool" as const, tool_call_id: result.tool_use_id, content: result.content }));
    return text ? [...results, { role, content: text }] : results;
  }
  const tool_calls = callsOf(content).map((call) => ({
    id: call.id,
    type: "function" as const,
    function: { name: call.name, arguments: JSON.stringify(argumentsOf(call)) },
  }));
  return [tool_calls.length > 0 ? { role, content: text || null, tool_calls } : { role, content: text }];
}

const conversationOf = ({ system, messages }: Request): OpenAI.ChatCompletionMessageParam[] => [
  { role: "system", content: system },
  ...messages.flatMap(toWire),
];

const textBlocks = (text: string | null): Text[] => (text?.trim() ? [{ type: "text", text }] : []);

function usageOf(wire: OpenAI.CompletionUsage | undefined): Usage {
  const cacheRead = wire?.prompt_tokens_details?.cached_tokens ?? 0;
  const input = (wire?.prompt_tokens ?? 0) - cacheRead;
  return { input, output: wire?.completion_tokens ?? 0, cacheRead, cacheWrite: 0 };
}

async function collect(chunks: AsyncIterable<OpenAI.ChatCompletionChunk>, listener: StreamListener): Promise<Reply> {
  const drafts = new Map<number, { id: string; name: string; json: string }>();
  const calls: ToolCall[] = [];
  let text = "";
  let usage: OpenAI.CompletionUsage | undefined;
  let finishReason: string | undefined;

  // Nothing marks the end of a call, but arguments that parse as an object cannot go on.
  function releaseCalls(streamEnded: boolean): void {
    for (const { id, name, json } of [...drafts.values()].slice(calls.length)) {
      if (!streamEnded && !json.trimEnd().endsWith("}")) return;
      const input = parseArguments(json);
      if (!streamEnded && typeof input === "string") return;
      const call: ToolCall = { type: "tool_use", id: id || `call_${randomUUID()}`, name, input };
      calls.push(call);
      listener.onCall(call);
    }
  }

  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    usage = chunk.usage ?? usage;
    finishReason = choice?.finish_reason ?? finishReason;
    if (choice?.delta?.content) {
      text += choice.delta.content;
      listener.onText(choice.delta.content);
    }
    for (const { index, id, function: piece } of choice?.delta?.tool_calls ?? []) {
      const draft = drafts.get(index) ?? { id: "", name: "", json: "" };
      const json = draft.json + (piece?.arguments ?? "");
      drafts.set(index, { id: id || draft.id, name: piece?.name || draft.name, json });
      releaseCalls(false);
    }
  }
  if (!finishReason) throw new BrokenReply();
  releaseCalls(true);
  return { content: [...textBlocks(text), ...calls], usage: usageOf(usage), truncated: finishReason === "length" };
}

export function createProvider({ apiKey, baseUrl, model, thinking }: Backend): Provider {
  const client = new OpenAI({ apiKey, baseURL: baseUrl, maxRetries: 0 });
  // OpenAI's newer models refuse the old name of the limit, and many compatible servers know only that one.
  const limitName = new URL(baseUrl).hostname === "api.openai.com" ? "max_completion_tokens" : "max_tokens";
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
      return collect(await client.chat.completions.create(body, { signal: request.signal }), listener);
    },

    async complete(request) {
      const body = { model, messages: conversationOf(request), [limitName]: request.maxTokens };
      const { choices, usage } = await client.chat.completions.create(body, { signal: request.signal });
      const choice = choices?.[0];
      if (!choice) throw new BrokenReply();
      const truncated = choice.finish_reason === "length";
      return { content: textBlocks(choice.message.content), usage: usageOf(usage), truncated };
    },
  };
}
