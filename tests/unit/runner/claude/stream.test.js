import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createStreamReader } from "../../../../src/runner/claude/stream.ts";
import { foldEvents } from "../../../../src/runner/claude/transcript.ts";

const folder = new URL("../../../../fixtures/claude-code/", import.meta.url);
const fixture = (name) => readFileSync(new URL(`${name}.ndjson`, folder), "utf8");
const fixtures = readdirSync(folder).map((file) => fixture(file.replace(".ndjson", "")));
const ndjson = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");
const success = { type: "result", subtype: "success", result: "done" };
const seeded = { seed: 2026, numRuns: 200 };

function read(text, cuts = []) {
  const bytes = Buffer.from(text);
  const reader = createStreamReader();
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return [...ends.flatMap((end, index) => reader.push(bytes.subarray(ends[index - 1] ?? 0, end))), ...reader.end()];
}
const transcriptOf = (text) => foldEvents(read(text));

it("keeps the digits of a tool call's input", () => {
  const call = { type: "tool_use", id: "t1", name: "get", input: { id: "ID" } };
  const text = ndjson({ type: "assistant", message: { content: [call] } }, success);
  const { toolCalls } = transcriptOf(text.replace('"ID"', "4611686018427387905"));
  expect(toolCalls[0].input).toEqual({ id: 4611686018427387905n });
});

describe("the fixtures", () => {
  it("give the answer and the model of a simple query", () => {
    expect(transcriptOf(fixture("simple-query"))).toMatchObject({
      model: "claude-opus-5-6",
      text: ["A week has seven days."],
      result: { ok: true, turns: 1 },
      problem: undefined,
    });
  });

  it.each([
    ["tool-use", { name: "Bash", input: { command: "echo harbour" }, result: "harbour", isError: false }],
    ["mcp-call", { name: "mcp__demo__echo", result: "Echo: harbour", isError: false, denied: false }],
    ["hook", { name: "Bash", isError: true, denied: true }],
  ])("pair the call of %s with its result", (name, call) => {
    expect(transcriptOf(fixture(name)).toolCalls).toMatchObject([call]);
  });

  it("keep thinking apart from text", () => {
    expect(transcriptOf(fixture("thinking"))).toMatchObject({ thinking: ["Six sevens make 42."], text: ["42"] });
  });

  it("show what a hook did", () => {
    expect(transcriptOf(fixture("hook")).hooks).toMatchObject([{ event: "PreToolUse", exitCode: 2 }]);
  });

  it("read is_error under the subtype success as an error, and its text as the client's", () => {
    expect(transcriptOf(fixture("error"))).toMatchObject({
      text: [],
      result: { ok: false, subtype: "success" },
      problem: "ended with an error: API Error: 500 the model is down",
    });
  });

  it("show an interrupt", () => {
    expect(read(fixture("interrupt"))).toContainEqual({ type: "control_response", id: "req_1", ok: true });
    expect(transcriptOf(fixture("interrupt"))).toMatchObject({ interrupted: true, problem: "was interrupted" });
  });
});

describe("older shapes", () => {
  it("read an interrupt that ends in success as unfinished", () => {
    const stream = ndjson(
      { type: "control_request", request_id: "q7", request: { type: "interrupt" } },
      { type: "control_response", request_id: "q7", response: { type: "success", data: {} } },
      success,
    );
    expect(read(stream).slice(0, 2)).toEqual([
      { type: "control_request", id: "q7", subtype: "interrupt" },
      { type: "control_response", id: "q7", ok: true },
    ]);
    expect(transcriptOf(stream).problem).toBe("was interrupted");
  });

  it("read several blocks in a line, tools as objects and a single error", () => {
    const content = [
      { type: "text", text: "looking" },
      { type: "tool_use", id: "t", name: "list", input: {} },
    ];
    const stream = ndjson(
      { type: "system", subtype: "init", tools: [{ name: "list" }], mcp_servers: [] },
      { type: "assistant", message: { content } },
      { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "t", content: { n: 1 } }] } },
      { type: "result", subtype: "error", error: "disk full" },
    );
    expect(transcriptOf(stream)).toMatchObject({
      session: { tools: ["list"] },
      text: ["looking"],
      toolCalls: [{ name: "list", result: '{"n":1}' }],
      problem: "ended with an error: disk full",
    });
  });
});

describe("an ending", () => {
  const speech = { type: "assistant", message: { content: "more" } };
  it.each([
    ["nothing", "", "ended with no result"],
    ["no result", ndjson(speech), "ended with no result"],
    ["work after the last result", ndjson(success, speech), "ended with no result"],
    ["the turn cap", ndjson({ type: "result", subtype: "error_max_turns" }), "reached its turn cap"],
    ["an error, then a success", ndjson({ ...success, is_error: true }, success), "ended with an error: done"],
    ["unknown types", ndjson({ type: "weather" }, success, { type: "system", subtype: "status" }), undefined],
    [
      "CRLF, a BOM and no last line end",
      `\uFEFF${JSON.stringify(speech)}\r\n\r\n${JSON.stringify(success)}`,
      undefined,
    ],
  ])("with %s", (_, stream, problem) => expect(transcriptOf(stream).problem).toBe(problem));
});

describe("any stream", () => {
  const cuts = fc.array(fc.nat(), { maxLength: 60 });

  it("reads the same however it is cut into chunks", () => {
    fc.assert(
      fc.property(fc.constantFrom(...fixtures), fc.string({ unit: "grapheme" }), cuts, (stream, words, at) => {
        const text = ndjson({ type: "assistant", message: { content: words } }) + stream;
        expect(read(text, at)).toEqual(read(text));
        expect(read(text, at)[0].text).toBe(words);
      }),
      seeded,
    );
  });

  it("with a truncated line is never finished, and loses no other line", () => {
    fc.assert(
      fc.property(fc.constantFrom(...fixtures), fc.nat(), fc.nat(), cuts, (stream, which, where, at) => {
        const lines = stream.trimEnd().split("\n");
        const index = which % lines.length;
        const damaged = lines.with(index, lines[index].slice(0, 1 + (where % (lines[index].length - 1))));
        const events = read(damaged.join("\n"), at);
        expect(events[index]).toMatchObject({ type: "damaged", line: index + 1 });
        expect(events.toSpliced(index, 1)).toEqual(read(stream).toSpliced(index, 1));
        expect(foldEvents(events).problem).toBeDefined();
      }),
      seeded,
    );
  });

  it("of noise, or of messages with fields of any type, is read without a throw and is not finished", () => {
    const odd = fc.jsonValue({ maxDepth: 2 });
    const type = fc.constantFrom("text", "thinking", "tool_use", "tool_result");
    const block = fc.record({ type, text: odd, content: odd, id: odd, tool_use_id: odd });
    const message = fc.record({
      type: fc.constantFrom("system", "assistant", "user", "result", "control_request", "control_response"),
      subtype: fc.oneof(odd, fc.constantFrom("init", "hook_response", "constructor")),
      message: fc.oneof(odd, fc.record({ content: fc.array(fc.oneof(odd, block), { maxLength: 3 }) })),
      ...Object.fromEntries(["tools", "mcp_servers", "errors", "request", "response"].map((key) => [key, odd])),
    });
    const piece = fc.oneof(
      fc.uint8Array(),
      message.map((value) => Buffer.from(ndjson(value))),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 5 }), cuts, (pieces, at) => {
        expect(foldEvents(read(Buffer.concat(pieces), at)).problem).toBeTypeOf("string");
      }),
      seeded,
    );
  });
});
