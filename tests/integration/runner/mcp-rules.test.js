import { describe, expect, test } from "vitest";
import { REVISIONS, RULES } from "../../../src/core/formats/mcp-server.ts";
import { isRunning, runSteps } from "../../support/run-job.js";

const command = ["node", "${ft}/tests/support/planted-mcp-server.js"];
const CALLS = [
  { id: "greet", mcp: { tool: "test_simple_text" } },
  { id: "count", mcp: { tool: "test_tool_with_progress", progress: true } },
  { id: "prompts", mcp: { method: "prompts/list" } },
  { id: "prompt", mcp: { method: "prompts/get", params: { name: "no" } } },
];

const runOn = (server, BUG = "", steps = CALLS) =>
  runSteps(steps, { config: { servers: { planted: { command, env: { BUG }, ...server } } } });

const rulesIn = ({ steps }, key = "breaches") => [
  ...new Set(Object.values(steps).flatMap((step) => step[key]?.map(({ rule }) => rule) ?? [])),
];

const BUGS = [
  ["result-and-error", "json-rpc"],
  ["error-code-as-text", "json-rpc"],
  ["unknown-content-type", "message-schema"],
  ["invalid-log-level", "message-schema"],
  ["nameless-prompt", "message-schema"],
  ["answers-notifications", "stray-reply"],
  ["answers-twice", "stray-reply"],
  ["stdout-noise", "stdout-noise"],
  ["undeclared-capability", "capability"],
  ["progress-goes-back", "progress"],
  ["foreign-progress-token", "progress"],
  ["no-tool-list", "tool-list"],
  ["invalid-input-schema", "tool-schema"],
  ["dangling-ref", "tool-schema"],
  ["no-structured-content", "structured-content"],
  ["wrong-output", "structured-content"],
  ["new-required-argument", "input-schema"],
  ["notification-gets-200", "http-transport", "/mcp"],
  ["wrong-content-type", "http-transport", "/mcp"],
  ["spaced-session-id", "http-transport", "/mcp"],
  ["get-is-404", "http-transport", "/mcp"],
  ["answers-twice", "stray-reply", "/mcp"],
];

test.each(BUGS)("%s breaks the rule %s and no other", async (bug, rule, http) => {
  const raw = await runOn({ http }, bug);
  expect([rulesIn(raw), raw.run.problems]).toEqual([[rule], []]);
});

test("every rule has a bug above, or a test below", () => {
  expect([...new Set(BUGS.map(([, rule]) => rule)), "unknown-tool"].sort()).toEqual([...RULES].sort());
});

test.each(REVISIONS.slice(0, -1))("a sound server breaks no rule of %s", async (protocol) => {
  const raw = await runOn({ protocol });
  expect([rulesIn(raw), raw.run.problems, raw.steps.planted.server.protocolVersion]).toEqual([[], [], protocol]);
  expect(raw.steps.count.progress.map(({ progress }) => progress)).toEqual([0, 50, 100]);
});

test("a waiver beside a request covers only that step, and one on a bare connection covers all", async () => {
  const noisy = { command, env: { BUG: "stdout-noise" }, waive: ["unknown-tool", "stdout-noise"] };
  const { steps } = await runSteps([
    { id: "meant", mcp: { ...noisy, tool: "nope" } },
    { id: "slip", mcp: { tool: "test_simple_txet" } },
    { id: "bare", mcp: noisy },
    { id: "misspelt", mcp: { tool: "test_simple_text", arguments: { too: "you" } } },
  ]);
  expect([steps.meant.waived[0].rule, steps.misspelt.waived[0].rule]).toEqual(["unknown-tool", "stdout-noise"]);
  expect(Object.values(steps).flatMap(({ breaches = [] }) => breaches)).toEqual([
    { rule: "unknown-tool", problem: 'the server offers no tool "test_simple_txet". Did you mean "test_simple_text"?' },
    { rule: "input-schema", problem: 'test_simple_text has no argument "too". Did you mean "to"?' },
  ]);
});

