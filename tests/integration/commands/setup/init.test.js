import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../../../src/core/formats/config.ts";
import { contentsOf, newProject } from "../../../support/new-project.js";
import { SUITE, stateFile, suiteFiles } from "../../../support/repos.js";

const SKILL = ".claude/skills/functional-testing";

const schemaOf = (project, file) => {
  const [, pointer] = /^# yaml-language-server: \$schema=(.*)/.exec(project.read(file));
  return JSON.parse(project.read(join(dirname(file), pointer))).title;
};

describe("ft init", () => {
  test("sets up a repository with no commit, from a subfolder, and a second time changes nothing", async () => {
    const project = newProject({ "src/a.js": "" });
    const first = await project.ft("init", { cwd: join(project.root, "src") });
    expect(first.stdout).toContain("ft new <name>");
    expect(project.read(`${SUITE}/STATE.md`)).toContain("branch: trunk");
    expect(project.read(`${SKILL}/SKILL.md`)).toContain("name: functional-testing");
    expect(project.read("AGENTS.md")).toContain("ft run all");
    expect(schemaOf(project, `${SUITE}/ft.yaml`)).toBe("ft.yaml");
    expect(project.read(`${SUITE}/ft.yaml`)).toMatch(/^strict: true$/m);

    const before = contentsOf(project);
    expect((await project.ft("init", "--json")).json).toMatchObject({ adopted: true, created: [], updated: [] });
    expect(contentsOf(project)).toEqual(before);
  });

  test("adopts a hand-made suite and skill, and only adds to a UTF-16 AGENTS.md behind a link", async () => {
    const rules = Buffer.from("\uFEFF# Règles\r\nNo tabs.", "utf16le");
    const project = newProject({ ...suiteFiles(), [`${SKILL}/SKILL.md`]: "mine", "CLAUDE.md": rules });
    symlinkSync("CLAUDE.md", join(project.root, "AGENTS.md"));
    const { "AGENTS.md": _link, "CLAUDE.md": _rules, ...before } = contentsOf(project);
    const { json } = await project.ft("init", "--json");
    expect(json).toMatchObject({ created: [], updated: ["AGENTS.md"], notes: [expect.stringContaining("was kept")] });
    expect(contentsOf(project)).toMatchObject(before);
    expect(lstatSync(join(project.root, "AGENTS.md")).isSymbolicLink()).toBe(true);
    const text = readFileSync(join(project.root, "CLAUDE.md"), "utf16le");
    expect(text).toMatch(/^\uFEFF# Règles\r\nNo tabs\.\r\n\r\n<!-- ft: tests\/functional -->\r\n/);
    expect(text).not.toMatch(/[^\r]\n/);
  });

  test("writes nothing beside an invalid STATE.md", async () => {
    const project = newProject({ [`${SUITE}/STATE.md`]: stateFile({ "01-a": "maybe" }) });
    const before = contentsOf(project);
    expect(await project.ft("init")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("unknown status") });
    expect(contentsOf(project)).toEqual(before);
  });

  test("says when git ignores what it wrote", async () => {
    const project = newProject({ ".gitignore": ".claude/\n" });
    expect((await project.ft("init", "--dir", "e2e")).stdout).toContain(`Git ignores ${SKILL}/SKILL.md`);
    expect(project.read("AGENTS.md")).toContain("ft run all --dir e2e");
  });

  test("--suite agent joins a suite that has rows and settings of its own", async () => {
    const project = newProject({ ...suiteFiles(["90-mine"]), [`${SUITE}/ft.yaml`]: "# Ours\ntimeout: 4m # slow\n" });
    await project.ft("init", "--suite", "agent");
    expect(project.read(`${SUITE}/ft.yaml`)).toMatch(/^# Ours\ntimeout: 4m # slow\ntargets:\n {2}agent:/);
    expect(project.read(`${SUITE}/ft.yaml`)).not.toContain("strict");
    expect(project.read(`${SUITE}/STATE.md`).match(/pending/g)).toHaveLength(23);
    expect(schemaOf(project, `${SUITE}/scenarios/01-mcp-tools/script.yaml`)).toBe("script.yaml");
    const { json } = await project.ft("run", "1", "90", "--json");
    expect(json.scenarios.map(({ status }) => status)).toEqual(["OK", "OK"]);

    const criteria = `${SUITE}/scenarios/02-web-fetch/expected.md`;
    project.write({
      [criteria]: null,
      [`${criteria}.age`]: "sealed",
      [`${SUITE}/scenarios/01-mcp-tools/spec.md`]: "x",
    });
    const before = contentsOf(project);
    expect((await project.ft("init", "--suite", "agent")).stdout).toContain("Kept as they are");
    expect(contentsOf(project)).toEqual(before);
  });

  test("leaves ft.yaml alone while the executor holds the turn", async () => {
    const project = newProject({ [`${SUITE}/STATE.md`]: stateFile({ "01-a": "pending" }, "executor") });
    expect((await project.ft("init", "--suite", "agent")).exitCode).toBe(3);
    expect(existsSync(join(project.root, SUITE, "ft.yaml"))).toBe(false);
  });
});

describe("ft init --suite core", () => {
  const slugs = readdirSync("suites/core/scenarios").sort();
  const rowsOf = (project) => [...project.read(`${SUITE}/STATE.md`).matchAll(/^\| (\d\S+) +\| (\w+)/gm)];

  test("brings every scenario with its row and settings, and a built-in target then needs no edit", async () => {
    const project = newProject();
    expect((await project.ft("init", "--suite", "core")).stdout).toContain("ft run all --target <name>");
    expect(rowsOf(project).map(([, slug, status]) => [slug, status])).toEqual(slugs.map((slug) => [slug, "pending"]));
    expect(parseConfig(Buffer.from(project.read(`${SUITE}/ft.yaml`)), "ft.yaml")).toEqual({
      ...parseConfig(readFileSync("suites/core/ft.yaml"), "ft.yaml"),
      strict: true,
    });
    expect(schemaOf(project, `${SUITE}/scenarios/${slugs[0]}/script.yaml`)).toBe("script.yaml");
    expect(await project.ft("lint")).toMatchObject({ exitCode: 0 });

    const before = contentsOf(project);
    expect((await project.ft("init", "--suite", "core", "--json")).json).toMatchObject({ created: [], notes: [] });
    const { json } = await project.ft("run", slugs[0], "--json");
    expect(json.scenarios).toMatchObject([{ status: "OK", target: "ft-agent" }]);
    const codex = await project.ft("run", slugs[0], "--target", "codex", "--agent", "no-such-codex");
    expect(codex).toMatchObject({ exitCode: 4, stdout: expect.stringMatching(/no-such-codex.*not found/) });
    expect(contentsOf(project)).toEqual(before);
  });

  test("changes nothing of the user's, and adds nothing to a scenario of the same name", async () => {
    const config = "# Ours\ntargets:\n  mine: { command: my-agent }\n";
    const project = newProject({
      ...suiteFiles(["01-mine", slugs[0]]),
      [`${SUITE}/ft.yaml`]: config,
      [`${SUITE}/recipients.txt`]: "",
    });
    project.edit(`${SUITE}/STATE.md`, `${slugs[0]} | pending`, `${slugs[0]} | FAIL`);
    const { [`${SUITE}/STATE.md`]: state, ...before } = contentsOf(project);
    const { json } = await project.ft("init", "--suite", "core", "--json");
    expect(json.notes).toEqual([
      expect.stringContaining(`${slugs[0]}/spec.md`),
      expect.stringContaining("ft seal"),
      expect.stringContaining("strict: true"),
      expect.stringContaining("still mine"),
    ]);
    expect(contentsOf(project)).toMatchObject(before);
    expect(readdirSync(join(project.root, SUITE, "scenarios", slugs[0])).sort()).toEqual(["expected.md", "spec.md"]);
    expect(project.read(`${SUITE}/STATE.md`).startsWith(state[0])).toBe(true);
    expect(rowsOf(project).map(([, slug]) => slug)).toEqual(["01-mine", ...slugs]);
  });

  test("an unknown suite is refused, with the known ones", async () => {
    const project = newProject();
    const { exitCode, stderr } = await project.ft("init", "--suite", "kore");
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/kore.*agent, core/s)]);
    expect(contentsOf(project)).toEqual({});
  });
});

