import { describe, expect, test } from "vitest";
import { findGiveaways } from "../../../../src/commands/lint/prove/giveaways.ts";
import { proveScenario } from "../../../../src/commands/lint/prove/prove-scenario.ts";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";

const evidence = {
  ft: { format: 1, tier: "scripted" },
  run: { status: "completed", problems: [] },
  tokens: { planted: "tk1", spoken: "tk2" },
  steps: {
    ask: {
      exitCode: 0,
      output: "> sum\nThe sum is 42.\ntk1 tk2\nTokens: 110",
      stderr: "a warning",
      requests: { main: [{ tools: ["add", "read"], assistant: "The sum is 42." }] },
      results: { sum: { tool: "add", text: "42" }, note: { tool: "read", text: "tk1" } },
      scripted: [
        { kind: "main", text: "The sum is 42.", calls: [] },
        { kind: "main", text: "tk1 tk2", calls: [] },
      ],
    },
    api: {
      json: { balance: 5, none: [], next: null, items: [{ name: "a", code: 200, ok: true, isError: false }] },
    },
    disk: { stdout: "The sum is 42.\n" },
  },
};

const criteriaOf = (checks) => {
  const entries = checks.map((check) => `- ${JSON.stringify({ id: "A1", ...check })}`);
  return parseCriteria(Buffer.from(`\`\`\`yaml checks\n${entries.join("\n")}\n\`\`\`\n`), "expected.md");
};

function prove(checks, { raw = evidence, scriptTexts = [] } = {}) {
  const runs = [{ raws: new Map([["", raw]]), setting: { tier: "scripted", backend: "anthropic" } }];
  const supplied = { scriptTexts, isPlanted: (token) => token === "planted" };
  return proveScenario(criteriaOf(checks), "expected.md", runs, supplied);
}

const [ASK, API] = ["$.steps.ask", "$.steps.api.json"];
const presence = [
  { path: `${ASK}.output`, contains: "Tokens" },
  { path: `${API}.balance`, equals: 5 },
];

describe("a check that proves something raises no alarm", () => {
  test.each([
    { path: `${ASK}.results.sum.text`, equals: "42" },
    { path: `${ASK}.results.note.text`, equals: { from: "$.tokens.planted" } },
    { path: "$.tokens.planted", equals: { from: `${ASK}.results.note.text` } },
    { path: `${ASK}.output`, matches: "Tokens: \\d+" },
    { path: `${ASK}.output`, matches: "(?s)^(?!.*panic)" },
    { path: `${ASK}.output`, matches: "^[^#]*$" },
    { path: `${ASK}.output`, contains: { from: "$.tokens.spoken" } },
    { path: `${ASK}.output`, not: { contains: "panic" } },
    { path: `${ASK}.output`, not: { matches: "(?i)error \\d{3}: (a|b)+$" } },
    { path: `${ASK}.output`, not: { matches: "(ping|pong).*\\1" } },
    { path: `${ASK}.output`, not: { matches: "[\\u4e00-\\u9fff]" } },
    { path: `${ASK}.output`, not: { startsWith: "x", contains: "y" } },
    { path: `${ASK}.output`, schema: { type: "string", maxLength: 5000 } },
    { path: `${ASK}.requests.main[0].tools`, not: { contains: "write" } },
    { path: `${ASK}.requests.main[0].tools[*]`, none: { equals: "write" } },
    { path: `${ASK}.requests.main[0].tools[*]`, set: ["read", "add"] },
    { path: `${ASK}.requests.main[0].tools[*]`, count: { gte: 1 } },
    { path: `${ASK}.requests.main[0].tools[*]`, count: { lte: 9 } },
    { path: `${ASK}.requests.selector[*]`, count: 0 },
    { path: "$.steps.disk.error", count: 0 },
    { path: `${ASK}.results.sum.isError`, absentOr: false },
    { path: `${API}.items[*].isError`, absentOr: false },
    { path: `${API}.none[*]`, count: { lte: 3 } },
    { path: `${API}.balance`, lte: 2 ** 40 },
    { path: `${ASK}.results[?@.isError == true]`, count: 0 },
    { path: `${ASK}.results[?@.tool == 'write']`, count: 0 },
    { path: `${API}.balance`, gte: 0 },
    { path: `${API}.next`, equals: null },
    { path: `${API}.balance`, not: { equals: null } },
    { path: `${API}.items`, schema: { type: "array" } },
    { path: `${API}.items`, schema: { minItems: 1, items: { required: ["name"] } } },
    { path: `${API}.items[0]`, schema: { properties: { code: { const: 200 } } } },
    { path: `${API}.items[?@.name == 'a'].name`, equals: "a" },
    { path: `${API}.items[?@.name == 'a'].ok`, every: { equals: true } },
    { path: "$.steps.disk.stdout", contains: "sum is 42" },
  ])("%j", (check) => {
    expect(prove([check, ...presence])).toEqual({ proved: 3, findings: [], unproved: [] });
  });
});

