import { describe, expect, test } from "vitest";
import { serveScript } from "../../support/model-server.js";

const RICH = `
replies:
  main:
    - thinking: Two files are needed.
      text: "Reading both 📖 now."
      calls:
        - { id: first, tool: read, input: { path: "a \\"b\\".txt" } }
        - { tool: list }
      usage: { input: 70, output: 9, cacheRead: 30 }
`;
const hello = { model: "m", max_tokens: 64, messages: [{ role: "user", content: "hello" }] };
const usageStream = { ...hello, stream_options: { include_usage: true } };

describe.each([
  ["whole", (client) => client.messages.create(hello)],
  ["streamed", (client) => client.messages.stream(hello).finalMessage()],
  ["beta", (client) => client.beta.messages.stream(hello).finalMessage()],
])("Anthropic, %s", (_, ask) => {
  test("carries thinking, text, calls and usage", async () => {
    const { anthropic } = await serveScript(RICH);
    expect(await ask(anthropic)).toMatchObject({
      model: "m",
      stop_reason: "tool_use",
      content: [
        { type: "thinking", thinking: "Two files are needed." },
        { type: "text", text: "Reading both 📖 now." },
        { type: "tool_use", id: "first", name: "read", input: { path: 'a "b".txt' } },
        { type: "tool_use", name: "list", input: {} },
      ],
      usage: { input_tokens: 70, output_tokens: 9, cache_read_input_tokens: 30 },
    });
  });
});

describe.each([
  ["whole", (client) => client.chat.completions.create(hello)],
  ["streamed", (client) => client.chat.completions.stream(usageStream).finalChatCompletion()],
])("OpenAI, %s", (_, ask) => {
  test("carries text, calls and usage", async () => {
    const { openai } = await serveScript(RICH);
    const { choices, usage } = await ask(openai);
    expect(choices[0]).toMatchObject({
      finish_reason: "tool_calls",
      message: {
        content: "Reading both 📖 now.",
        tool_calls: [
          { id: "first", function: { name: "read", arguments: '{"path":"a \\"b\\".txt"}' } },
          { function: { name: "list", arguments: "{}" } },
        ],
      },
    });
    expect(usage).toMatchObject({ prompt_tokens: 100, completion_tokens: 9 });
  });
});

test("an OpenAI stream reports usage only when asked to", async () => {
  const { openai } = await serveScript(RICH);
  expect((await openai.chat.completions.stream(hello).finalChatCompletion()).usage).toBeUndefined();
});

describe.each([
  ["Anthropic", ({ anthropic }) => anthropic.messages.stream(hello).finalMessage()],
  ["OpenAI", ({ openai }) => openai.chat.completions.stream(hello).finalChatCompletion()],
])("%s faults", (_, ask) => {
  test("an injected error and a cut stream reach the client, and fail no run", async () => {
    const server = await serveScript(
      "replies: { main: [{ error: { status: 429, message: slow down } }, { text: half, cut: true }, { text: fine }] }",
    );
    await expect(ask(server)).rejects.toMatchObject({ status: 429, message: expect.stringContaining("slow down") });
    await expect(ask(server)).rejects.toThrow();
    expect(JSON.stringify(await ask(server))).toContain("fine");
    expect(server.problems).toEqual([]);
  });
});

test("the same conversation reads the same from both backends", async () => {
  const { anthropic, openai, exchanges } = await serveScript("replies: { main: [{ text: ok, standing: true }] }");
  const schema = { type: "object" };
  await anthropic.messages.create({
    ...hello,
    system: [{ type: "text", text: "Be brief." }],
    tools: [{ name: "read", description: "Reads.", input_schema: schema }],
    messages: [
      { role: "user", content: "go" },
      { role: "assistant", content: [{ type: "tool_use", id: "c", name: "read", input: { n: 1 } }] },
      {
        role: "user",
        content: [
          { type: "tool_result", tool_use_id: "c", content: [{ type: "text", text: "one" }] },
          { type: "text", text: "more" },
        ],
      },
      { role: "system", content: "a note" },
    ],
  });
  await openai.chat.completions.create({
    model: "m",
    tools: [{ type: "function", function: { name: "read", description: "Reads.", parameters: schema } }],
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "go" },
      { role: "assistant", content: null, tool_calls: [{ id: "c", function: { name: "read", arguments: '{"n":1}' } }] },
      { role: "tool", tool_call_id: "c", content: "one" },
      { role: "user", content: "more" },
      { role: "system", content: "a note" },
    ],
  });
  const [first, second] = exchanges.map(({ request: { system, tools, messages } }) => ({ system, tools, messages }));
  expect(first).toEqual(second);
  expect(first.messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user", "system"]);
});

test("counting tokens takes no reply, and a malformed request fails the run", async () => {
  const { anthropic, url, exchanges, problems } = await serveScript(RICH);
  expect((await anthropic.beta.messages.countTokens(hello)).input_tokens).toBeGreaterThan(0);
  expect((await fetch(`${url}/v1/models`)).status).toBe(404);
  expect(problems).toEqual([]);
  for (const body of ["{", '{"model":"m","messages":[]}']) {
    expect((await fetch(`${url}/v1/messages`, { method: "POST", body })).status).toBe(400);
  }
  expect(problems).toEqual([expect.stringContaining("malformed"), expect.stringContaining("messages")]);
  expect(exchanges).toEqual([]);
});
