import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fenced } from "../../../../src/core/formats/markdown.ts";
import { withSnapshots } from "../../../../src/core/formats/snapshot-fences.ts";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { changesSince, takeSnapshot } from "../../../../src/core/grading/snapshot.ts";

const TOKEN = "ftk0123456789ab";
const rawOf = (step, tokens = { a: TOKEN }) => ({
  ft: { format: 1, exactNumbers: true },
  run: { status: "completed", problems: [] },
  tokens,
  steps: { api: { outcome: "completed", url: "http://127.0.0.1:4000" }, it: { outcome: "completed", ...step } },
});
const criteriaOf = (checks, snapshots = {}) =>
  parseCriteria(
    Buffer.from(withSnapshots(fenced("yaml checks", JSON.stringify(checks)), new Map(Object.entries(snapshots)))),
    "expected.md",
  );

/** Stores a snapshot of one value through a file, and holds another to it. */
function compare(before, after, more = {}) {
  const entry = { id: "A1", path: "$.steps.it.json", snapshot: true, ...more };
  const { value } = takeSnapshot(entry, rawOf({ json: before }));
  const [check] = criteriaOf([entry], { a1: value }).byId.get("A1").checks;
  return evaluateCheck(check, new Map([["", rawOf({ json: after })]]));
}

test("a value passes against its own snapshot, and any other fails", () => {
  const words = fc.constantFrom(
    "```",
    "path: $.a",
    "${tokens.a}",
    "$${tokens.a}",
    TOKEN,
    "- **A2.** must",
    "\u2028\u202e",
    "from",
    "$.x",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      words,
      fc.integer({ min: 0, max: 2 }),
      fc.constant(null),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(words, tie("value"), { maxKeys: 2, noNullPrototype: true }),
    ),
  }));
  const sorted = (one) =>
    JSON.stringify(one, (_, item) =>
      item?.constructor === Object ? Object.fromEntries(Object.entries(item).sort()) : item,
    );
  fc.assert(
    fc.property(value, value, (one, other) => {
      expect(compare(one, one).status).toBe("OK");
      expect(compare(one, other).status).toBe(sorted(one) === sorted(other) ? "OK" : "FAIL");
    }),
    { seed: 14, numRuns: 300 },
  );
});

test.each([
  [{ id: 2n ** 63n }, { id: 2n ** 63n + 1n }, {}, "$.id was 9223372036854775808, and is 9223372036854775809"],
  [[1, 2, 3], [1, 9, 2, 3], {}, "1 difference:\n$[1] is new: 9."],
  [`${"a".repeat(900)}b`, `${"a".repeat(900)}c`, {}, 'ab", and is "…a'],
  [{ at: 1 }, {}, { ignore: ["$.at"] }, "$.at is gone"],
  ["[ft:redacted KEY]", "[ft:redacted KEY]", {}, "cut or redacted"],
  [[1, "[ft:cut at 1 MiB]"], [1, "[ft:cut at 1 MiB]"], { ignore: ["$[*]"] }, "cut or redacted"],
  [[{ a: 1 }], [{ a: 1 }, {}], { path: "$.steps.it.json[*].a" }, "the rest of the path is missing"],
])("a difference is told by its path (%#)", (before, after, more, words) => {
  expect(compare(before, after, more)).toMatchObject({ status: "FAIL", actual: expect.stringContaining(words) });
});

test("what varies is left out: by path, by pattern, and the run's own tokens and addresses", () => {
  const ignore = ["$..id", { matches: "\\d\\d:\\d\\d" }];
  const entry = (id, time) => ({ rows: [{ id, text: `at ${time}` }] });
  expect(compare(entry(1, "10:15"), entry("[ft:redacted KEY]", "11:40"), { ignore }).status).toBe("OK");
  const { value } = takeSnapshot(
    { path: "$.steps.it.json" },
    rawOf({ json: [`http://127.0.0.1:4000/${TOKEN}`, "http://127.0.0.1:40001"] }),
  );
  expect(value).toEqual(["${steps.api.url}/${tokens.a}", "http://127.0.0.1:40001"]);
});