test.each([
  ["no-server-version", "serverInfo.version"],
  ["unknown-revision", "the revision 2031-01-01"],
])("a handshake with the bug %s is a crash", async (bug, words) => {
  expect((await runOn({}, bug)).steps.planted).toMatchObject({
    outcome: "crash",
    problem: expect.stringContaining(words),
  });
});

describe("the wire", () => {
  test("has each message as it was sent, and a notification has no id", async () => {
    const steps = [{ id: "tell", mcp: { method: "notifications/hello", params: { id: 2n ** 60n } } }, CALLS[0]];
    const { wire } = await runOn({}, "stdout-noise", steps);
    const texts = wire.planted.map(({ sent, received }) => sent ?? received);
    expect(texts[3]).toBe('{"jsonrpc":"2.0","method":"notifications/hello","params":{"id":1152921504606846976}}');
    expect(wire.planted.at(-2)).toEqual({ step: "greet", atMs: expect.any(Number), received: "debug: greeting" });
  });

  test("over HTTP has statuses and headers, through a redirect, and ends with DELETE", async () => {
    const { wire, steps, run } = await runOn({ http: "/old" }, "", [CALLS[0]]);
    expect(run.problems).toEqual([]);
    expect(steps.greet.http).toMatchObject({ status: 200, headers: { "content-type": "application/json" } });
    expect(steps.planted.shutdown).toEqual({ by: "DELETE", status: 200 });
    expect(wire.planted.slice(-3)).toMatchObject([
      { status: 307 },
      {
        http: `DELETE ${steps.planted_process.url}/mcp`,
        headers: { "mcp-session-id": "session-1", "mcp-protocol-version": "2025-11-25" },
      },
      { status: 200 },
    ]);
  });

  test("a stream that ends with no answer is a crash, and its words are kept", async () => {
    const { steps, wire } = await runOn({ http: "/mcp" }, "stream-without-answer");
    expect(steps.greet).toMatchObject({
      outcome: "crash",
      problem: "the server ended the stream before it answered tools/call",
    });
    expect(wire.planted.map(({ received }) => received)).toContain('{"cut": ');
  });

  test.each([
    ["", { by: "input", exitCode: 0 }],
    ["outlives-input", { by: "SIGTERM", exitCode: null, signal: "SIGTERM" }],
    ["ignores-sigterm", { by: "SIGKILL", exitCode: null, signal: "SIGKILL" }],
  ])("says what ended a stdio server (%s)", async (bug, shutdown) => {
    expect((await runOn({}, bug, [CALLS[0]])).steps.planted.shutdown).toEqual(shutdown);
  });
});

const flooding = (when, line) => `const send = (body) => console.log(JSON.stringify({ jsonrpc: "2.0", ...body }));
  console.error(process.pid);
  const flood = () => process.stdout.write(${JSON.stringify(`${line}\n`)}.repeat(1000), flood);
  require("readline").createInterface({ input: process.stdin }).on("line", (text) => {
    const { id, method, params } = JSON.parse(text);
    if (method === "initialize") send({ id, result: { ...params, serverInfo: params.clientInfo } });
    if (method === "ping" && ${when === "after"}) send({ id, result: {} });
    if (method === "ping") flood();
  });`;

test.each([
  ["before", "y"],
  ["before", '{"jsonrpc":"2.0","method":"notifications/tick"}'],
  ["after", "y"],
])("a flood %s the answer is a crash that leaves no process", async (when, line) => {
  const { run, steps, wire } = await runSteps([
    { mcp: { command: [process.execPath, "-e", flooding(when, line)], method: "ping" } },
    { mcp: { waitFor: "never" } },
  ]);
  expect(run.problems[0].message).toContain("flooded the connection with over 100,000 messages");
  expect(wire.mcp.at(-1)).toBe("[ft:cut at 4 MiB]");
  expect(isRunning(Number(steps.mcp.stderr.split("\n")[0]))).toBe(false);
});
