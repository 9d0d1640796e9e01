import { readdirSync, statSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { Paths } from "../../../src/ft-agent/support/files.ts";
import { call, makeProject, stubAgent, textIn } from "../../support/stub-agent.js";

async function firstRequest(files, input = "hi") {
  const agent = await stubAgent({ files });
  await agent.enter(input);
  return { text: textIn(agent.sent()[0]), notices: agent.notices() };
}

describe("instructions", () => {
  test("come from HOME, ancestors, includes and rules, in that order, each once", async () => {
    const { text, notices } = await firstRequest({
      "~/.claude/CLAUDE.md": "T1",
      "../CLAUDE.md": "T2",
      "CLAUDE.md": "@./docs/a.md\n@~/mine.md\n```\n@./example.md\n```\n@./.claude/rules/z.md",
      "docs/a.md": "T3\n@../CLAUDE.md\n@./b.md",
      "docs/b.md": "T4\n@./a.md",
      "~/mine.md": "T5",
      ".claude/rules/z.md": "T6",
      ".claude/rules/b.md": "T8",
      ".claude/rules/a.md": "T7",
    });
    expect(text.match(/^T\d$/gm).join(" ")).toBe("T1 T2 T3 T4 T5 T6 T7 T8");
    expect(text).toContain("@./example.md");
    expect(notices).toEqual([]);
  });

  test("warn of an include that is missing or too deep", async () => {
    const chain = [1, 2, 3, 4, 5, 6].map((depth) => [`${depth}.md`, `D${depth}\n@./${depth + 1}.md`]);
    const { text, notices } = await firstRequest({ "CLAUDE.md": "@./1.md\n@./gone.md", ...Object.fromEntries(chain) });
    expect(text.match(/^D\d$/gm).at(-1)).toBe("D5");
    expect(notices).toEqual([expect.stringContaining("more than 5 deep"), expect.stringContaining("no such file")]);
  });
});

describe("skills", () => {
  const SKILL = "---\nname: wave\ndescription: Use when: greeting\n---\nWave at $ARGUMENTS.\n";

  test.each([
    ["clean", SKILL],
    ["with a BOM and CRLF", `\ufeff${SKILL.replaceAll("\n", "\r\n")}`],
    ["as UTF-16", Buffer.from(`\ufeff${SKILL}`, "utf16le")],
  ])("a file saved %s is listed and run", async (_name, content) => {
    const agent = await stubAgent({
      files: { ".claude/skills/w/SKILL.md": content, "~/.claude/skills/wave/SKILL.md": "x" },
    });
    for (const input of ["/skills", "/wave $& Ada"]) await agent.enter(input);
    expect(agent.notices()).toEqual(["1 skills:\n  /wave (project) — Use when: greeting", "Invoking skill: wave"]);
    expect(textIn(agent.sent()[0])).toBe("Wave at $& Ada.");
  });

  test("arguments are not lost on a skill with no placeholder", async () => {
    expect((await firstRequest({ ".claude/skills/hi/SKILL.md": "Greet." }, "/hi Ada")).text).toBe(
      "Greet.\n\nArguments: Ada",
    );
  });

  test("the model loads one inline, or forks it with its own tools", async () => {
    const agent = await stubAgent({
      files: {
        ".claude/skills/w/SKILL.md": SKILL,
        ".claude/skills/audit/SKILL.md": "---\ncontext: fork\nallowed-tools: grep_search\n---\nAUDIT",
        ".claude/skills/deploy/SKILL.md": "---\ndisable-model-invocation: true\n---\nDEPLOY",
      },
      replies: { custom: ["all clear"] },
    });
    expect(await agent.use("skill", { skill_name: "wave", args: "Bo" })).toBe(
      '[Skill "wave" activated]\n\nWave at Bo.',
    );
    expect(await agent.use("skill", { skill_name: "audit" })).toBe("all clear");
    expect(agent.sent("custom")[0].toolNames).toEqual(["grep_search"]);
    expect(await agent.use("skill", { skill_name: "deploy" })).toBe("Unknown skill: deploy");
  });

  test("a mistyped command costs no request, and a path is a prompt", async () => {
    await expect(firstRequest({}, "/cots")).rejects.toThrow("no command or skill called /cots");
    expect((await firstRequest({}, "/tmp is full")).text).toBe("/tmp is full");
  });
});

test("a memory is indexed when saved, and recalled once, without holding up the first request", async () => {
  const project = makeProject();
  const saver = await stubAgent({ project, flags: { mode: "default" } });
  const content = "---\nname: staging\ndescription: Where to deploy\ntype: reference\n---\nHOST-7";
  await saver.use("write_file", { file_path: `${project.paths.memory}/reference_staging.md`, content });
  await saver.enter("/memory");
  expect(saver.notices()).toEqual(["1 memories:\n  [reference] staging — Where to deploy"]);
  expect(project.read(`${project.paths.memory}/MEMORY.md`)).toContain("reference_staging.md");

  const selection = '```json\n{"selected_memories":["reference_staging.md","../../x"]}\n```';
  const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 5 });
  const selector = [() => until(() => agent.sent().length).then(() => selection)];
  const main = [() => until(() => agent.chat.context.notes.length).then(() => call("list_files", { pattern: "*" }))];
  const agent = await stubAgent({ project, replies: { main, selector } });
  for (const input of ["where do I test", "and once more"]) await agent.enter(input);
  expect(agent.sent().map((request) => textIn(request).split("HOST-7").length - 1)).toEqual([0, 1, 1]);
  expect(agent.sent("selector").map(textIn)).toEqual([
    expect.stringMatching(/- \[reference\] reference_staging.md \(/),
  ]);
});

describe("--resume", () => {
  async function resumed(project) {
    const agent = await stubAgent({ project });
    await agent.chat.resume();
    await agent.enter("now");
    return { text: textIn(agent.sent()[0]), notice: agent.notices()[0] };
  }

  test("picks this project's conversation, not a newer one from another", async () => {
    const project = makeProject({ "../other/file": "" });
    const other = { paths: new Paths(project.paths.resolve("../other"), project.paths.home) };
    await (await stubAgent({ project })).enter("MINE");
    expect(await resumed(other)).toEqual({ text: "now", notice: "No previous sessions found." });
    expect(await resumed(project)).toEqual({ text: "MINE\ndone\nnow", notice: "Session restored (2 messages)." });
  });

  test.each([
    ['{"version":1,"mess', "is damaged"],
    ['{"version":1,"messages":[7]}', "is damaged"],
    ['{"version":2}', "was written by a newer ft-agent"],
  ])("names a saved file that holds %s, and keeps it", async (content, problem) => {
    const project = makeProject();
    await (await stubAgent({ project })).enter("hi");
    const file = project.paths.data("sessions", ...readdirSync(project.paths.data("sessions")));
    expect(statSync(file).mode & 0o777).toBe(0o600);
    project.write(file, content);
    await expect(resumed(project)).rejects.toThrow(`${file} ${problem}`);
    expect(project.read(file)).toBe(content);
  });
});