test.each([
  [[{ snapshot: true, equals: 1 }], "beside another test"],
  [[{ equals: 1, ignore: ["$.a"] }], "goes only with `snapshot`"],
  [[{ snapshot: true, ignore: ["$"] }], "nothing to compare"],
  [[{ snapshot: true, ignore: [{ matches: ".*" }] }], "nothing of a text"],
  [[{ snapshot: true }, { snapshot: "a1" }], "share one snapshot"],
])("%j is refused", (checks, words) => {
  expect(() => criteriaOf(checks.map((check) => ({ id: "A1", path: "$.a", ...check })))).toThrow(words);
});

test("a snapshot that no check compares stops the verdict", () => {
  const { lookalikes } = criteriaOf([{ id: "A1", path: "$.a", equals: 1 }], { old: 1 });
  expect(lookalikes.map(({ problem }) => problem)).toEqual(["no check compares this snapshot"]);
});

describe("a change of an offer", () => {
  const input = (schema) => ({ tools: { t: { inputSchema: { properties: { required: schema } } } } });
  const output = (schema) => ({ tools: { t: { outputSchema: schema } } });
  const prompt = (...list) => ({ prompts: { p: { arguments: list } } });
  const marks = (before, after) => {
    const check = { path: "$.steps.it.offer" };
    return changesSince(JSON.stringify(before), check, takeSnapshot(check, rawOf({ offer: after }))).map(
      ({ breaking }) => breaking,
    );
  };

  test.each([
    [{ tools: { t: {} } }, { tools: {} }],
    [{ templates: { "a://{id}": {} } }, { templates: {} }],
    [{ capabilities: { resources: { subscribe: true } } }, { capabilities: { resources: { subscribe: false } } }],
    [input({ enum: ["a", "b"] }), input({ enum: ["a"] })],
    [input({ type: "number" }), input({ type: "integer" })],
    [input({ maxLength: 9 }), input({ maxLength: 5 })],
    [input({}), input({ pattern: "a" })],
    [input({ items: { required: ["a"] } }), input({ items: { required: ["a", "b"] } })],
    [input({ properties: { a: {} } }), input({ properties: {} })],
    [input({ anyOf: [{ type: "string" }, { type: "null" }] }), input({ anyOf: [{ type: "string" }] })],
    [output({ required: ["a"] }), output({})],
    [output({ type: "object" }), output(undefined)],
    [prompt({ name: "a" }), prompt({ name: "a" }, { name: "b", required: true })],
  ])("from %j to %j breaks a client, and the way back does not", (before, after) => {
    const [forth, back] = [before, after].map((one) => JSON.parse(JSON.stringify(one)));
    expect(marks(forth, back)).toEqual([true]);
    // An argument that goes breaks those who send it.
    expect(marks(back, forth)).toEqual(["prompts" in before]);
  });

  test.each([
    [input({ description: "a" }), input({ description: "b" }), [false]],
    [input({ required: ["a", "b"] }), input({ required: ["b", "a"] }), []],
    [input({ type: "string" }), input({ anyOf: [{ type: "string" }, { type: "null" }] }), [false, false]],
    [input({ const: "a" }), input({ enum: ["a", "b"] }), [false, false]],
    [output({ anyOf: [{ type: "string" }, { type: "null" }] }), output({ type: "string" }), [false, false]],
    [
      output({ items: { $ref: "#/$defs/A" }, $defs: { A: { type: "string" } } }),
      output({ items: { type: "string" } }),
      [false, false, false],
    ],
    [
      output({ items: { $ref: "#/$defs/A" }, $defs: { A: { type: "string" } } }),
      output({ items: { type: "null" } }),
      [true, false, false],
    ],
    [
      { tools: { t: { annotations: { destructiveHint: true } } } },
      { tools: { t: { annotations: { readOnlyHint: true } } } },
      [true, false],
    ],
  ])("from %j to %j", (before, after, wanted) => expect(marks(before, after)).toEqual(wanted));
});
