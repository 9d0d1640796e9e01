import { LLMock } from "@copilotkit/aimock";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { STOPS } from "../../../src/core/formats/script.ts";
import { serveLive, serveReplay } from "../../support/live-model.js";
import { CLIENTS, converse, EVERY_WAY } from "../../support/model-clients.js";
import { serve, serveReplies } from "../../support/model-server.js";

const RUNS = { seed: Number(process.env.FT_SEED ?? 12), numRuns: Number(process.env.FT_REPLIES ?? 15) };

// Beside any character, the pieces that mean something to a stream, to YAML or to a recording.
const piece = fc.constantFrom(
  ...["\n", "\r\n", "\n\n", " ", "\t", "data: ", "[DONE]", "- ", ": ", "#", '"', "\\", "${workspace}", "$${", "$&"],
  ...["${port.1}", "2030-01-02", "127.0.0.1:8080", "null", "007", "😀"],
);
const text = fc.string({
  unit: fc.oneof(piece, fc.string({ unit: "binary", minLength: 1, maxLength: 1 })),
  minLength: 1,
});
const input = fc.dictionary(
  fc.stringMatching(/^[a-z]{1,3}$/),
  fc.oneof(text, fc.integer(), fc.boolean(), fc.array(text)),
  {
    maxKeys: 3,
    noNullPrototype: true,
  },
);
const rawArguments = fc.oneof(
  input.map((value) => JSON.stringify(value, null, 1)),
  text.map((half) => `{"a": "${half}`),
);
const object = (shape) =>
  fc.record(
    Object.fromEntries(
      Object.entries(shape).map(([key, one]) => [key, one instanceof fc.Arbitrary ? one : fc.constant(one)]),
    ),
    { noNullPrototype: true },
  );
const some = (...kinds) => fc.array(fc.oneof(...kinds), { minLength: 1, maxLength: 5 });
const one = (kind) => fc.tuple(kind);
const withIds = (items) => items.map((item, at) => ({ ...item, id: `id_${at}` }));

const written = object({
  thinking: fc.option(text, { nil: undefined }),
  text: fc.option(text, { nil: undefined }),
  calls: fc.array(object({ tool: "lookup", input }), { maxLength: 3 }).map(withIds),
  stop: fc.constantFrom(...STOPS.filter((stop) => stop !== "refusal")),
});

/** Replies in each provider's own form, with what no script can write; and that part of what the client gives. */
const NATIVE = {
  anthropic: {
    body: object({
      type: "message",
      role: "assistant",
      content: some(
        object({ type: "text", text }),
        object({ type: "text", text, citations: one(object({ type: "char_location", cited_text: text })) }),
        object({ type: "thinking", thinking: text, signature: text }),
        object({ type: "redacted_thinking", data: text }),
        object({ type: fc.constantFrom("tool_use", "server_tool_use"), id: "c", name: "lookup", input }),
        object({ type: "block_of_the_future", value: input }),
      ),
      stop_sequence: fc.option(text),
      stop_reason: fc.constantFrom("end_turn", "max_tokens", "refusal", "pause_turn", "reason_of_the_future"),
      usage: object({ input_tokens: fc.nat(), output_tokens: fc.nat(), cache_creation_input_tokens: fc.nat() }),
    }),
    seen: (message) => message,
  },
  openai: {
    body: object({
      id: "a",
      choices: one(
        object({
          finish_reason: fc.constantFrom("stop", "length", "content_filter", "tool_calls"),
          message: object({
            role: "assistant",
            content: text,
            annotations: one(object({ type: "url_citation", url_citation: input })),
            tool_calls: some(
              object({ type: "function", function: object({ name: "lookup", arguments: rawArguments }) }),
            ).map(withIds),
          }),
        }),
      ),
      usage: object({ prompt_tokens: fc.nat(), completion_tokens: fc.nat() }),
    }),
    seen: (completion) => completion,
  },
  "openai-responses": {
    body: object({
      id: "a",
      object: "response",
      status: "incomplete",
      incomplete_details: object({ reason: fc.constantFrom("max_output_tokens", "content_filter") }),
      instructions: "Long, and the same each time. ".repeat(10),
      output: some(
        object({
          type: "message",
          role: "assistant",
          content: some(
            object({ type: "output_text", text, annotations: fc.array(input, { maxLength: 1 }) }),
            object({ type: "refusal", refusal: text }),
          ),
        }),
        object({ type: "reasoning", summary: some(object({ type: "summary_text", text })), encrypted_content: text }),
        object({ type: "function_call", call_id: "c", name: "lookup", namespace: "n", arguments: rawArguments }),
        object({ type: "custom_tool_call", call_id: "c", name: "patch", input: text }),
        object({ type: "item_of_the_future", value: input }),
      ).map(withIds),
    }),
    seen: (response) => response,
  },
  gemini: {
    body: object({
      candidates: one(
        object({
          finishReason: fc.constantFrom("STOP", "MAX_TOKENS", "RECITATION"),
          content: object({
            role: "model",
            parts: some(
              object({ text }),
              object({ text, thought: true }),
              object({ text, thoughtSignature: text }),
              object({ functionCall: object({ name: "lookup", args: input }), thoughtSignature: text }),
              object({ executableCode: object({ code: text }) }),
            ),
          }),
        }),
      ),
    }),
    // This client leaves the chunks of a stream apart. A text that opens a chunk continues a like one before it.
    seen(chunks) {
      const parts = [];
      const kindOf = (part) => (part?.text === undefined || part.thoughtSignature ? Number.NaN : Boolean(part.thought));
      for (const [first, ...rest] of chunks.map(({ candidates }) => structuredClone(candidates[0].content.parts))) {
        if (kindOf(first) === kindOf(parts.at(-1))) parts.at(-1).text += first.text;
        else if (first.text !== "") parts.push(first);
        parts.push(...rest);
      }
      return { candidates: [{ ...chunks.at(-1).candidates[0], content: { role: "model", parts } }] };
    },
  },
};

