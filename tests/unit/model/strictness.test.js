import { describe, expect, test } from "vitest";
import { createStubResponder } from "../../../src/model/responders/scripted.ts";
import { converse, post } from "../../support/model-clients.js";
import { serve, serveReplies } from "../../support/model-server.js";

const user = (content) => ({ role: "user", content });
const assistant = (content, rest) => ({ role: "assistant", content, ...rest });
const input_schema = { type: "object" };
const use = { type: "tool_use", id: "c", name: "a", input: {} };
const result = { type: "tool_result", tool_use_id: "c" };
const tool_calls = [{ id: "c", type: "function", function: { name: "a", arguments: "{}" } }];
const call = { type: "function_call", call_id: "c", name: "a", arguments: "{}" };
const output = { type: "function_call_output", call_id: "c", output: "" };
const says = (role, ...parts) => ({ role, parts });
const [hi, calls] = [says("user", { text: "hi" }), says("model", { functionCall: { name: "a" } })];
const answers = (name) => says("user", { functionResponse: { name, response: {} } });

const REFUSED = [
  ["anthropic", /max_tokens/, { max_tokens: undefined }],
  ["anthropic", /budget_tokens/, { thinking: { type: "enabled", budget_tokens: 10 } }],
  ["anthropic", /tool name "bad name!"/, { tools: [{ name: "bad name!", input_schema }] }],
  ["anthropic", /two tools/, { tools: Array(2).fill({ name: "a", input_schema }) }],
  ["anthropic", /no input_schema/, { tools: [{ name: "a" }] }],
  ["anthropic", /empty/, { messages: [user("")] }],
  ["anthropic", /empty/, { messages: [user("a"), assistant([]), user("b")] }],
  ["anthropic", /not followed by its result/, { messages: [user("a"), assistant([use])] }],
  [
    "anthropic",
    /must come first/,
    { messages: [user("a"), assistant([use]), user([{ type: "text", text: "b" }, result])] },
  ],
  ["anthropic", /must be an object/, { messages: [user("a"), assistant([{ ...use, input: "{" }]), user([result])] }],
  ["anthropic", /no signature/, { messages: [user("a"), assistant([{ type: "thinking", thinking: "t" }]), user("b")] }],
  ["openai", /tool name "a.b"/, { tools: [{ type: "function", function: { name: "a.b" } }] }],
  ["openai", /empty/, { messages: [user("a"), assistant(null), user("b")] }],
  ["openai", /empty list/, { messages: [user("a"), assistant("b", { tool_calls: [] })] }],
  ["openai", /not followed by its result/, { messages: [user("a"), assistant(null, { tool_calls }), user("b")] }],
  [
    "openai-responses",
    /tool name "a b"/,
    { tools: [{ type: "namespace", name: "n", tools: [{ type: "custom", name: "a b" }] }] },
  ],
  ["openai-responses", /empty/, { input: [] }],
  ["openai-responses", /no content/, { input: [{ role: "user" }] }],
  ["openai-responses", /not followed by its result/, { input: [user("a"), call] }],
  ["openai-responses", /follows no such tool call/, { input: [user("a"), output] }],
  ["openai-responses", /no stored response/, { previous_response_id: "resp_0" }],
  ["openai-responses", /no stored item/, { store: false, input: [{ type: "reasoning", id: "rs_0", summary: [] }] }],
  ["gemini", /tool name "1a"/, { tools: [{ functionDeclarations: [{ name: "1a" }] }] }],
  ["gemini", /no parts/, { contents: [says("user")] }],
  ["gemini", /role/, { contents: [says("assistant", { text: "a" })] }],
  ["gemini", /not followed by its result/, { contents: [hi, calls, hi] }],
  ["gemini", /follows no such tool call/, { contents: [hi, calls, answers("b")] }],
];

const serverUse = [
  { type: "server_tool_use", id: "s", name: "web_search", input: {} },
  { type: "web_search_tool_result", tool_use_id: "s", content: [] },
];

