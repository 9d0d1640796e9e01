import { describe, expect, test } from "vitest";
import { runSteps } from "../../support/run-job.js";

const command = ["node", "${ft}/tests/support/odd-mcp-server.js"];
const overHttp = { url: "${steps.serve.url}/mcp", headers: { Authorization: "Bearer dummy" } };

describe.each([
  ["stdio", [{ id: "open", mcp: { command } }]],
  ["HTTP", [{ serve: command }, { id: "open", mcp: overHttp }]],
])("over %s", (_, opening) => {
  test("keeps one connection, joins pages and records answers as they were sent", async () => {
    const { run, steps } = await runSteps([
      ...opening,
      { id: "list", mcp: { method: "tools/list" } },
      { id: "page", mcp: { method: "tools/list", params: { cursor: "1" } } },
      { id: "one", mcp: { tool: "count" } },
      { id: "wrong", mcp: { method: "no/such" } },
      { id: "two", mcp: { connection: "open", tool: "count", arguments: { n: "${steps.one.result.calls}" } } },
    ]);
    expect(run).toEqual({ status: "completed", problems: [] });
    expect(steps.open.server.serverInfo.name).toBe("odd");
    expect(steps.list.result).toEqual({ tools: [{ name: "t0" }, { name: "t1" }, { name: "t2" }] });
    expect(steps.list.pages).toBe(3);
    expect(steps.page.result).toEqual({ tools: [{ name: "t1" }], nextCursor: "2" });
    expect(steps.wrong.error).toEqual({ code: -32601, message: "no such method", data: { method: "no/such" } });
    expect(steps.two.result).toEqual({ calls: 2, args: { n: 1 }, unheardOf: true });
  });

  test.each([
    [{ mcp: { tool: "hang" }, timeout: "100ms" }, "timeout", /before it answered tools\/call/],
    [{ mcp: { tool: "die" } }, "crash", /exited with code 7|dropped the connection/],
    [{ mcp: { tool: "flood" } }, "crash", /over 16 MiB/],
    [{ mcp: { method: "prompts/list" } }, "crash", /had not ended after 2 pages/],
  ])("fails the run on %j", async (step, outcome, message) => {
    const { run, steps } = await runSteps([...opening, { id: "bad", ...step }]);
    expect(run.status).toBe("failed");
    expect(steps.bad).toMatchObject({ outcome, problem: expect.stringMatching(message) });
    expect(steps.bad.result).toBeUndefined();
  });
});

test("keeps notifications, and what a stdio server prints outside the protocol", async () => {
  const { steps } = await runSteps([{ mcp: { command, tool: "count" } }]);
  expect(steps.mcp).toMatchObject({ stdout: "starting up\n", notifications: [{ method: "notifications/message" }] });
});

test("keeps an HTTP refusal as evidence", async () => {
  const { run, steps } = await runSteps([{ serve: command }, { mcp: { url: overHttp.url, method: "tools/list" } }]);
  expect(run.status).toBe("completed");
  expect(steps.mcp.error.httpStatus).toBe(401);
});

test("shows why a server did not start", async () => {
  const { steps } = await runSteps([{ mcp: { command: "echo bad flag >&2; exit 2", method: "tools/list" } }]);
  expect(steps.mcp).toMatchObject({ outcome: "crash", exitCode: 2, stderr: "bad flag\n" });
});

test("is blocked by a call with no connection", async () => {
  expect((await runSteps([{ mcp: { tool: "count" } }])).run.status).toBe("blocked");
});

test("a refused initialize does not pass for a refused call", async () => {
  const refusing = [...command, "--refuse"];
  const { run, steps } = await runSteps([
    { id: "open", mcp: { command: refusing } },
    { id: "call", mcp: { command: refusing, tool: "count" } },
  ]);
  expect([steps.open.error.message, steps.call.error, run.status]).toEqual(["not you", undefined, "failed"]);
});

test("an empty cursor that only leads back to the start ends the list", async () => {
  const { steps } = await runSteps([{ mcp: { command, method: "resources/list" } }]);
  expect([steps.mcp.result, steps.mcp.pages]).toEqual([{ resources: [{ name: "only" }] }, 1]);
});

test("speaks the revision with no handshake when asked, and suggests it otherwise", async () => {
  const stateless = ["node", "${ft}/tests/support/stateless-mcp-server.js"];
  const protocol = "2026-07-28";
  const { steps } = await runSteps([
    { serve: stateless },
    { id: "http", mcp: { url: "${steps.serve.url}", protocol, tool: "ping" } },
    { id: "wrong", mcp: { method: "no/such" } },
    { id: "stdio", mcp: { command: stateless, protocol, tool: "ping" } },
    { id: "unasked", mcp: { command: stateless, tool: "ping" }, outcome: "crash" },
    { id: "later", mcp: { tool: "ping" } },
  ]);
  expect([steps.http, steps.stdio].map(({ result }) => result.content[0].text)).toEqual(["pong", "pong"]);
  expect(steps.stdio.server.supportedVersions).toEqual([protocol]);
  expect(steps.wrong.error).toMatchObject({ code: -32601, httpStatus: 404 });
  expect(steps.unasked.problem).toContain(`protocol: ${protocol}`);
  expect(steps.later.problem).toContain("had not accepted initialize");
});

test.each([{ id: null, error: { code: -32601, message: "What?" } }, { result: {} }])(
  "the reply %j to a notification is not taken for the next request's answer",
  async (stray) => {
    const server = `const send = (body) => console.log(JSON.stringify({ jsonrpc: "2.0", ...body }));
      const hello = { protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "a", version: "1" } };
      let asked = 0;
      require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
        const { id } = JSON.parse(line);
        if (id === undefined) return;
        if (asked++) send(${JSON.stringify(stray)});
        send({ id, result: asked > 1 ? { own: true } : hello });
      });`;
    const { steps } = await runSteps([{ mcp: { command: [process.execPath, "-e", server], method: "ping" } }]);
    expect(steps.mcp).toMatchObject({ result: { own: true }, notifications: [stray] });
  },
);
