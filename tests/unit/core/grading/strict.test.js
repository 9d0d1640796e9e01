import { describe, expect, it, vi } from "vitest";
import { fenced } from "../../../../src/core/formats/markdown.ts";
import { cutMarker, redactedMarker } from "../../../../src/core/formats/markers.ts";
import { parseSpec } from "../../../../src/core/formats/spec.ts";
import { stepsAllowingErrors } from "../../../../src/core/formats/step-ids.ts";
import { outcomeOf } from "../../../../src/core/formats/verdict.ts";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";
import { reviewRuling } from "../../../../src/core/grading/rulings.ts";
import { gradeRun } from "../../../../src/core/grading/strict.ts";
import { parseSteps } from "../../../../src/runner/steps/parse-steps.ts";

const specOf = (steps) => parseSpec(Buffer.from(fenced("yaml steps", steps)), "spec.md");

/** Grades a run of a sound step `a` and the step `x`. A1 always holds, and `checks` are further entries. */
async function run(
  x,
  {
    checks = [],
    prose = "",
    rulings = [],
    strict = true,
    steps = "- run: ls",
    raws = [],
    unreviewed = [],
    ...rest
  } = {},
) {
  const entries = [{ path: "$.steps.a.stdout", equals: "hi" }, ...checks].map((check) => ({ id: "A1", ...check }));
  const criteria = parseCriteria(Buffer.from(`${prose}\n\n${fenced("yaml checks", JSON.stringify(entries))}`), "e.md");
  const raw = {
    ft: { format: 1 },
    run: { status: "completed", problems: [] },
    steps: { a: { exitCode: 0, stdout: "hi", outcome: "completed" }, x },
    ...rest,
  };
  const input = { criteria, raws: new Map([["", raw], ...raws]), setting: { tier: "scripted", backend: "openai" } };
  const reviewed = rulings.map((ruling) => reviewRuling(ruling, { ...input, reportText: "exitCode 3" }));
  let reads = 0;
  const readConfig = async () => ({ strict, reads: reads++ });
  const given = { ...input, ids: [...criteria.byId.keys()], claims: new Map(), rulings: [...reviewed, ...unreviewed] };
  const { assertions, warnings } = await gradeRun(given, specOf(steps), readConfig);
  const failed = assertions.filter(({ status }) => status === "FAIL");
  return { outcome: outcomeOf(assertions), failed: failed.map(({ id }) => id), note: failed[0]?.note, warnings, reads };
}

const EXITED = { exitCode: 3, stdout: "no", outcome: "completed" };
const PASSED = { outcome: "OK", warnings: [], reads: 0 };
const mcp = (fields) => ({ notifications: [], outcome: "completed", ...fields });
const called = (tool, isError) => ({ state: "prompt", results: { c: { tool, text: "no", isError } } });
const claude = (denied) => ({
  ...called("mcp__shop__buy", true),
  exitCode: 0,
  toolCalls: [{ id: "c", name: "mcp__shop__buy", isError: true, denied }],
});

describe.each([
  ["a command's exit", EXITED, "exitCode", 3],
  ["an agent's exit", { state: "exited", exitCode: 130, output: "" }, "exitCode", 130],
  ["a stdio server's exit", mcp({ result: {}, exitCode: 1 }), "exitCode", 1],
  ["a JSON-RPC error", mcp({ error: { code: -32601 } }), "error.code", -32601],
  ["an HTTP error", mcp({ error: { httpStatus: 403 } }), "error.httpStatus", 403],
  ["an http step's error", { status: 503, headers: {}, body: "", outcome: "completed" }, "status", 503],
  ["a tool's error", mcp({ result: { isError: true } }), "result.isError", true],
  ["a tool's error in the wrong type", mcp({ result: { isError: "true" } }), "result.isError", "true"],
  ["an agent's MCP call", called("mcp__shop__buy", true), "results.c.isError", true],
  ["Gemini CLI's MCP call", called("mcp_shop_buy", true), "results.c.isError", true],
  ["an MCP call in a namespace", called("mcp__shop.buy", true), "results.c.isError", true],
  ["Claude Code's MCP call", claude(false), "toolCalls[0].isError", true],
  ["the same as the model saw it", claude(false), "results.c.isError", true],
  ["an MCP call that was denied", claude(true), "toolCalls[0].denied", true],
])("%s", (_, step, field, equals) => {
  it("fails a strict run if nothing reads it", async () => {
    expect(await run(step)).toMatchObject({ failed: ["RUN"], note: expect.stringContaining("step x "), warnings: [] });
  });

  it("is not read by a check of the step's other fields", async () => {
    const checks = [{ path: "$.steps.x.other", equals: 1 }];
    expect((await run({ ...step, other: 1 }, { checks })).failed).toEqual(["RUN"]);
  });

  it("is a warning without strict", async () => {
    const warnings = [expect.stringContaining("nothing reads $.steps.x.")];
    expect(await run(step, { strict: false })).toMatchObject({ outcome: "OK", warnings });
  });

  it("passes, with ft.yaml unread, once a check reads it or the step allows it", async () => {
    expect(await run(step, { checks: [{ path: `$.steps.x.${field}`, equals }] })).toMatchObject(PASSED);
    expect(await run(step, { steps: "- { id: x, run: ls, outcome: error }" })).toMatchObject(PASSED);
  });
});