describe("ft new", () => {
  test("takes the next number, keeps the table's line ends, and fails until it is filled in", async () => {
    const project = newProject(suiteFiles(["07-answer"]));
    project.edit(`${SUITE}/STATE.md`, /\n/g, "\r\n");
    const table = project.read(`${SUITE}/STATE.md`);
    expect((await project.ft("new", "Refund", "flow!", "--json")).json.slug).toBe("08-refund-flow");
    expect(project.read(`${SUITE}/STATE.md`).replace(table, "")).toMatch(/^\| 08-refund-flow \| pending \|.*\r\n$/);
    expect((await project.ft("lint")).exitCode).toBe(0);
    expect((await project.ft("run", "8")).exitCode).toBe(1);

    project.edit(`${SUITE}/scenarios/08-refund-flow/spec.md`, "echo, TODO", "echo, the expected value");
    project.edit(
      `${SUITE}/scenarios/08-refund-flow/expected.md`,
      /\$\.TODO\n +equals/,
      "$.steps.first.stdout\n  contains",
    );
    expect((await project.ft("run", "8")).exitCode).toBe(0);
    expect(await project.ft("new", "refund-flow")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("08-"),
    });
  });

  test("in a suite with a target, writes steps and a script that run", async () => {
    const project = newProject();
    await project.ft("init", "--suite", "agent");
    await project.ft("new", "greeting");
    expect(schemaOf(project, `${SUITE}/scenarios/23-greeting/script.yaml`)).toBe("script.yaml");
    const { json } = await project.ft("run", "23", "--json");
    expect(json.scenarios[0].assertions).toMatchObject([{ id: expect.stringMatching(/^CK\d+$/), status: "FAIL" }]);
  });

  test("needs a suite", async () => {
    expect(await newProject().ft("new", "x")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("ft init"),
    });
  });
});
