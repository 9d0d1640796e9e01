import { describe, expect, test } from "vitest";
import { runSteps } from "../../support/run-job.js";

const asking = { command: ["node", "${ft}/tests/support/asking-mcp-server.js"] };
const everything = ["node", "${ft}/node_modules/@modelcontextprotocol/server-everything/dist/index.js"];
const ON_LOOPBACK = "--import=${ft}/examples/mcp-server/scenarios/05-streamable-http/fixture/loopback-only.mjs";
const STATELESS = { ...asking, protocol: "2026-07-28" };

const runOn = (server, steps) => runSteps(steps, { config: { servers: { it: server } } });

/** The run must complete and break no rule. */
async function stepsOn(server, steps) {
  const raw = await runOn(server, steps);
  expect([raw.run.problems, Object.values(raw.steps).flatMap(({ breaches = [] }) => breaches)]).toEqual([[], []]);
  return raw.steps;
}

describe.each([
  ["stdio", asking],
  ["stdio with no handshake", STATELESS],
  ["HTTP with no handshake", { ...STATELESS, http: "/mcp" }],
])("over %s", (_, server) => {
  test("answers elicitation, sampling and roots from the script, and parses JSON in text", async () => {
    const steps = await stepsOn(server, [
      { id: "yes", mcp: { tool: "confirm", elicitation: { accept: { sure: true } } } },
      { id: "no", mcp: { tool: "confirm", elicitation: "decline" } },
      { id: "said", mcp: { tool: "summarise", sampling: "Times: ${steps.yes.json.content.times}" } },
      { id: "roots", mcp: { tool: "roots", roots: ["src"] } },
      { id: "there", mcp: { tool: "locate", arguments: { region: " Zürich" } } },
    ]);
    expect([steps.yes.json, steps.no.json]).toEqual([
      { action: "accept", content: { sure: true, times: 2 } },
      { action: "decline" },
    ]);
    expect(steps.yes.asked).toMatchObject([{ method: "elicitation/create", params: { message: "Sure?" } }]);
    expect(steps.said.json.content.text).toBe("Times: 2");
    expect(steps.roots.json.roots).toEqual([{ uri: "file://${workspace}/src" }]);
    expect(steps.there.json).toEqual({ region: " Zürich" });
  });

  test("overlaps calls, and cancels one that is under way", async () => {
    const steps = await stepsOn(server, [
      { id: "held", mcp: { tool: "hold", background: true, progress: true, waitFor: "notifications/progress" } },
      { id: "quick", mcp: { tool: "admin", background: true } },
      { mcp: { await: "quick" } },
      { mcp: { cancel: "held" } },
      { mcp: { tool: "admin" } },
    ]);
    expect(steps.held).toMatchObject({ cancelled: true, progress: [{ progress: 1 }] });
    expect(steps.held.notifications).toMatchObject([{ method: "notifications/progress" }]);
    expect([steps.held.result, steps.quick.json]).toEqual([undefined, "in"]);
    expect((steps.it_process ?? steps.it).stderr).toContain("let go");
  });
});

test("an answer that is never asked for, and a question with no answer, each fail the run", async () => {
  const { run } = await runOn(asking, [
    { id: "silent", mcp: { tool: "admin", elicitation: "accept" } },
    { id: "curious", mcp: { tool: "confirm" } },
  ]);
  expect(run.problems.map(({ message }) => message)).toEqual([
    "step silent has an answer to elicitation/create, which the server did not send during it",
    "the server sent elicitation/create during step curious, which has no answer left under `elicitation`",
  ]);
});

test.each([
  [[{ mcp: { tool: "admin", roots: ["src"] } }], "step mcp has roots, which the server never asked for"],
  [[{ id: "spare", fake: {} }, { mcp: { tool: "admin" } }], "nothing was given the address of the fake spare"],
  [
    [{ mcp: { tool: "admin", background: true } }, { mcp: { tool: "admin" } }, { mcp: { cancel: "mcp" } }],
    "nothing to cancel",
  ],
  [
    [{ serve: asking.command }, { mcp: { url: "${steps.serve.url}", oauth: { claims: { exp: 1 } }, tool: "admin" } }],
    "never asked for one",
  ],
])("%j did not test what it says, and fails", async (steps, words) => {
  const { run } = await runOn(STATELESS, steps);
  expect(run).toMatchObject({ status: "failed", problems: [{ message: expect.stringContaining(words) }] });
});

test("a form's answer must fit the form", async () => {
  const { steps } = await runOn(STATELESS, [{ mcp: { tool: "confirm", elicitation: { accept: { shure: true } } } }]);
  expect(steps.mcp.breaches).toEqual([
    { rule: "input-schema", problem: 'the form has no field "shure". Did you mean "sure"?' },
  ]);
});

test("a server that keeps the roots has the new ones by the time of the call", async () => {
  const steps = await stepsOn({ command: everything }, [
    { mcp: { tool: "get-roots-list", roots: ["old"] } },
    { id: "changed", mcp: { tool: "get-roots-list", roots: ["new"] } },
  ]);
  expect(steps.changed.result.content[0].text).toContain("${workspace}/new");
});

test("a notification from before the last request does not end a wait", async () => {
  const { steps } = await runOn({ command: ["node", "${ft}/tests/support/planted-mcp-server.js"] }, [
    { mcp: { tool: "test_tool_with_progress", progress: true } },
    { id: "first", mcp: { waitFor: "notifications/progress" } },
    { id: "stale", mcp: { method: "ping", waitFor: "notifications/progress" }, timeout: "500ms" },
  ]);
  expect([steps.first.notification.params.progress, steps.stale.outcome]).toEqual([0, "timeout"]);
});