it.each([
  { exitCode: 0 },
  mcp({ result: { isError: false }, error: null, exitCode: null }),
  mcp({ result: {}, exitCode: 143 }),
  { exitCode: 139, outcome: "crash" },
  { exitCode: 0, json: { error: "a value like any other", exitCode: 1 } },
  called("read_file", true),
  called("mcp__shop__buy", false),
])("finds no trouble in %j", async (step) => expect(await run(step)).toMatchObject(PASSED));

it.each([
  { exitCode: redactedMarker("pattern") },
  mcp({ result: { [redactedMarker("pattern")]: true } }),
  mcp({ result: cutMarker("1 MiB") }),
  { [redactedMarker("pattern")]: 3 },
  cutMarker("1 MiB"),
])("is not helped by the loss of a field: %j", async (step) => expect((await run(step)).failed).toEqual(["RUN"]));

describe("a check of a step that exited with 3", () => {
  it.each([
    { path: "$.steps.x.exitCode", not: { equals: 0 } },
    { path: "$.steps.x['exitCode']", gte: 0 },
    { path: "$.steps.*.exitCode", sequence: [0, 3] },
    { path: "$..exitCode", every: { lte: 3 } },
    { path: "$.steps.*.exitCode", some: { equals: 3 } },
    { path: "$.steps[?@.exitCode != 0]", count: 1 },
    { path: "$.steps[?@.exitCode == 3].stdout", equals: "no" },
    { path: "$.steps.a.exitCode", not: { equals: { from: "$.steps.x.exitCode" } } },
  ])("reads the field: %j", async (check) => expect(await run(EXITED, { checks: [check] })).toMatchObject(PASSED));

  it.each([
    { path: "$.steps.x", schema: { required: ["exitCode"] } },
    { path: "$.steps.x.stdout", equals: "no" },
    { path: "$.steps.x.outcome", equals: "completed" },
    { path: "$.steps.a.exitCode", equals: 0 },
    { path: "$.steps.x.*", none: { equals: null } },
    { path: "$..*", count: { gte: 1 } },
    { path: "$.steps.*.exitCode", some: { equals: 0 } },
    { path: "$.steps.*.exitCode", count: 2 },
    { path: "$.steps[?@.exitCode].stdout", count: 2 },
    { path: "$.steps[?@.exitCode].outcome", every: { equals: "completed" } },
    { path: "$.steps.x.exitCode", equals: 3, tiers: ["live"] },
    { path: "$.steps.x.exitCode", equals: 3, backends: ["anthropic"] },
  ])("does not: %j", async (check) => expect((await run(EXITED, { checks: [check] })).failed).toEqual(["RUN"]));

  it("does not count where its ID is skipped, and is the only FAIL where it fails", async () => {
    const check = { id: "A2", path: "$.steps.x.exitCode", equals: 0 };
    expect((await run(EXITED, { checks: [check, { id: "A2", tiers: ["live"] }] })).failed).toEqual(["RUN"]);
    expect((await run(EXITED, { checks: [check] })).failed).toEqual(["A2"]);
  });
});

