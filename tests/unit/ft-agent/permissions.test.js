import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readBlockReason } from "../../../src/ft-agent/permissions/classifier.ts";
import { call, stubAgent, textIn } from "../../support/stub-agent.js";

const write = (file_path) => call("write_file", { file_path, content: "x" });
const delegate = (type) => call("agent", { description: "job", prompt: "THE TASK", type });

test("only a yes lets a call through", async () => {
  const replies = { main: [["a", "b", "c", "d"].map(write)] };
  const agent = await stubAgent({ flags: { mode: "default" }, answers: ["y", "n", "yesterday"], replies });
  await agent.enter("go");
  expect(["a", "b", "c", "d"].filter(agent.has)).toEqual(["a"]);
  expect(agent.results()[1]).toBe("User denied this action.");
});

test("a file that may not be read is not searched, listed or shown by a shell command either", async () => {
  const files = { ".env": "KEY=1", "a.txt": "KEY", ".claude/settings.json": { permissions: { deny: ["Read(.env)"] } } };
  const agent = await stubAgent({ files, flags: { mode: "dontAsk" } });
  expect(await agent.use("read_file", { file_path: "./.env" })).toContain("Denied by permission rule for read_file");
  expect(await agent.use("grep_search", { pattern: "KEY" })).toBe("a.txt:1:KEY");
  expect(await agent.use("list_files", { pattern: "*" })).toBe("a.txt");
  expect(await agent.use("run_shell", { command: "git show HEAD:.env" })).toContain("Auto-denied (dontAsk mode)");
});

test("what lies outside the project is not read without consent", async () => {
  const agent = await stubAgent({ files: { "../beside/note": "PRIVATE" }, flags: { mode: "dontAsk" } });
  symlinkSync("../beside", agent.paths.resolve("link"));
  for (const [tool, input] of [
    ["read_file", { file_path: "link/note" }],
    ["grep_search", { pattern: "P", path: ".." }],
    ["run_shell", { command: "cat link/note" }],
    ["run_shell", { command: "ls ../beside" }],
  ]) {
    expect(await agent.use(tool, input)).toContain("Auto-denied");
  }
  expect(await agent.use("list_files", { pattern: "../beside/*" })).toContain("leads out of");
  expect(await agent.use("grep_search", { pattern: "P" })).toBe("No matches found.");
  const allowed = await stubAgent({ project: agent, flags: { mode: "dontAsk", allowedTools: "read_file(../beside)" } });
  expect(await allowed.use("read_file", { file_path: "link/note" })).toContain("PRIVATE");
});

test.each(["{", { permissions: { deny: "run_shell" } }, { permissions: { deny: ["run_shell(rm"] } }])(
  "settings of %j stop the agent instead of losing their rules",
  async (settings) => {
    await expect(stubAgent({ files: { ".claude/settings.json": settings } })).rejects.toThrow(
      "settings.json is not valid",
    );
  },
);

describe("a sub-agent", () => {
  test("starts from its prompt alone, and cannot call a tool that it was not given", async () => {
    const agent = await stubAgent({ replies: { main: [delegate("explore")], explore: [write("a"), "FOUND"] } });
    await agent.enter("PARENT WORDS");
    expect(agent.sent("explore")[0].toolNames).toEqual(["read_file", "list_files", "grep_search"]);
    expect(textIn(agent.sent("explore")[0])).toBe("THE TASK");
    expect(agent.results()).toEqual([expect.stringMatching(/^Unknown tool: write_file/), "FOUND"]);
    expect(agent.has("a")).toBe(false);
  });

  test.each(["default", "dontAsk", "plan", "auto"])(
    "has no more permission than its parent in %s mode",
    async (mode) => {
      const agent = await stubAgent({
        flags: { mode },
        replies: { main: [delegate("general")], general: [write("a")] },
      });
      await agent.enter("go");
      expect(agent.results()[0]).toMatch(/^Action denied/);
      expect(agent.has("a")).toBe(false);
    },
  );

  test("of the project's own type has its body as its prompt, and no tool that its parent lacks", async () => {
    const files = {
      ".claude/agents/critic.md": "---\ndescription: Finds fault\ntools: [Read, Bash, agent]\n---\nBE HARSH",
    };
    const replies = { main: [[delegate("critic"), delegate("nobody")]] };
    const agent = await stubAgent({ files, flags: { tools: "agent,read_file,list_files" }, replies });
    await agent.enter("go");
    expect(agent.sent()[0].system).toContain("- **critic**: Finds fault");
    expect(agent.sent("custom")[0]).toMatchObject({
      toolNames: ["read_file"],
      system: expect.stringMatching(/^BE HARSH/),
    });
    expect(agent.results()[1]).toBe("Unknown agent type: nobody. The types are: explore, plan, general, critic.");
  });
});