test.each([
  ["streamable HTTP", "streamableHttp", { http: "/mcp" }],
  ["the older SSE transport", "sse", { http: "/sse", transport: "sse", protocol: "2024-11-05" }],
])("over %s the server's own requests are answered, and its late notification is awaited", async (_, mode, reach) => {
  const uri = "demo://resource/dynamic/text/1";
  const steps = await stepsOn({ command: [...everything.toSpliced(1, 0, ON_LOOPBACK), mode], ...reach }, [
    { id: "said", mcp: { tool: "trigger-sampling-request", arguments: { prompt: "Go" }, sampling: "${tokens.word}" } },
    { mcp: { method: "resources/subscribe", params: { uri } } },
    { id: "update", mcp: { tool: "toggle-subscriber-updates", waitFor: "notifications/resources/updated" } },
    { mcp: { tool: "toggle-subscriber-updates" } },
  ]);
  expect(steps.said.result.content[0].text).toContain(steps.said.asked[0].result.content.text);
  expect(steps.update.notification.params).toEqual({ uri });
});

describe("OAuth", () => {
  const call = (id, oauth, tool = "locate") => ({ id, mcp: { url: "${steps.serve.url}/mcp", oauth, tool } });
  const start = (ISSUER) => [{ id: "auth", oauth: null }, { serve: { ...asking, env: { ISSUER } } }];

  test("gets a token, widens its scope on demand, and keeps each refusal", async () => {
    const raw = await runSteps([
      ...start("${steps.auth.url}"),
      call("none", false),
      call("user", true, "admin"),
      call("narrow", { scope: "read" }, "admin"),
      call("machine", { grant: "client_credentials", clientId: "robot", clientSecret: "dummy" }),
      call("expired", { claims: { exp: 1 } }),
      call("misplaced", { claims: { aud: "https://other.test" } }),
      { id: "unknown", http: { url: "${steps.auth.introspectionUrl}", body: "token=made-up" } },
    ]);
    const { none, user, narrow, machine, expired, misplaced, auth, unknown } = raw.steps;
    expect(raw.run.problems).toEqual([]);
    expect([none, narrow, expired, misplaced].map(({ error }) => error.httpStatus)).toEqual([401, 403, 401, 401]);
    expect(narrow.http.headers["www-authenticate"]).toContain("insufficient_scope");
    expect([user.json, machine.json, user.http.challenges.map(({ status }) => status)]).toEqual(["in", {}, [401, 403]]);
    expect(auth.issued.map(({ client_id, scope }) => `${client_id}: ${scope}`).slice(0, 4)).toEqual([
      "ft-user: read",
      "ft-user: read admin",
      "ft-narrow: read",
      "robot: read",
    ]);
    expect(unknown.json).toEqual({ active: false });
    expect(JSON.stringify(raw)).not.toMatch(/eyJ[\w-]+\.eyJ/);
  });

  test("goes to no authorisation server beyond loopback unless the step names it", async () => {
    const { run, wire } = await runSteps([...start("https://issuer.invalid"), call("user", true)]);
    expect(run).toMatchObject({ status: "blocked", problems: [{ message: expect.stringContaining("oauth.issuer") }] });
    expect(JSON.stringify(wire)).not.toContain("issuer.invalid");
  });
});

describe("a named server", () => {
  const fakes = { api: { "GET /a": { json: "of ft.yaml" } } };
  const config = {
    servers: { other: { url: "http://127.0.0.1:1" }, it: { ...asking, env: { API: "${steps.api.url}" }, fakes } },
  };

  test("starts once with its fakes, and again for a step that changes how it starts", async () => {
    const { steps, wire } = await runSteps(
      [
        { mcp: { server: "it", tool: "admin" } },
        { id: "old", mcp: { server: "it", protocol: "2025-06-18" } },
        { id: "again", mcp: { server: "it", tool: "admin" } },
        { http: "${steps.api.url}/a" },
      ],
      { config },
    );
    expect(Object.keys(steps)).toEqual(["api", "it", "mcp", "old", "again", "http"]);
    expect([Object.keys(wire), wire.it.at(-1).step, steps.http.json]).toEqual([["it", "old"], "again", "of ft.yaml"]);
  });

  test("takes a scenario's own fake in place of that of ft.yaml", async () => {
    const own = { id: "api", fake: { "GET /a": { json: "own" } } };
    const { steps } = await runSteps([own, { mcp: { server: "it" } }, { http: "${steps.api.url}/a" }], { config });
    expect(steps.http.json).toBe("own");
  });

  test.each([
    [[{ mcp: { server: "ti" } }], 'no server "ti". Did you mean "it"?'],
    [[{ mcp: { server: "it" } }, { id: "api", fake: {} }], "Move it before step mcp"],
    [[{ mcp: { server: "it", headers: { a: "b" } } }], "cannot give headers to the stdio server it"],
    [[{ mcp: { tool: "hold", background: true } }], "nothing ends the background call of step mcp"],
    [[{ mcp: { tool: "admin" } }, { mcp: { await: "mcp" } }], 'no earlier step "mcp" has a call in the background'],
    [[{ mcp: { tool: "admin", waive: "stdout-nois" } }], 'Did you mean "stdout-noise"?'],
  ])("%j is refused", async (steps, words) => {
    const { run } = await runSteps(steps, { config });
    expect(run).toMatchObject({ status: "blocked", problems: [{ message: expect.stringContaining(words) }] });
  });
});
