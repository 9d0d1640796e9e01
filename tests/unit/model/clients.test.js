import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import * as agents from "@openai/agents";
import { generateText, jsonSchema, stepCountIs, streamText } from "ai";
import { describe, expect, test } from "vitest";
import { BACKENDS } from "../../../src/core/formats/settings.ts";
import { ask, collect, converse, define, EVERY_WAY, gemini, post, SYSTEM, TOOL } from "../../support/model-clients.js";
import { serveReplies, serveScript } from "../../support/model-server.js";

agents.setTracingDisabled(true);
globalThis.AI_SDK_LOG_WARNINGS = false;

const lookup = (id, word) => ({ id, tool: "lookup", input: { word } });
const serveBirds = () =>
  serveReplies(
    { thinking: "I should look.", text: "Looking.", calls: [lookup("one", "heron"), lookup("two", "egret")] },
    { calls: [lookup("three", "crane")] },
    { text: "All are birds." },
  );

/** The evidence that the one script must leave, whoever the client is. */
function expectBirds(server, stream, said = ["assistant"]) {
  server.finish();
  expect([server.problems, server.blocks]).toEqual([[], []]);
  const evidence = server.journal.take();
  expect(evidence).toMatchObject({
    requests: {
      main: [
        { kept: 0, user: "Define heron.", systemAdded: SYSTEM, tools: ["lookup"], stream },
        { kept: 1, roles: [...said, "tool", "tool"], assistant: "Looking.", results: ["one", "two"] },
        { kept: said.length + 3, roles: ["assistant", "tool"], results: ["three"] },
      ],
    },
    scripted: [{ stop: "tool_use" }, { stop: "tool_use" }, { stop: "end_turn" }],
  });
  expect(evidence.results).toEqual({
    one: { tool: "lookup", text: "heron is a bird" },
    two: { tool: "lookup", text: "egret is a bird" },
    three: { tool: "lookup", text: "crane is a bird" },
  });
  expect(server.journal.tools.lookup.description).toBe(TOOL.description);
  return evidence.requests.main;
}

describe.each(EVERY_WAY)("on $backend, streamed: $stream", ({ backend, stream }) => {
  test("the official client completes a conversation with tools", async () => {
    const server = await serveBirds();
    expect(await converse(backend, server, { stream })).toBe("All are birds.");
    const [, second] = expectBirds(server, stream);
    // The chat API has no signatures, and its client keeps only the last piece of streamed reasoning.
    if (backend !== "openai") expect(second).toMatchObject({ thinking: "I should look.", signatures: 1 });
  });

  test("so does the AI SDK", async () => {
    const server = await serveBirds();
    const at = (path) => ({ baseURL: server.url + path, apiKey: "none" });
    const model = {
      anthropic: () => createAnthropic(at("/v1"))("claude-sonnet-4-6"),
      openai: () => createOpenAI(at("/v1")).chat("gpt-5.4"),
      "openai-responses": () => createOpenAI(at("/v1")).responses("gpt-5.4"),
      gemini: () => createGoogleGenerativeAI(at("/v1beta"))("gemini-3-flash"),
    }[backend]();
    const tools = { lookup: { description: TOOL.description, inputSchema: jsonSchema(TOOL.schema), execute: define } };
    const options = { model, tools, system: SYSTEM, prompt: "Define heron.", stopWhen: stepCountIs(5), maxRetries: 0 };
    expect(await (stream ? streamText(options) : await generateText(options)).text).toBe("All are birds.");
    expectBirds(server, stream);
  });

  if (!backend.startsWith("openai")) return;

  test("so does the OpenAI Agents SDK", async () => {
    const server = await serveBirds();
    const Model = backend === "openai" ? agents.OpenAIChatCompletionsModel : agents.OpenAIResponsesModel;
    const tools = [agents.tool({ ...TOOL, parameters: TOOL.schema, execute: define })];
    const agent = new agents.Agent({
      name: "a",
      instructions: SYSTEM,
      tools,
      model: new Model(server.openai, "gpt-5.4"),
    });
    const result = await agents.run(agent, "Define heron.", { stream });
    await result.completed;
    expect(result.finalOutput).toBe("All are birds.");
    // On the chat API it sends a reply's text and its calls back as two messages.
    expectBirds(server, stream, Array(backend === "openai" ? 2 : 1).fill("assistant"));
  });
});