it("leaves an isError unread by a check that there is no error", async () => {
  const checks = [{ path: "$.steps.x.error", count: 0 }];
  expect((await run(mcp({ result: { isError: true } }), { checks })).failed).toEqual(["RUN"]);
});

it("leaves an HTTP error unread by a check that it has no code", async () => {
  const checks = [{ path: "$.steps.x.error.code", count: 0 }];
  expect((await run(mcp({ error: { httpStatus: 500 } }), { checks })).failed).toEqual(["RUN"]);
});

it.each([
  [mcp({ error: { code: 1 } }), { path: "$.steps.x.error", count: 1 }, []],
  [called("mcp__shop__buy", true), { path: "$.steps.x.results[?@.isError == true]", count: 1 }, []],
  [claude(false), { path: "$.steps.x.toolCalls[0].isError", count: 1 }, ["RUN"]],
])("counts a count as reading only if it would fail without the trouble: %j", async (step, check, failed) => {
  expect((await run(step, { checks: [check] })).failed).toEqual(failed);
});

it("leaves trouble in one raw file unread by a check of another", async () => {
  const checks = [{ path: "$.steps.x.exitCode", equals: 3 }];
  expect((await run(EXITED, { checks, raws: [["guest", { steps: { x: EXITED } }]] })).failed).toEqual(["RUN"]);
});

it("leaves one trouble unread by a slow check that reads another", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 2));
  const checks = [{ path: "$.steps[?@.exitCode == 3]", count: 1 }];
  const raws = [["guest", { steps: { x: EXITED } }]];
  const { failed } = await run(EXITED, { checks, raws }).finally(() => clock.mockRestore());
  expect(failed).toEqual(["RUN"]);
});

it("leaves trouble unread by a citation that can no longer run", async () => {
  const evidence = [{ path: "$.steps.x.exitCode", equals: { from: "$.code", raw: "gone" } }];
  const unreviewed = [{ id: "A2", status: "OK", note: "", evidence }];
  expect((await run(EXITED, { prose: "- **A2.** It refuses.", unreviewed })).failed).toEqual(["RUN"]);
});

it("is not switched off by evidence that hides where it came from, or claims to be allowed", async () => {
  expect((await run(EXITED, { ft: undefined })).failed).toEqual(["RUN"]);
  expect((await run({ ...EXITED, outcome: "error" }, { strict: true })).failed).toEqual(["RUN"]);
});

it("adds to the RUN of a run that failed", async () => {
  const { failed, note } = await run(EXITED, { run: { status: "failed", problems: [{ message: "It hung." }] } });
  expect([failed, note]).toEqual([["RUN"], expect.stringMatching(/^It hung. Unread trouble: step x exited with 3/)]);
});

describe("an ID in prose", () => {
  const prose = "- **A2.** It refuses.";
  const ruled = (...evidence) => run(EXITED, { prose, rulings: [{ id: "A2", status: "OK", evidence }] });

  it("keeps the question open until it is ruled", async () => {
    const warnings = [expect.stringContaining("Unless a ruling cites it")];
    expect(await run(EXITED, { prose })).toMatchObject({ outcome: "UNRULED", warnings });
  });

  it("settles it by what its ruling cites", async () => {
    expect((await ruled({ path: "$.steps.x.exitCode", quote: "3" })).outcome).toBe("OK");
    expect((await ruled({ path: "$.steps.x.exitCode", gte: 1 })).outcome).toBe("OK");
    expect((await ruled({ path: "$.steps.x.stdout", quote: "no" })).failed).toEqual(["RUN"]);
    expect((await ruled({ report: true, quote: "exitCode 3" })).failed).toEqual(["RUN"]);
  });
});

it("gives the steps that allow errors the ids that the runner gives them", () => {
  const spec = specOf("- run: a\n- { outcome: error, run: b }\n- { id: run_2, run: c }\n- { run: d, outcome: crash }");
  const allowing = parseSteps(spec.steps).filter(({ outcome }) => outcome === "error");
  expect([...stepsAllowingErrors(spec)]).toEqual(allowing.map(({ id }) => id));
  expect(allowing[0].id).toBe("run_3");
});