const ACCEPTED = [
  [
    "anthropic",
    {
      tools: [
        { type: "mcp_toolset", mcp_server_name: "a" },
        { type: "web_search_20250305", name: "web_search" },
      ],
    },
  ],
  ["anthropic", { messages: [user([{ type: "image", source: {} }]), assistant(serverUse), user("b"), assistant("")] }],
  ["anthropic", { messages: [user("a"), assistant([use]), assistant("more"), user([result])] }],
  ["openai", { tools: [{ type: "custom", custom: { name: "a" } }], messages: [user("")] }],
  [
    "openai",
    {
      messages: [
        assistant(null, { tool_calls: [{ id: "c", type: "custom", custom: { name: "a", input: "b" } }] }),
        { role: "tool", tool_call_id: "c", content: "" },
      ],
    },
  ],
  [
    "openai",
    {
      functions: [{ name: "a" }],
      messages: [
        assistant(null, { function_call: tool_calls[0].function }),
        { role: "function", name: "a", content: null },
      ],
    },
  ],
  [
    "openai-responses",
    {
      tools: [{ type: "web_search" }, { type: "mcp", server_label: "a" }],
      input: [{ type: "web_search_call", id: "w" }, { type: "compaction" }, user("a")],
    },
  ],
  ["openai-responses", { input: [call, user("meanwhile"), output] }],
  ["openai-responses", { conversation: "conv_1", input: [output] }],
  ["gemini", { tools: [{ googleSearch: {} }], contents: [says("user", { inlineData: {} }), calls, answers("a")] }],
];

describe.each([
  ["scripted", () => serveReplies({ text: "ok" })],
  ["stub", () => serve(() => createStubResponder("ok"))],
])("the %s tier", (_, start) => {
  test.each(REFUSED)("refuses on %s: %s", async (backend, why, body) => {
    const server = await start();
    const response = await post(backend, server, body);
    expect([response.ok, (await response.json()).error.message]).toEqual([false, expect.stringMatching(why)]);
    expect(server.problems).toEqual([expect.stringMatching(why)]);
    expect(server.journal.take().scripted).toMatchObject([{ error: { status: response.status } }]);
  });

  test.each(ACCEPTED)("accepts on %s: %j", async (backend, body) => {
    const server = await start();
    expect([(await post(backend, server, body)).status, server.problems]).toEqual([200, []]);
  });
});

describe("reasoning that does not come back as it was given", () => {
  const start = () => serveReplies({ thinking: "hm", calls: [{ tool: "lookup" }] }, { text: "ok" });
  const without = (type) => (_, value) => (Array.isArray(value) ? value.filter((one) => one.type !== type) : value);
  const setting = (name, changed) => (key, value) => (key === name && typeof value === "string" ? changed : value);
  const tamper = (change) => ({ tamper: (history) => JSON.parse(JSON.stringify(history, change)) });

  test.each([
    ["anthropic", "dropped", without("thinking")],
    ["anthropic", "changed", setting("thinking", "other")],
    ["anthropic", "changed", setting("signature", "other")],
    ["openai-responses", "dropped", without("reasoning")],
    ["openai-responses", "changed", setting("encrypted_content", "other")],
    ["openai-responses", "no stored item", setting("encrypted_content", undefined)],
    ["gemini", "dropped", setting("thoughtSignature", undefined)],
    ["gemini", "changed", setting("thoughtSignature", "b3RoZXI=")],
  ])("is refused on %s: %s", async (backend, why, change) => {
    const server = await start();
    await expect(converse(backend, server, tamper(change))).rejects.toThrow(why);
    expect(server.problems).toEqual([expect.stringContaining(why)]);
  });

  test("is taken where the provider takes it", async () => {
    const placeholder = setting("thoughtSignature", "skip_thought_signature_validator");
    expect(await converse("gemini", await start(), tamper(placeholder))).toBe("ok");
    const withoutIds = (key, value) => (key === "id" ? undefined : without("reasoning")(key, value));
    expect(await converse("openai-responses", await start(), tamper(withoutIds))).toBe("ok");

    const server = await start();
    const tools = [{ name: "lookup", input_schema }];
    await post("anthropic", server, { tools });
    const messages = [user("hi"), assistant([{ ...use, id: "call" }]), user([{ ...result, tool_use_id: "call" }])];
    expect((await post("anthropic", server, { tools, messages })).status, "thinking was not asked for").toBe(200);
  });
});