describe.each(EVERY_WAY)("on $backend, streamed: $stream", ({ backend, stream }) => {
  const client = CLIENTS[backend];

  /** What the official client makes of each reply, live and then replayed from the recording's text. */
  async function liveAndReplayed(provider, count) {
    async function askAll({ url }) {
      const replies = [];
      for (let at = 0; at < count; at++) replies.push(await client.send(url, [client.opening(`q${at}`)], stream));
      return replies;
    }
    const live = await serveLive(provider);
    const seen = await askAll(live);
    const { text, unfaithful } = await live.stop();
    const replay = await serveReplay(text);
    expect(await askAll(replay)).toEqual(seen);
    await replay.finish();
    expect([unfaithful, live.problems, live.blocks, replay.problems]).toEqual([[], [], [], []]);
    expect(replay.journal.take().scripted).toEqual(live.journal.take().scripted);
    return { seen, text };
  }

  test("a reply that a script wrote reaches the official client unchanged, live and replayed", async () => {
    const replies = fc.sample(written, RUNS);
    const { seen } = await liveAndReplayed(
      await serveReplies(
        ...replies.map(({ calls, ...rest }, at) => ({
          ...rest,
          calls: calls.map((call) => ({ ...call, id: `${call.id}_${at}` })),
        })),
      ),
      replies.length,
    );
    expect(seen.map(client.read).map(({ text, calls }) => [text, calls.map((call) => call.input)])).toEqual(
      replies.map(({ text = "", calls }) => [text, calls.map((call) => call.input)]),
    );
  });

  test("so does one with block boundaries, raw arguments and blocks that ft does not know", async () => {
    const bodies = fc.sample(NATIVE[backend].body, RUNS);
    const queue = structuredClone(bodies);
    const provider = await serve(() => ({ respond: () => ({ calls: [], body: queue.shift() }) }));
    const { seen, text } = await liveAndReplayed(provider, bodies.length);
    expect(seen.map(NATIVE[backend].seen)).toMatchObject(bodies);
    expect(text.match(/instructions: /g)?.length ?? 1).toBe(1);
  });

  test("a conversation with aimock as the provider is recorded, and replays with aimock gone", async () => {
    const aimock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 4 });
    aimock.on({ hasToolResult: true }, { content: "A heron is a bird." });
    aimock.on({ userMessage: "heron" }, { toolCalls: [{ name: "lookup", arguments: '{"word":"heron"}' }] });
    await aimock.start();
    let stopped;
    onTestFinished(() => stopped ?? aimock.stop());
    const live = await serveLive(aimock);
    expect(await converse(backend, live, { stream })).toBe("A heron is a bird.");
    const { text, unfaithful } = await live.stop();
    stopped = aimock.stop();
    await stopped;
    const replay = await serveReplay(text);
    expect(await converse(backend, replay, { stream })).toBe("A heron is a bird.");
    await replay.finish();
    expect([unfaithful, live.problems, live.blocks, replay.problems]).toEqual([[], [], [], []]);
    const { results, scripted } = replay.journal.take();
    expect(results).toEqual({ [scripted[0].calls[0].id]: { tool: "lookup", text: "heron is a bird" } });
  });
});
