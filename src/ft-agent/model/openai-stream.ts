import { randomUUID } from "node:crypto";
import type OpenAI from "openai";
import { BrokenReply } from "./failures.ts";
import { parseArguments } from "./messages.ts";
import type { Block, Reply, StreamListener, ToolCall, Usage } from "./types.ts";

const CHARACTERS_PER_TOKEN = 4;

/** Some local servers leave a model's reasoning in its text. */
export function textBlocks(content: string | null | undefined): Block[] {
  const text = content?.replace(/^\s*<think>.*?<\/think>\s*/s, "");
  return text?.trim() ? [{ type: "text", text }] : [];
}

/** A server that reports no usage gets an estimate, so that compaction and the budget still work. */
export function usageOf(wire: OpenAI.CompletionUsage | undefined, request: object, reply: Block[]): Usage {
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

/** Nothing marks the end of a call, but arguments that parse as an object cannot go on. */
const isWhole = (json: string): boolean => json.trimEnd().endsWith("}") && typeof parseArguments(json) !== "string";

export async function collect(
  chunks: AsyncIterable<OpenAI.ChatCompletionChunk>,
  listener: StreamListener,
  request: object,
): Promise<Reply> {
  const assembler = new CallAssembler(listener.onCall);
  let text = "";
  let thinking = "";
  let usage: OpenAI.CompletionUsage | undefined;
  let finishReason: string | undefined;
  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    usage = chunk.usage ?? usage;
    finishReason = choice?.finish_reason || finishReason;
    thinking += (choice?.delta as { reasoning_content?: string } | undefined)?.reasoning_content ?? "";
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
  return { content, usage: usageOf(usage, request, content), truncated: finishReason === "length" };
}
