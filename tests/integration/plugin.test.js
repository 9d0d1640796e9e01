import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { PACKAGE_ROOT, VERSION } from "../../src/util/package.ts";
import { CLAUDE, clientEnv, scriptOf, sentTo, startClaude, transcriptOf } from "../support/claude-client.js";
import { serveScript } from "../support/model-server.js";
import { scratchFolder } from "../support/run-job.js";

const LAUNCHER = ".claude/skills/functional-testing/ft.mjs";

/** The plugin's files as a fresh clone has them, with nothing built. */
function freshClone() {
  const clone = scratchFolder();
  for (const path of [".claude-plugin", ".claude/.claude-plugin", ".claude/skills"]) {
    cpSync(path, join(clone, path), { recursive: true });
  }
  return clone;
}

/** A PATH with only these programs on it. */
function pathOf(programs) {
  const folder = scratchFolder();
  for (const [name, target] of Object.entries({ node: process.execPath, ...programs })) {
    symlinkSync(target, join(folder, name));
  }
  return folder;
}

function launch(root, { cwd = scratchFolder(), programs = {} } = {}) {
  const options = { cwd, env: { PATH: pathOf(programs) }, extendEnv: false, reject: false };
  return execa(process.execPath, [join(root, LAUNCHER), "--version"], options);
}

it("has ft's version", () => {
  expect(JSON.parse(readFileSync(".claude/.claude-plugin/plugin.json", "utf8")).version).toBe(VERSION);
});

it("validates, installs from a fresh clone, and says how to install ft when there is none", async () => {
  const call = { tool: "Bash", input: { command: "${captured.ft} next all --json" } };
  const model = await serveScript(scriptOf([{ capture: { ft: 'node "\\S+ft\\.mjs"' }, calls: [call] }, { text: "." }]));
  const env = { ...clientEnv(model), PATH: pathOf({}), SHELL: "/bin/bash" };
  const options = { cwd: freshClone(), env, extendEnv: false, stdin: "ignore" };
  for (const command of ["validate --strict .", "validate --strict .claude", "marketplace add ./", "install ft@ft"]) {
    await execa(CLAUDE, ["plugin", ...command.split(" ")], options);
  }

  const { stdout } = await startClaude([], { cwd: scratchFolder(), env, input: "/functional-testing all" });
  expect(sentTo(model)).toContain("Scope: `all`");
  expect(transcriptOf(stdout).toolCalls).toMatchObject([
    { denied: false, result: expect.stringContaining("npm ci && npm install -g .") },
  ]);
});

it("finds ft in the project, in the built clone that holds the skill, and on PATH", async () => {
  const project = scratchFolder({ "src/a.js": "" });
  mkdirSync(join(project, "node_modules"));
  symlinkSync(PACKAGE_ROOT, join(project, "node_modules/ft-functional-testing"));
  const runs = await Promise.all([
    launch(freshClone(), { cwd: join(project, "src") }),
    launch(PACKAGE_ROOT),
    launch(freshClone(), { programs: { ft: join(PACKAGE_ROOT, "bin/ft.js") } }),
  ]);
  expect(runs.map(({ stdout }) => stdout)).toEqual([VERSION, VERSION, VERSION]);
});

it("does not take another program called ft for it", async () => {
  const run = await launch(freshClone(), { programs: { ft: process.execPath } });
  expect(run).toMatchObject({ exitCode: 5, stdout: "", stderr: expect.stringContaining("ft is not installed") });
});
