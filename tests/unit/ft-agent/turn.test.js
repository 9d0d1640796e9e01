import { expect, test } from "vitest";
import { call, MARKERS, makeProject, stubAgent, textIn } from "../../support/stub-agent.js";

const read = (file_path) => call("read_file", { file_path });
const write = (file_path, content = "") => call("write_file", { file_path, content });
const httpError = (status) =>
  Object.assign(new Error(`${status} no`), { status, headers: new Headers({ "retry-after": "0" }) });

test("a read that follows a write in one reply sees the write", async () => {
  const agent = await stubAgent({ replies: { main: [[write("a", "fresh"), read("a")]] } });
  await agent.enter("go");
  expect(agent.results()[1]).toBe("   1 | fresh");
});

test("a reply that breaks off changes nothing and is not asked for again", async () => {
  const breakOff = (_request, listener) => {
    listener.onCall(write("a"));
    return httpError(500);
  };
  const agent = await stubAgent({ replies: { main: [breakOff] } });
  await expect(agent.enter("go")).rejects.toThrow("500");
  expect([agent.has("a"), agent.sent().length]).toEqual([false, 1]);
});

test("bad arguments and unknown tools become results, and the turn goes on", async () => {
  const calls = [call("read_file", { file_path: 7 }), call("read_file", '{"file_'), call("teleport")];
  const agent = await stubAgent({ replies: { main: [calls, "recovered"] } });
  await agent.enter("go");
  expect(agent.results()).toEqual([
    expect.stringMatching(/invalid arguments for read_file.*file_path/),
    expect.stringContaining("not a valid JSON object"),
    expect.stringMatching(/^Unknown tool: teleport/),
  ]);
  expect(agent.chat.lastTurn.text).toBe("recovered");
});

test("a tool outside --tools is neither offered nor run", async () => {
  const agent = await stubAgent({ flags: { tools: "read_file, Grep" } });
  expect(await agent.use("write_file", { file_path: "a", content: "" })).toMatch(/^Unknown tool/);
  expect(agent.sent()[0].toolNames).toEqual(["read_file", "grep_search"]);
  expect(agent.has("a")).toBe(false);
  await expect(stubAgent({ flags: { tools: "raed_file" } })).rejects.toThrow('"raed_file", which is not a tool');
});

test("deferred tools join the requests once they are found", async () => {
  const agent = await stubAgent();
  const found = JSON.parse(await agent.use("tool_search", { query: "plan mode" }));
  expect(found.map((tool) => tool.name)).toEqual(["enter_plan_mode", "exit_plan_mode"]);
  expect(agent.sent().map((request) => request.toolNames.includes("enter_plan_mode"))).toEqual([false, true]);
});

test("passing failures are retried, and a rejected prompt is left out of later requests", async () => {
  const agent = await stubAgent({ replies: { main: [httpError(429), httpError(529), "ok", httpError(400)] } });
  await agent.enter("first");
  expect(agent.notices()).toEqual(["Retry 1/3: HTTP 429", "Retry 2/3: HTTP 529"]);
  await expect(agent.enter("poison")).rejects.toThrow("answered 400");
  await agent.enter("third");
  expect(textIn(agent.sent().at(-1))).toBe("first\nok\nthird");
});

test("--max-turns refuses the calls of the last reply, reads included", async () => {
  const agent = await stubAgent({
    files: { a: "1" },
    flags: { maxTurns: 2 },
    replies: { main: [read("a"), read("a")] },
  });
  await agent.enter("go");
  expect(agent.results()).toEqual(["   1 | 1", "Budget exceeded: Turn limit reached (2 >= 2)"]);
  expect(agent.sent()).toHaveLength(2);
});

test("--max-cost stops changes and further requests, even after /clear", async () => {
  const agent = await stubAgent({ usage: { input: 1e6 }, flags: { maxCost: 1 }, replies: { main: [write("a")] } });
  for (const input of ["go", "/clear", "again"]) await agent.enter(input);
  expect([agent.has("a"), agent.sent().length]).toEqual([false, 1]);
  expect(agent.notices().at(-1)).toMatch(/^Budget exceeded: Cost limit reached \(\$3\.000\d >= \$1\)/);
});

test("/cost counts sub-agents, and side queries apart; /clear starts again", async () => {
  const agent = await stubAgent({ usage: { input: 1000, output: 100 } });
  await agent.use("agent", { description: "d", prompt: "p" });
  for (const input of ["/compact", "/cost", "/clear", "/cost"]) await agent.enter(input);
  expect(agent.notices().slice(1)).toEqual([
    "Tokens: 3000 in / 300 out\n  Estimated cost: $0.0135\n  Side queries, on top: 1000 in / 100 out ($0.0045)",
    "Conversation cleared.",
    "Tokens: 0 in / 0 out\n  Estimated cost: $0.0000",
  ]);
});

test("compaction replaces the history and keeps the project's instructions", async () => {
  const agent = await stubAgent({ files: { "CLAUDE.md": "USE TABS" }, replies: { compaction: ["THE GIST"] } });
  for (const input of ["DETAIL", "/compact", "next"]) await agent.enter(input);
  expect(textIn(agent.sent("compaction")[0])).toContain("DETAIL");
  expect(textIn(agent.sent().at(-1))).toMatch(/USE TABS.*\[Previous conversation summary\]\nTHE GIST.*next$/s);
  expect(textIn(agent.sent().at(-1))).not.toContain("DETAIL");
});

test("a full context is compacted in mid-turn, and an empty summary loses nothing", async () => {
  const replies = { main: [read("a")], compaction: ["GIST", " "] };
  const agent = await stubAgent({ usage: { input: 160_000 }, replies });
  await agent.enter("go");
  expect(textIn(agent.sent()[1])).toMatch(/^\[Previous conversation summary\]\nGIST.*Carry on/s);
  await expect(agent.enter("/compact")).rejects.toThrow("summary was empty");
  expect(textIn({ messages: agent.chat.context.history })).toContain("GIST");
});

test("each marker is in its own kind's system prompt only", async () => {
  const project = makeProject();
  project.write(`${project.paths.memory}/user_a.md`, "a fact");
  const delegations = ["explore", "plan", "general"].map((type) =>
    call("agent", { description: "", prompt: "p", type }),
  );
  const replies = { main: [[...delegations, write("a")]], evaluator: ['{"ok":true}'] };
  const agent = await stubAgent({ project, flags: { mode: "auto" }, replies });
  for (const input of ["/goal all is well", "/compact"]) await agent.enter(input);
  for (const [kind, marker] of Object.entries(MARKERS)) {
    expect(Object.values(MARKERS).filter((each) => agent.sent(kind)[0].system.includes(each))).toEqual([marker]);
  }
});
