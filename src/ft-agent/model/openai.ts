import OpenAI from "openai";
import { BrokenReply } from "./failures.ts";
import { argumentsOf, callsOf, textOf } from "./messages.ts";
import { collect, textBlocks, usageOf } from "./openai-stream.ts";
import type { Backend, Message, Provider, Request } from "./types.ts";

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
      return collect(await client.chat.completions.create(body, { signal: request.signal }), listener, body);
    },

    async complete(request) {
      const body = { model, messages: conversationOf(request), [limitName]: request.maxTokens };
      const { choices, usage } = await client.chat.completions.create(body, { signal: request.signal });
      const choice = choices?.[0];
      if (!choice?.message) throw new BrokenReply();
      const content = textBlocks(choice.message.content);
      return { content, usage: usageOf(usage, body, content), truncated: choice.finish_reason === "length" };
    },
  };
}