describe("the Responses API", () => {
  const output = (call_id, text) => ({ type: "function_call_output", call_id, output: text });
  const tools = [{ type: "function", name: "lookup" }];

  test("continues from previous_response_id, with its developer messages but not its instructions", async () => {
    const server = await serveReplies({ thinking: "hm", calls: [lookup("one", "heron")] }, { text: "A bird." });
    const { responses } = server.openai;
    const input = [
      { role: "developer", content: "Be exact." },
      { role: "user", content: "Define heron." },
    ];
    const { id } = await responses.create({ model: "m", instructions: "First.", tools, input });
    const next = {
      model: "m",
      instructions: "Second.",
      tools,
      previous_response_id: id,
      input: [output("one", "tall")],
    };
    expect(await responses.create(next)).toMatchObject({ output_text: "A bird.", previous_response_id: id });
    expect(server.journal.take()).toMatchObject({
      requests: {
        main: [
          { systemAdded: "First.\nBe exact." },
          { kept: 1, roles: ["assistant", "tool"], systemAdded: "Second.", systemRemoved: "First." },
        ],
      },
      results: { one: { tool: "lookup", text: "tall" } },
    });
    expect(server.problems).toEqual([]);
  });

  test("calls free-text tools, namespaced tools and its own client tools, wherever they were offered", async () => {
    const server = await serveReplies(
      {
        calls: [
          { id: "p", tool: "apply_patch", input: "*** Begin Patch\n" },
          { id: "a", tool: "mcp__demo.ping" },
          { id: "b", tool: "mcp__demo__ping" },
          { id: "c", tool: "ping" },
          { id: "s", tool: "shell", input: { action: { commands: ["ls"] } } },
        ],
      },
      { text: "Done." },
    );
    const namespace = {
      type: "namespace",
      name: "mcp__demo",
      description: "",
      tools: [{ type: "function", name: "ping" }],
    };
    const input = [
      { type: "additional_tools", role: "developer", tools: [namespace] },
      { role: "user", content: "Go." },
    ];
    const body = { model: "m", input, tools: [{ type: "custom", name: "apply_patch" }, { type: "shell" }] };
    const reply = await server.openai.responses.stream(body).finalResponse();
    expect(reply.output).toMatchObject([
      { type: "custom_tool_call", name: "apply_patch", input: "*** Begin Patch\n" },
      ...Array(3).fill({ type: "function_call", namespace: "mcp__demo", name: "ping", arguments: "{}" }),
      { type: "shell_call", action: { commands: ["ls"] } },
    ]);
    const results = [
      { type: "custom_tool_call_output", call_id: "p", output: [{ type: "input_text", text: "patched" }] },
      ...["a", "b", "c"].map((id) => output(id, "pong")),
      { type: "shell_call_output", call_id: "s", output: [{ stdout: "a.txt" }] },
    ];
    await server.openai.responses.create({ ...body, input: [...input, ...reply.output, ...results] });
    expect(server.journal.take()).toMatchObject({
      requests: { main: [{ tools: ["apply_patch", "shell", "mcp__demo.ping"] }, {}] },
      results: {
        p: { tool: "apply_patch", text: "patched" },
        c: { tool: "mcp__demo.ping", text: "pong" },
        s: { tool: "shell", text: '[{"stdout":"a.txt"}]' },
      },
    });
    expect(server.problems).toEqual([]);
  });
});

test("an agent's message to another, or an unknown item with content, is evidence", async () => {
  const server = await serveReplies({ text: "ok" });
  const content = [{ type: "encrypted_content", encrypted_content: "Count the crates." }];
  const input = [
    { type: "agent_message", author: "/root", recipient: "/root/helper", content },
    { type: "future_note", content: "Mind the step." },
  ];
  await server.openai.responses.create({ model: "m", input });
  expect(server.journal.take().requests.main).toMatchObject([{ user: "Count the crates.\nMind the step." }]);
});

test("a tool that a search found is offered, but not by a request that declares no tools", async () => {
  const server = await serveReplies({ text: "ok", times: 2 });
  const search = { call_id: "s", execution: "client" };
  const input = [
    { type: "tool_search_call", ...search, arguments: {} },
    { type: "tool_search_output", ...search, tools: [{ type: "function", name: "ping" }] },
  ];
  await post("openai-responses", server, { input, tools: [{ type: "tool_search" }] });
  await post("openai-responses", server, { input });
  expect(server.journal.take().requests.main.map(({ tools }) => tools)).toEqual([["tool_search", "ping"], []]);
});

describe("the Gemini API", () => {
  test("names a result by the script's id, though the client dropped every id", async () => {
    const server = await serveBirds();
    const tamper = (history) => JSON.parse(JSON.stringify(history, (key, value) => (key === "id" ? undefined : value)));
    await converse("gemini", server, { tamper });
    expectBirds(server, false);
  });

  test("serves the client's own chat, and counts tokens with no reply", async () => {
    const server = await serveReplies({ thinking: "hm", text: "One." }, { text: "Two." });
    const { chats, models } = gemini(server.url);
    const chat = chats.create({ model: "gemini-3-flash" });
    await collect(chat.sendMessageStream({ message: "a" }));
    expect((await chat.sendMessage({ message: "b" })).text).toBe("Two.");
    expect((await models.countTokens({ model: "m", contents: "some words" })).totalTokens).toBeGreaterThan(0);
    expect(server.journal.take().requests.main[1]).toMatchObject({ assistant: "One.", thinking: "hm", signatures: 1 });
    expect(server.problems).toEqual([]);
  });

  test("takes keys in snake_case, and streams a JSON list without alt=sse", async () => {
    const server = await serveReplies({ text: "abc" });
    const body = { system_instruction: { parts: { text: SYSTEM } }, contents: { parts: { text: "hi" } } };
    const url = `${server.url}/v1beta/models/m:streamGenerateContent`;
    const chunks = await (await fetch(url, { method: "POST", body: JSON.stringify(body) })).json();
    expect(chunks.map(({ candidates }) => candidates[0].content.parts[0].text)).toEqual(["a", "b", "c", ""]);
    expect(server.exchanges[0].request.system).toBe(SYSTEM);
  });
});

test.each(EVERY_WAY)("a large integer keeps its digits on $backend, streamed: $stream", async ({ backend, stream }) => {
  const digits = "9007199254740993";
  const server = await serveScript(
    `replies: { main: [{ unoffered: true, calls: [{ tool: a, arguments: '{"n":${digits}}' }] }] }`,
  );
  const text = await (await post(backend, server, {}, { stream })).text();
  const pieces = [...text.matchAll(/"(?:partial_json|arguments)":"((?:\\.|[^"])*)"/g)].map(([, piece]) => piece);
  expect(text + pieces.join("")).toContain(digits);
  expect(server.journal.take().scripted[0].calls[0].input).toEqual({ n: BigInt(digits) });
});

test.each(BACKENDS)("free text for a function on %s becomes its one argument", async (backend) => {
  const server = await serveReplies({ calls: [{ tool: "lookup", input: "a\nb" }] });
  expect((await ask(backend, server)).calls[0].input).toEqual({ input: "a\nb" });
});
