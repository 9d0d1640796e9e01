import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Journal } from "../../../src/model/traffic/journal.ts";
import { transcribe } from "../../../src/report/gather/transcript.ts";
import { markup } from "../../../src/report/html/markup.ts";
import { parseSteps } from "../../../src/runner/steps/parse-steps.ts";
import { parseXml } from "../../support/results.js";

const stepsOf = (text) => parseSteps({ text, file: "spec.md", line: 1 });

describe("a transcript", () => {
  test("pairs each call with its result and times, across kinds and steps", () => {
    const [outer, inner] = ["delegate", "grep"].map((tool) => ({ id: tool, tool, input: { tool } }));
    const answered = (call, text, isError) => [
      { role: "assistant", text: "", calls: [call] },
      { role: "tool", id: call.id, text, isError },
    ];
    const exchange = (kind, atMs, messages, reply) => ({
      request: { kind, model: "m", system: "", tools: [], messages },
      atMs,
      reply: { calls: [], ...reply },
    });
    const exchanges = [
      exchange("main", 100, [], { calls: [outer] }),
      exchange("explore", 150, [], { calls: [inner] }),
      exchange("explore", 220, answered(inner, "no such file", true), { text: "Nothing there." }),
    ];
    const journal = new Journal(exchanges, "scripted");
    const ask = { output: "working", ...journal.take() };
    exchanges.push(exchange("main", 400, answered(outer, "Nothing there.", false), {}));

    const inputs = stepsOf("- id: ask\n  type: Find ${tokens.word}");
    const [first] = transcribe({ tokens: { word: "okapi" }, steps: { ask, later: journal.take() } }, inputs);
    expect(first).toMatchObject({ kind: "type", input: "Find okapi" });
    expect(first.calls).toMatchObject([
      { tool: "delegate", by: "main", fromMs: 100, toMs: 400, result: "Nothing there.", trouble: undefined },
      { tool: "grep", by: "explore", fromMs: 150, toMs: 220, result: "no such file", trouble: "error" },
    ]);
    expect(first.passages).toEqual([
      { label: "output", text: "working", printed: true },
      { label: "scripted model (explore)", text: "Nothing there.", printed: false },
    ]);
  });

  test("shows an MCP request as a call, and what an LLM executor did", () => {
    const inputs = stepsOf("- id: get\n  mcp: { command: [server], tool: read, arguments: { path: a } }");
    const get = { result: { content: [{ type: "text", text: "no" }], isError: true } };
    const toolCalls = [{ name: "Bash", input: "ls", denied: true }];
    expect(transcribe({ steps: { get }, toolCalls }, inputs).flatMap(({ calls }) => calls)).toMatchObject([
      { tool: "read", input: { path: "a" }, result: "no", trouble: "error" },
      { tool: "Bash", input: "ls", trouble: "denied" },
    ]);
  });

  test.each([
    ["no spec", []],
    ["a spec that now names another kind", stepsOf("- { id: a, git: {} }")],
  ])("is read from the evidence's keys with %s", (_, steps) => {
    const labelsOf = (a) => transcribe({ steps: { a } }, steps)[0].passages.map(({ label }) => label);
    const served = { port: 1, url: "u", stderr: "e", stdout: "o", problem: "p" };
    expect(labelsOf(served)).toEqual(["stdout", "stderr", "problem", "url"]);
    const scripted = [{ kind: "main", text: "t" }];
    expect(labelsOf({ scripted, result: {}, notices: ["n"] })).toEqual(["notices", "result", "scripted model"]);
    const mixedByHand = { stdout: "o", content: { "a.txt": "a" }, error: "e", note: "unknown" };
    expect(labelsOf(mixedByHand)).toEqual(["stdout", "error", "a.txt"]);
  });

  test("is text whatever a hand has made of the evidence", () => {
    const keys = "steps setup llm toolCalls scripted replies calls requests results content kind id outcome toString";
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.jsonValue({ maxDepth: 0 }),
        fc.array(tie("fields"), { maxLength: 2 }),
        tie("fields"),
      ),
      fields: fc.dictionary(fc.constantFrom(...keys.split(" ")), tie("value"), { maxKeys: 6 }),
    }));
    const property = fc.property(value, (step) => {
      const [{ passages, calls }] = transcribe({ steps: { step } }, []);
      for (const text of [...passages.map(({ text }) => text), ...calls.map(({ tool }) => tool)]) {
        expect(text).toBeTypeOf("string");
      }
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });
});

test("any string put into markup comes back from an XML parser as text", () => {
  const unit = fc.oneof(fc.constantFrom(..."<>&\"']"), fc.integer({ min: 0, max: 0xffff }).map(String.fromCharCode));
  const property = fc.property(fc.string({ unit }), (text) => {
    const element = parseXml(markup`<a b="${text}">${text}</a>`.source);
    expect(Object.keys(element)).toEqual(["tag", "b", "text", "children"]);
    expect(element.children).toEqual([]);
    expect(element.text.replace(/\\u(\w{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))).toBe(text);
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});