describe("a weak check is found", () => {
  test.each([
    ["cannot-fail", { path: `${ASK}.output`, matches: ".*" }],
    ["cannot-fail", { path: `${ASK}.output`, matches: "Tokens|" }],
    ["cannot-fail", { path: `${ASK}.output`, contains: "Tokens", matches: "\\d*" }],
    ["cannot-fail", { path: `${ASK}.output`, not: { matches: "error$x" } }],
    ["cannot-fail", { path: `${ASK}.exitCode`, gte: 0 }],
    ["cannot-fail", { path: `${ASK}.exitCode`, not: { gte: 5, lte: 3 } }],
    ["cannot-fail", { path: `${ASK}.results.sum.text`, equals: { from: `${ASK}.results['sum'].text` } }],
    ["cannot-fail", { path: `${API}.items[*]`, count: { gte: 0 } }],
    ["cannot-fail", { path: `${API}.items[?@.ok == true].ok`, every: { equals: true } }],
    ["cannot-fail", { path: `${API}.items[?@.code == 200].code`, none: { gte: 500 } }],
    ["cannot-fail", { path: `${API}.items[0]`, schema: { type: "object", properties: { cod: { const: 200 } } } }],
    ["cannot-fail", { path: "$.steps.aks..error", count: 0 }],
    ["cannot-fail", { path: "$.steps.aks.error", count: 0 }],
    ["cannot-fail", { path: `${API}.items[0].isEror`, count: 0 }],
    ["cannot-fail", { path: `${API}.items[0].isEror`, absentOr: false }],
    ["cannot-fail", { path: `${API}.items[?@.state == 'failed']`, count: 0 }],
    ["cannot-fail", { path: `${ASK}.requests.main[0].tools`, count: { lte: 1 } }],
    ["cannot-fail", { path: `${ASK}.output`, not: { contains: { from: "$.tokens.plantde" } } }],
    ["empty-evidence", { path: `${API}.none`, schema: { type: "array", items: { required: ["id"] } } }],
    ["cannot-fail", { path: `${API}.items[*].name.error`, count: 0 }],
    ["cannot-fail", { path: `${ASK}.resutls[*]`, count: 0 }],
    ["cannot-fail", { path: `${API}.items.isError`, count: 0 }],
    ["cannot-fail", { path: `${API}.items[?@.is_error == true]`, count: 0 }],
    ["cannot-fail", { path: `${API}.items[?@.code == '500']`, count: 0 }],
    ["cannot-fail", { path: `${API}.items[0][?@.isError == true]`, count: 0 }],
    ["empty-evidence", { path: "$.steps.disk..error", count: 0 }],
    ["empty-evidence", { path: "$.steps.disk.stdout", not: { contains: "secret" } }],
    ["empty-evidence", { path: `${API}.items`, schema: { items: { required: ["name"] } } }],
    ["scripted", { path: `${ASK}.scripted[0].text`, contains: "42" }],
    ["scripted", { path: `${ASK}..text`, some: { contains: "42" } }],
    ["echo", { path: `${ASK}.output`, contains: "42" }],
    ["echo", { path: `${ASK}.output`, contains: { from: "$.tokens.planted" } }],
    ["echo", { path: `${ASK}.requests.main[0].assistant`, contains: "42" }],
    ["not-the-system", { path: "$.ft.tier", equals: "scripted" }],
  ])("%s: %j", (kind, check) => {
    expect(prove([...presence, check])).toMatchObject({ proved: 2, findings: [{ kind, id: "A1", line: 4 }] });
  });
});

