import OpenAI from "openai";
import { fetchThroughProxy } from "../support/http.ts";
import { argumentsOf, type Block, type Message, parseArguments, RESPONSES_MARK } from "./messages.ts";
import { type Backend, BrokenReply, type Provider, type Reply, type Request, type Shortfall } from "./provider.ts";

type InputItem = OpenAI.Responses.ResponseInputItem;
type OutputItem = OpenAI.Responses.ResponseOutputItem;

/** No item has an id, since the server is asked to store nothing. */
function toWire(role: Message["role"], block: Block): InputItem[] {
  if (block.type === "text") return [{ role, content: block.text }];
  if (block.type === "tool_result") {
    return [{ type: "function_call_output", call_id: block.tool_use_id, output: block.content }];
  }
  if (block.type === "tool_use") {
    const json = JSON.stringify(argumentsOf(block));
    return [{ type: "function_call", call_id: block.id, name: block.name, arguments: json }];
  }
  if (block.type !== "thinking" || !block.signature.startsWith(RESPONSES_MARK)) return [];
  const summary = block.thinking ? [{ type: "summary_text", text: block.thinking }] : [];
  return [{ type: "reasoning", summary, encrypted_content: block.signature.slice(RESPONSES_MARK.length) } as InputItem];
}

function fromWire(item: OutputItem): Block[] {
  if (item.type === "function_call") {
    return [{ type: "tool_use", id: item.call_id, name: item.name, input: parseArguments(item.arguments) }];
  }
  if (item.type === "reasoning" && item.encrypted_content) {
    const thinking = item.summary.map(({ text }) => text).join("\n\n");
    return [{ type: "thinking", thinking, signature: RESPONSES_MARK + item.encrypted_content }];
  }
  const parts = item.type === "message" ? item.content : [];
  return parts.flatMap((part) =>
    part.type === "output_text" && part.text.trim() ? { type: "text", text: part.text } : [],
  );
}

function shortfallOf(
  { status, incomplete_details }: OpenAI.Responses.Response,
  items: OutputItem[],
): Shortfall | undefined {
  if (items.some((item) => item.type === "message" && item.content.some(({ type }) => type === "refusal")))
    return "refused";
  if (status !== "incomplete") return undefined;
  return incomplete_details?.reason === "content_filter" ? "filtered" : "outputLimit";
}

function replyOf(response: OpenAI.Responses.Response, items: OutputItem[], content: Block[]): Reply {
  if (response.error) throw new Error(response.error.message);
  const { input_tokens = 0, output_tokens: output = 0, input_tokens_details } = response.usage ?? {};
  const cacheRead = input_tokens_details?.cached_tokens ?? 0;
  const usage = { input: input_tokens - cacheRead, output, cacheRead, cacheWrite: 0 };
  return { content, usage, shortfall: shortfallOf(response, items) };
}

/** OpenAI's Responses API, for the models that take tools and reasoning together nowhere else. */
export function createProvider({ apiKey, baseUrl, model, thinking }: Backend): Provider {
  const client = new OpenAI({ apiKey, baseURL: baseUrl, maxRetries: 0, fetch: fetchThroughProxy });
  const bodyOf = ({ system, messages }: Request) => ({
    model,
    store: false,
    instructions: system,
    input: messages.flatMap(({ role, content }) => content.flatMap((block) => toWire(role, block))),
  });
  return {
    async stream(request, listener) {
      const body: OpenAI.Responses.ResponseCreateParamsStreaming = {
        ...bodyOf(request),
        stream: true,
        include: ["reasoning.encrypted_content"],
        tools: request.tools.map(({ name, description, input_schema: parameters }) => ({
          type: "function",
          name,
          description,
          parameters,
          strict: false,
        })),
        ...(thinking && { reasoning: { effort: "high" } }),
      };
      const items: OutputItem[] = [];
      const content: Block[] = [];
      for await (const event of await client.responses.create(body, { signal: request.signal })) {
        if (event.type === "response.output_text.delta") listener.onText(event.delta);
        else if (event.type === "response.output_item.done") {
          items.push(event.item);
          for (const block of fromWire(event.item)) {
            content.push(block);
            if (block.type === "tool_use") listener.onCall(block);
          }
        } else if ("response" in event && /\.(completed|incomplete|failed)$/.test(event.type)) {
          return replyOf(event.response, items, content);
        }
      }
      throw new BrokenReply();
    },

    async complete(request) {
      const body = { ...bodyOf(request), max_output_tokens: request.maxTokens };
      const response = await client.responses.create(body, { signal: request.signal });
      if (!Array.isArray(response.output)) throw new BrokenReply();
      return replyOf(response, response.output, response.output.flatMap(fromWire));
    },
  };
}
