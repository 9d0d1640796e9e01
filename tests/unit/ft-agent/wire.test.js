import { expect, test } from "vitest";
import { alternating, say } from "../../../src/ft-agent/model/messages.ts";
import { collect } from "../../../src/ft-agent/model/openai.ts";
import { wireName } from "../../../src/ft-agent/support/text.ts";
import { stubAgent } from "../../support/stub-agent.js";

const read = (deltas) => {
  const chunks = [...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [{ finish_reason: "stop" }] }];
  return collect(chunks, { onText() {}, onCall() {} }, { messages: "x".repeat(4000) });
};

const piece = (index, id, name, json) => ({ tool_calls: [{ index, id, function: { name, arguments: json } }] });

test.each([
  ["one index for all", [piece(0, "x", "a", '{"n":1}'), piece(0, "y", "b", '{"n":2}')]],
  ["no index and no id", [piece(undefined, "", "a", '{"n":1}'), piece(undefined, "", "b", '{"n":2}')]],
  ["one id for all", [piece(0, "x", "a", '{"n":1}'), piece(1, "x", "b", '{"n":2}')]],
  ["arguments as objects", [piece(0, "x", "a", { n: 1 }), piece(1, "y", "b", { n: 2 })]],
  [
    "interleaved, with names repeated",
    [piece(0, "x", "a", '{"n"'), piece(1, "y", "b", '{"n":2}'), piece(0, "x", "a", ":1}")],
  ],
])("calls from a local server: %s", async (_, deltas) => {
  const { content } = await read(deltas);
  expect(content.map(({ name, input }) => `${name}${input.n}`)).toEqual(["a1", "b2"]);
  expect(new Set(content.map(({ id }) => id)).size).toBe(2);
});

test("reasoning in the text is left out, and missing usage is estimated", async () => {
  const { content, usage } = await read([{ content: "<think>hm</think>\n" }, { content: "[]" }]);
  expect([content, usage.input]).toEqual([[{ type: "text", text: "[]" }], 1004]);
});

test("a reply that ended in reasoning is not sent back", () => {
  const unfinished = { role: "assistant", content: [{ type: "thinking", thinking: "hm", signature: "s" }] };
  expect(alternating([say("user", "a"), unfinished, say("user", "b")]).map(({ role }) => role)).toEqual(["user"]);
});

test("a result is never blank, and never holds half a character", async () => {
  const agent = await stubAgent({ files: { "a.txt": `${"a".repeat(499)}😀` } });
  expect(await agent.use("grep_search", { pattern: "a" })).toBe(`a.txt:1:${"a".repeat(499)}`);
  expect(await agent.use("run_shell", { command: "echo" })).toBe("(no output)");
});

test("long tool names fit the APIs and stay apart", () => {
  const names = ["a", "b"].map((end) => wireName(`mcp__shop__${"x.".repeat(40)}${end}`));
  expect(names).toEqual(Array(2).fill(expect.stringMatching(/^mcp__shop__\w{53}$/)));
  expect(names[0]).not.toBe(names[1]);
});
