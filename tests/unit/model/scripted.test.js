import { expect, test } from "vitest";
import { parseScript } from "../../../src/core/formats/script.ts";
import { serveScript } from "../../support/model-server.js";

const user = (content) => ({ role: "user", content });
const request = (messages, system) => ({ model: "m", max_tokens: 64, system, messages });
const say = async ({ anthropic }, text, system) =>
  (await anthropic.messages.create(request([user(text)], system))).content[0].text;

test("each kind has its own queue, and a step's replies come before the common ones", async () => {
  const server = await serveScript(
    `
steps:
  one: { main: [{ text: first }, { text: spare, optional: true }] }
replies:
  main: [{ text: common, times: 2 }]
  judge: [{ text: ruling, standing: true }]`,
    { judge: ["(?i)referee"] },
  );
  server.timeline.begin("one");
  expect([await say(server, "a"), await say(server, "b", "A Referee")]).toEqual(["first", "ruling"]);
  server.timeline.begin("two");
  expect([await say(server, "c"), await say(server, "d")]).toEqual(["common", "common"]);
  server.finish();
  expect(server.problems).toEqual([]);
});

test("a request with no reply, and a reply with no request, are both problems", async () => {
  const server = await serveScript("replies: { other: [{ text: never }] }");
  await expect(say(server, "anyone there?")).rejects.toMatchObject({ status: 400 });
  server.finish();
  expect(server.problems).toEqual([
    expect.stringMatching(/no reply .* main request that ends with "anyone there\?"/),
    "script.yaml: no request came for replies.other[0]",
  ]);
});

test("once main has a marker, a request without any is of no known kind", async () => {
  const server = await serveScript("replies: { main: [{ text: hi }] }", { main: ["^Agent"] });
  await expect(say(server, "a", "Stranger")).rejects.toThrow(/no known kind.*Stranger/);
});

test("`when` passes a reply over, and `expect` fails the run", async () => {
  const server = await serveScript(`
replies:
  main:
    - { text: waiting, when: { lacks: ready }, times: 9 }
    - { text: done, expect: { matches: [ready, steady], offers: read } }`);
  expect([await say(server, "no"), await say(server, "ready")]).toEqual(["waiting", "done"]);
  expect(server.problems).toEqual([
    "script.yaml: the request for replies.main[1] does not match steady",
    "script.yaml: the request for replies.main[1] lacks read",
  ]);
});

test("a captured value is reused in later replies, and a failed capture is named", async () => {
  const server = await serveScript(`
replies:
  main:
    - { capture: { plan: "Plan: (\\\\S+)" }, text: "at \${captured.plan}" }
    - calls: [{ tool: write, input: { to: ["\${captured.plan}"] } }]
    - { capture: { other: absent }, text: x }`);
  expect(await say(server, "go", "Plan: /p/$&.md")).toBe("at /p/$&.md");
  const { content } = await server.anthropic.messages.create(request([user("again")]));
  expect(content[0].input).toEqual({ to: ["/p/$&.md"] });
  await expect(say(server, "go")).rejects.toThrow(/nothing to capture as other/);
});

test("a held reply waits for its event", async () => {
  const server = await serveScript(
    "replies: { main: [{ text: late, hold: { until: answered side, atMost: 1m } }], side: [{ text: early }] }",
    { side: ["side"] },
  );
  const held = say(server, "a");
  await server.timeline.until(() => server.exchanges.length === 1, new AbortController().signal);
  await say(server, "b", "side");
  expect(await held).toBe("late");
  expect(server.timeline.events).toEqual(["asked main", "asked side", "answered side", "answered main"]);
  expect(server.exchanges[0].held).toBe("met");
});

test("a hold at the end streams the calls first", async () => {
  const server = await serveScript(
    "replies: { main: [{ calls: [{ tool: get }], hold: { until: visited /a, at: end, atMost: 1m } }] }",
  );
  const stream = server.anthropic.messages.stream(request([user("go")]));
  stream.on("contentBlock", () => server.timeline.add("visited /a"));
  await stream.finalMessage();
  expect(server.timeline.events).toEqual(["asked main", "visited /a", "answered main"]);
});

test("a hold that expires lets the reply go and fails the run", async () => {
  const server = await serveScript("replies: { main: [{ text: late, hold: { until: step never, atMost: 1ms } }] }");
  expect(await say(server, "a")).toBe("late");
  expect(server.problems).toEqual([expect.stringContaining('held until "step never"')]);
});

const call = { role: "assistant", content: [{ type: "tool_use", id: "c", name: "read", input: {} }] };
const result = (id) => user([{ type: "tool_result", tool_use_id: id, content: "text" }]);

test.each([
  ["a call with no result", [user("a"), call, user("b")], /"c" is not followed by its result/],
  ["a result with no call", [user("a"), call, result("d")], /"d" follows no such tool call/],
])("%s is refused as a provider would", async (_, messages, why) => {
  const server = await serveScript("replies: { main: [{ text: ok }] }");
  await expect(server.anthropic.messages.create(request(messages))).rejects.toMatchObject({ status: 400 });
  expect(server.problems).toEqual([expect.stringMatching(why)]);
});

test("the journal stores a system prompt and a history once", async () => {
  const { anthropic, journal } = await serveScript("replies: { main: [{ text: ok, standing: true }] }");
  await anthropic.messages.create(request([user("a")], "base\nold"));
  await anthropic.messages.create(request([user("a"), call, result("c")], "base\nnew"));
  await anthropic.messages.create(request([user("summary")], "base\nold"));
  expect(journal.take()).toMatchObject({
    order: ["main", "main", "main"],
    requests: {
      main: [
        { kept: 0, roles: ["user"], user: "a", systemAdded: "base\nold" },
        { kept: 1, roles: ["assistant", "tool"], user: "", results: ["c"], systemAdded: "new", systemRemoved: "old" },
        { kept: 0, user: "summary", systemAdded: "" },
      ],
    },
    results: { c: { tool: "read", text: "text" } },
    scripted: [{ text: "ok" }, { text: "ok" }, { text: "ok" }],
  });
  expect(journal.take().order).toEqual([]);
});

test("a script reads the same however it was saved, and an error names its line", () => {
  const text = "replies:\n  main:\n    - text: |\n        é\n        two\n";
  const clean = parseScript(Buffer.from(text), "script.yaml");
  const windows = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  for (const encoding of ["utf8", "utf16le"]) {
    expect(parseScript(Buffer.from(windows, encoding), "script.yaml")).toEqual(clean);
  }
  expect(() => parseScript(Buffer.from(`${text}      txet: x\n`), "script.yaml")).toThrow(
    "script.yaml:6: replies.main[0].txet: unknown key",
  );
});
