import Anthropic from "@anthropic-ai/sdk";
import { fetchThroughProxy } from "../support/http.ts";
import { argumentsOf, type Block, type Message, parseArguments, RESPONSES_MARK } from "./messages.ts";
import {
  type Backend,
  BrokenReply,
  type Provider,
  type Reply,
  type Shortfall,
  type StreamListener,
  type Usage,
} from "./provider.ts";

const MAX_OUTPUT_TOKENS = 32_000;
const CACHED = { cache_control: { type: "ephemeral" } } as const;

const SHORTFALL_OF: Partial<Record<Anthropic.StopReason, Shortfall>> = {
  max_tokens: "outputLimit",
  model_context_window_exceeded: "contextWindow",
  pause_turn: "paused",
  refusal: "refused",
  schema_enforcement_failed: "offSchema",
};

/** Reasoning that another backend or a compatible server gave has no signature of Anthropic's, and would be refused. */
const isUnsigned = (block: Block): boolean =>
  block.type === "thinking" && (!block.signature || block.signature.startsWith(RESPONSES_MARK));

const toWire = ({ role, content }: Message) => ({
  role,
  content: content
    .filter((block) => !isUnsigned(block))
    .map((block) => (block.type === "tool_use" ? { ...block, input: argumentsOf(block) } : { ...block })),
});

/** Marks the end of the conversation, so that the next request reads all of it from the prompt cache. */
function withCacheMark(messages: Message[]): Anthropic.MessageParam[] {
  const wire = messages.map(toWire);
  Object.assign(wire.at(-1)?.content.at(-1) ?? {}, CACHED);
  return wire;
}

function fromWire(block: Anthropic.ContentBlock): Block | undefined {
  if (block.type === "text") return { type: "text", text: block.text };
  if (block.type === "tool_use") return { type: "tool_use", id: block.id, name: block.name, input: block.input };
  if (block.type === "thinking") return { ...block, signature: block.signature ?? "" };
  return block.type === "redacted_thinking" ? { ...block } : undefined;
}

const usageOf = (wire: Partial<Anthropic.MessageDeltaUsage> = {}, earlier?: Usage): Usage => ({
  input: wire.input_tokens || (earlier?.input ?? 0),
  output: wire.output_tokens || (earlier?.output ?? 0),
  cacheRead: wire.cache_read_input_tokens || (earlier?.cacheRead ?? 0),
  cacheWrite: wire.cache_creation_input_tokens || (earlier?.cacheWrite ?? 0),
});

async function collect(events: AsyncIterable<Anthropic.RawMessageStreamEvent>, listener: StreamListener) {
  const reply: Reply = { content: [], usage: usageOf() };
  let block: Block | undefined;
  let json = "";
  let ended = false;

  function extend(delta: Anthropic.RawContentBlockDelta): void {
    if (delta.type === "input_json_delta") json += delta.partial_json;
    else if (delta.type === "thinking_delta" && block?.type === "thinking") block.thinking += delta.thinking;
    else if (delta.type === "signature_delta" && block?.type === "thinking") block.signature = delta.signature;
    else if (delta.type === "text_delta" && block?.type === "text") {
      block.text += delta.text;
      listener.onText(delta.text);
    }
  }

  function finish(done: Block): void {
    if (done.type === "text" && !done.text.trim()) return;
    reply.content.push(done);
    if (done.type !== "tool_use") return;
    if (json) done.input = parseArguments(json);
    listener.onCall(done);
  }

  for await (const event of events) {
    if (event.type === "message_start") reply.usage = usageOf(event.message.usage);
    else if (event.type === "content_block_start") [block, json] = [fromWire(event.content_block), ""];
    else if (event.type === "content_block_delta") extend(event.delta);
    else if (event.type === "content_block_stop" && block) finish(block);
    else if (event.type === "message_delta") {
      reply.usage = usageOf(event.usage, reply.usage);
      reply.shortfall = SHORTFALL_OF[event.delta.stop_reason ?? "end_turn"];
      ended = true;
    }
  }
  if (!ended) throw new BrokenReply();
  return reply;
}

export function createProvider({ apiKey, baseUrl, model, thinking }: Backend): Provider {
  const client = new Anthropic({ apiKey, authToken: null, baseURL: baseUrl, maxRetries: 0, fetch: fetchThroughProxy });
  return {
    async stream({ system, messages, tools, signal }, listener) {
      const body: Anthropic.MessageCreateParamsStreaming = {
        model,
        max_tokens: MAX_OUTPUT_TOKENS,
        system,
        messages: withCacheMark(messages),
        stream: true,
        ...(tools.length > 0 && { tools: tools as Anthropic.Tool[] }),
        ...(thinking && { thinking: { type: "adaptive" } }),
      };
      return collect(await client.messages.create(body, { signal }), listener);
    },

    async complete({ system, messages, maxTokens, signal }) {
      const body = { model, max_tokens: maxTokens, system, messages: messages.map(toWire) };
      const { content, usage, stop_reason } = await client.messages.create(body, { signal });
      if (!Array.isArray(content)) throw new BrokenReply();
      const blocks = content.flatMap((block) => fromWire(block) ?? []);
      return { content: blocks, usage: usageOf(usage), shortfall: SHORTFALL_OF[stop_reason ?? "end_turn"] };
    },
  };
}