test.each([`${API}.gone.error`, `${ASK}.output[*]`])("an absence at %s fails at grading, so is not tried", (path) => {
  expect(prove([...presence, { path, count: 0 }])).toEqual({
    proved: 2,
    findings: [],
    unproved: [{ id: "A1", check: 3, reason: "failing-evidence" }],
  });
});

test("evidence made by hand is held to script.yaml, and to the place of an absence", () => {
  const raw = { answer: "It is 42.", result: { name: "x", errors: [] }, other: { size: 1 } };
  const kinds = (checks) => prove(checks, { raw, scriptTexts: ["It is 42."] }).findings.map(({ kind }) => kind);
  const absence = { path: "$.result..code", count: 0 };
  expect(kinds([{ path: "$.answer", contains: "42" }])).toEqual(["echo"]);
  expect(kinds([absence, { path: "$.result.name", equals: "x" }])).toEqual([]);
  expect(kinds([absence, { path: "$.other.size", equals: 1 }])).toEqual(["empty-evidence"]);
  expect(
    kinds([
      { path: "$.result.errors[*]", count: 0 },
      { path: "$.other.size", equals: 1 },
    ]),
  ).toEqual([]);
});

test("a check that could not be tried is named with the reason, and is not counted as proved", () => {
  const check = { path: `${API}.balance`, equals: 5 };
  const { proved, unproved } = prove([
    { ...check, tiers: ["live"] },
    { ...check, backends: ["openai"] },
    { ...check, equals: 6 },
    { path: `${API}.items[0]`, schema: { not: { required: ["secret"] } } },
  ]);
  expect(proved).toBe(0);
  expect(unproved.map(({ reason }) => reason)).toEqual([
    "other-tier",
    "other-backend",
    "failing-evidence",
    "undecided",
  ]);
});

test.each([
  ["the cart holds 4 items", { count: 4 }, 1],
  ["the cart holds exactly four items", { count: 4 }, 1],
  ["the items of version 4.2, as in A4", { count: 4 }, 0],
  ["the tools are search and fetch", { set: ["fetch", "search"] }, 1],
  ["when search is offered", { set: ["fetch", "search"] }, 0],
  ["the state, which is shipped", { every: { equals: "shipped" } }, 1],
  ["whether an error shows", { none: { contains: "error" } }, 0],
])("the description %j beside %j gives %i warning", (desc, tests, count) => {
  const spec = { file: "spec.md", assertions: [{ id: "A1", desc, line: 3 }] };
  expect(findGiveaways(spec, criteriaOf([{ path: "$.a[*]", ...tests }]))).toHaveLength(count);
});

test("a token in a check is proved as a reference to it is", () => {
  const scriptTexts = ["The sum is 42.", "tk1 tk2"];
  const kinds = (check) => {
    const { findings, proved } = prove([check], { scriptTexts });
    return [proved, ...findings.map(({ kind }) => kind)];
  };
  expect(kinds({ path: `${ASK}.results[?@.text == '\${tokens.planted}'].tool`, equals: "read" })).toEqual([1]);
  expect(kinds({ path: `${ASK}.output`, contains: "${tokens.spoken}" })).toEqual([1]);
  expect(kinds({ path: `${ASK}.output`, contains: "${tokens.planted}" })).toEqual([0, "echo"]);
});
