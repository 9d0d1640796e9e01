import { readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { expect, test } from "vitest";
import { CLAUDE } from "../../../support/claude-client.js";
import { contentsOf, newProject } from "../../../support/new-project.js";
import { SUITE, suiteFiles } from "../../../support/repos.js";
import { TOY_TARGET } from "../../../support/toy-target.js";

const { version: FT_VERSION } = JSON.parse(readFileSync("package.json", "utf8"));
const like = (pattern) => expect.stringMatching(pattern);

const projectWith = (config, files) =>
  newProject({ ...suiteFiles(), [`${SUITE}/ft.yaml`]: JSON.stringify(config), ...files });

/** The exit code, and the checks of targets by name. */
async function examine(project, flags = [], env = {}) {
  const { exitCode, json } = await project.ft("doctor", "--json", ...flags, { env: { FT_CLAUDE: "./none", ...env } });
  const checks = json.checks.filter(({ name }) => /^(target|version|tools) /.test(name));
  for (const { status, nextStep } of checks) expect(Boolean(nextStep)).toBe(status !== "ok");
  return { exitCode, ...Object.fromEntries(checks.map(({ name, ...check }) => [name, check])) };
}

test("each target of ft.yaml is compared with its agent, and the project is left as it was", async () => {
  const { headless: _, ...onScreen } = TOY_TARGET;
  const tools = {
    read: { tool: "open_file", input: { file_path: "{{ path }}" } },
    write: { tool: "write_file", input: { path: "{{ path }}", content: "{{ content }}" } },
  };
  const project = projectWith({
    targets: {
      own: { extends: "ft-agent" },
      drifted: { extends: "ft-agent", version: { tested: "0.0.1" }, tools },
      onScreen,
      rejects: { ...TOY_TARGET, args: ["--yolo"], version: { args: ["-V"] } },
    },
  });
  const before = contentsOf(project);
  expect(await examine(project)).toMatchObject({
    exitCode: 5,
    "version own": { status: "ok", version: FT_VERSION },
    "tools own": { status: "ok", message: like(/headless/), misfits: [] },
    "version drifted": { status: "warning", message: `${FT_VERSION}, but the target was tested with 0.0.1` },
    "tools drifted": {
      status: "problem",
      misfits: ["read: open_file is not offered", "write: write_file needs the argument file_path"],
    },
    "version onScreen": { status: "ok", version: "1.4.2", tested: "1.4.2" },
    "tools onScreen": { status: "ok", message: like(/screen/) },
    "version rejects": { status: "warning", message: like(/no version for `-V`/) },
    "tools rejects": { status: "problem", message: like(/^not seen.*Unknown option '--yolo'.*\nUsage: toy/s) },
  });
  expect(contentsOf(project)).toEqual(before);
});

test("the pinned Claude Code is the tested one, and fits its built-in target", async () => {
  const project = projectWith({ targets: { other: { command: "no-such-agent" } } });
  const { dependencies } = JSON.parse(readFileSync("tests/claude-client/package.json", "utf8"));
  const PATH = dirname(CLAUDE) + delimiter + process.env.PATH;
  expect(await examine(project, ["--target", "claude"], { PATH })).toMatchObject({
    exitCode: 0,
    "target claude": { status: "ok" },
    "version claude": { status: "ok", tested: dependencies["@anthropic-ai/claude-code"] },
    "tools claude": { status: "ok", misfits: [] },
  });
});

test("--agent is started as in a scenario, with none of the user's HOME or variables", async () => {
  const script = 'echo "home=$HOME secret=${PRIVATE_WORD:-unset} url=$ANTHROPIC_BASE_URL"; exit 1';
  const project = projectWith({ setup: ["true"], targets: { toy: TOY_TARGET } }, { "agent.sh": script });
  expect(await examine(project, ["--agent", "sh agent.sh"], { PRIVATE_WORD: "plain" })).toMatchObject({
    // The set-up, which is not run, may be what it lacks.
    exitCode: 0,
    "tools toy": { status: "warning", message: like(/home=\$\{home\} secret=unset url=http:\/\/127\.0\.0\.1:/) },
  });
});

test.each([
  [[], { PATH: "/nowhere" }, "codex is not on PATH"],
  [["--agent", "no-such-codex --yolo"], {}, "no-such-codex is not on PATH"],
  [["--agent", "build/codex"], {}, "build/codex does not exist"],
])("a missing program is named, and nothing is started: %j", async (flags, env, message) => {
  expect(await examine(projectWith({}), ["--target", "codex", ...flags], env)).toEqual({
    exitCode: 5,
    "target codex": { status: "problem", message, nextStep: like(/--agent/) },
  });
});

test.each([
  [["--target", "codx"], /no target "codx".*codex/s],
  [["--agent", "my-agent"], /ft\.yaml has no target.*--target/s],
])("%j is bad usage", async (flags, why) => {
  expect(await projectWith({}).ft("doctor", ...flags)).toMatchObject({ exitCode: 2, stderr: like(why) });
});
