import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { newProject } from "../../../support/new-project.js";
import { createRepos, SUITE, suiteFiles } from "../../../support/repos.js";

async function examine(place, env = {}) {
  const { exitCode, json } = await place.ft("doctor", "--json", { env: { FT_CLAUDE: "./no-claude", ...env } });
  for (const { status, nextStep } of json.checks) expect(Boolean(nextStep)).toBe(status !== "ok");
  return {
    exitCode,
    ...Object.fromEntries(json.checks.map(({ name, status, message }) => [name, `${status}: ${message}`])),
  };
}

const like = (pattern) => expect.stringMatching(pattern);

test("a shared suite is healthy until its remote goes", async () => {
  const { leader, remote } = createRepos(suiteFiles());
  expect(await examine(leader)).toMatchObject({
    exitCode: 0,
    git: like(/^ok/),
    remote: like(/^ok/),
    pty: like(/^ok/),
    "Claude Code": like(/^warning.*not found/),
  });
  rmSync(remote.root, { recursive: true });
  expect(await examine(leader)).toMatchObject({ exitCode: 5, remote: like(/^problem: could not fetch/) });
});

test("each way in which a target cannot start is named", async () => {
  const targets = {
    fine: '[node, "${project}/agent.js"]',
    absent: "no-such-agent --yolo",
    relative: "node agent.js",
    mistyped: '[node, "${project}/agnet.js"]',
    unbuilt: '[node, "${project}/dist/agent.js"]',
  };
  const entries = Object.entries(targets).map(([name, command]) => `  ${name}:\n    command: ${command}\n`);
  const config = `env: [SHOP_KEY]\ntargets:\n${entries.join("")}`;
  const files = { ".gitignore": "dist", "agent.js": "", "dist/agent.js": "", [`${SUITE}/ft.yaml`]: config };
  expect(await examine(newProject({ ...suiteFiles(), ...files }))).toMatchObject({
    exitCode: 5,
    remote: like(/^warning.*no remote/),
    variables: "warning: not set: SHOP_KEY",
    "target fine": like(/^ok/),
    "target absent": "problem: no-such-agent is not on PATH",
    "target relative": like(/^problem.*relative/),
    "target mistyped": like(/^problem.*does not exist/),
    "target unbuilt": like(/^problem: git ignores/),
  });
});

test("with no git and no suite, it still answers", async () => {
  expect(await examine(newProject(), { PATH: "/nowhere" })).toMatchObject({
    exitCode: 5,
    git: like(/^problem.*not installed/),
    suite: like(/^problem.*not found/),
  });
});