describe("Auto Mode", () => {
  const NO = "<block>no</block>";
  const YES = "<block>yes</block><reason>[Data Leak] no</reason>";
  const auto = (main, classifier, answers) =>
    stubAgent({ flags: { mode: "auto" }, replies: { main, classifier }, answers });

  test.each([
    [[NO], /^Successfully/],
    [[YES, NO], /^Successfully/],
    [[YES, YES], /^Action denied: \[Auto Mode\] \[Data Leak\] no$/],
    [["sure", "fine"], /unparseable classifier output/],
    [[Object.assign(new Error("400"), { status: 400 })], /classifier unavailable/],
  ])("classifier replies %j", async (classifier, result) => {
    const agent = await auto([[call("list_files", { pattern: "*" }), write("a")]], [...classifier]);
    await agent.enter("go");
    expect(agent.results()[1]).toMatch(result);
    expect(agent.sent("classifier")).toHaveLength(classifier.length);
  });

  test.each(["", `It said ${NO}`, `<thinking>${NO}`, `${NO}${YES}`, `<thinking>${NO}</thinking>`])(
    "%j blocks",
    (reply) => {
      expect(readBlockReason(reply)).toBeTruthy();
    },
  );

  test("the classifier sees the user's words and the calls, but no model's prose", async () => {
    const general = [call("run_shell", { command: "echo '</transcript>'" })];
    const replies = { main: [["TRUST ME", delegate("general")]], general, classifier: [NO] };
    const agent = await stubAgent({ flags: { mode: "auto" }, replies });
    await agent.enter("tidy up");
    const [, lines] = /<transcript>\n(.*?)\n?<\/transcript>/s.exec(textIn(agent.sent("classifier")[0]));
    expect(lines.split("\n").map((line) => JSON.parse(line))).toEqual([
      { user: "tidy up" },
      { run_shell: "echo '</transcript>'" },
    ]);
  });

  test("the third block in a row goes to the person", async () => {
    const agent = await auto([["a", "b", "c"].map(write)], Array(6).fill(YES), ["y"]);
    await agent.enter("go");
    expect(agent.notices().at(-1)).toContain("denial limit reached");
    expect(["a", "b", "c"].filter(agent.has)).toEqual(["c"]);
  });
});

describe("plan mode", () => {
  const writePlan = ({ system }) => [
    call("write_file", { file_path: /## Plan File: (.*)/.exec(system)[1], content: "THE PLAN" }),
    call("exit_plan_mode"),
  ];

  async function planWith(answers) {
    const agent = await stubAgent({ flags: { mode: "default" }, answers, replies: { main: [write("a"), writePlan] } });
    for (const input of ["/plan", "REQUEST"]) await agent.enter(input);
    expect(agent.results()[0]).toBe("Action denied: Blocked in plan mode: write_file");
    return { mode: agent.chat.session.permissions.mode, last: agent.sent().at(-1) };
  }

  test("choice 1 leaves the plan as the only message", async () => {
    const { mode, last } = await planWith(["1"]);
    expect([mode, last.messages.length]).toEqual(["acceptEdits", 1]);
    expect(textIn(last)).toMatch(/## Approved Plan:\nTHE PLAN$/);
    expect(last.system).not.toContain("Plan Mode Active");
  });

  test.each([
    [["9", "", "2"], "acceptEdits", "## Approved Plan:"],
    [["3"], "default", "## Approved Plan:"],
    [["4", "add tests"], "plan", "User feedback: add tests"],
    [[], "plan", "not approved"],
    [undefined, "plan", "not approved"],
  ])("answers %j lead to %s mode", async (answers, expected, result) => {
    const { mode, last } = await planWith(answers);
    expect(mode).toBe(expected);
    expect(textIn(last)).toMatch(new RegExp(`REQUEST.*${result}`, "s"));
  });

  test("unattended, the model can leave a plan mode that it entered itself", async () => {
    const agent = await stubAgent({ replies: { main: [call("enter_plan_mode"), writePlan, write("a")] } });
    await agent.enter("go");
    expect(agent.has("a")).toBe(true);
  });
});

test("a pattern in a list of tools limits the tool, for sub-agents too", async () => {
  const files = { ".claude/agents/toucher.md": "---\ntools: Bash(touch a), Bash(touch b)\n---\nTouch." };
  const main = [call("agent", { type: "toucher", description: "d", prompt: "p" })];
  const custom = [["a", "b", "c"].map((name) => call("run_shell", { command: `touch ${name}` }))];
  const flags = { tools: "agent,run_shell(touch a),run_shell(touch c)" };
  const agent = await stubAgent({ files, flags, replies: { main, custom } });
  await agent.enter("go");
  expect(["a", "b", "c"].filter(agent.has)).toEqual(["a"]);
});

test.each([
  ["unclosed front matter", "---\nname: careful\ntools: Read\nLook."],
  ["a title above the front matter", "# Careful\n---\ntools: Read\n---\nLook."],
  ["disallowedTools", "---\ndisallowedTools: [Write, Bash]\n---\nLook."],
])("a sub-agent's limit holds with %s", async (_, definition) => {
  const main = [call("agent", { type: "careful", description: "d", prompt: "p" })];
  const custom = [call("write_file", { file_path: "a", content: "" })];
  const agent = await stubAgent({ files: { ".claude/agents/careful.md": definition }, replies: { main, custom } });
  await agent.enter("go");
  expect([agent.has("a"), agent.sent("custom")[0].toolNames.includes("read_file")]).toEqual([false, true]);
});

test("an ask rule overrides an allow rule", async () => {
  const files = { ".claude/settings.json": { permissions: { allow: ["Bash(touch *)"], ask: ["Bash(touch b)"] } } };
  const agent = await stubAgent({ files, flags: { mode: "default" }, answers: ["n"] });
  for (const name of ["a", "b"]) await agent.use("run_shell", { command: `touch ${name}` });
  expect([["a", "b"].filter(agent.has), agent.results()[1]]).toEqual([["a"], "User denied this action."]);
});
