import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { planServer } from "../../../../src/commands/setup/mcp/plan-server.ts";
import { parseConfig } from "../../../../src/core/formats/config.ts";
import { suiteAt } from "../../../../src/suite/locate.ts";
import { testContext } from "../../../support/context.js";
import { newProject } from "../../../support/new-project.js";
import { SUITE } from "../../../support/repos.js";

async function plan(files, server, { config = "", project = newProject(files), ...request } = {}) {
  const { root } = project;
  const asked = { server: server.replace("ROOT", root), cwd: root, setup: [], env: [], ...request };
  const settings = parseConfig(Buffer.from(config), "ft.yaml");
  const { server: start, ...rest } = await planServer(suiteAt(testContext(), root, SUITE), settings, asked, {
    SHOP_TOKEN: "x",
  });
  return { ...rest, start };
}

const manifest = JSON.stringify({ dependencies: { zod: "4" }, scripts: { build: "tsc" } });
const node = { "package.json": manifest, "package-lock.json": "{}", "node_modules/.bin/shop-mcp": "" };
const workspace = { "package.json": '{"workspaces": ["p/*"]}', "yarn.lock": "", "p/s/package.json": manifest };
const pyproject = '[project]\nname = "shop"\n[project.scripts]\nshop-mcp = "shop:main"\n';
const venv = "python3 -m venv .venv";

test.each([
  ["node dist/index.js", node, ["npm ci", "npm run build"]],
  ["node .", node, ["npm ci", "npm run build"]],
  ["npm start", node, ["npm ci", "npm run build"]],
  ["npx shop-mcp", node, ["npm ci"]],
  ["node_modules/.bin/shop-mcp .", node, ["npm ci"]],
  ["node dist/a.js", { ...node, ".gitignore": "package-lock.json" }, ["npm install", "npm run build"]],
  [
    "node a.js",
    { "package.json": `\uFEFF${manifest}`, "pnpm-lock.yaml": "" },
    ["pnpm install --frozen-lockfile", "pnpm run build"],
  ],
  ["node p/s/dist/a.js", workspace, ["yarn install", "cd p/s && yarn run build"]],
  ["node a.js", { "package.json": "{}" }, []],
  ["node --env-file .env a.js", {}, ["touch .env"]],
  ["npm start", { "package.json": '{"scripts": {"start": "node --env-file=.env a.js"}}' }, ["touch .env"]],
  ["./server --stdio", node, []],
  ["uv run server.py", { "pyproject.toml": pyproject }, ["uv sync"]],
  ["uv --directory py run shop-mcp", { "py/pyproject.toml": pyproject }, ["cd py && uv sync"]],
  ["python3 server.py", { "server.py": "", "pyproject.toml": "[tool.ruff]" }, []],
])("%s stays as typed, with the set-up that its project needs", async (command, files, setup) => {
  const planned = await plan(files, command);
  expect(planned.setup).toEqual(setup);
  expect(planned.start).toMatchObject({ command: command.split(" "), cwd: "${project}" });
});

test.each([
  [
    "shop",
    { "package.json": '{"bin": {"shop": "./dist/a.js"}, "scripts": {"build": "tsc"}}' },
    ["node", "${project}/dist/a.js"],
    ["npm run build"],
  ],
  ["shop-mcp -v", node, ["${project}/node_modules/.bin/shop-mcp", "-v"], ["npm ci"]],
  ["node 'ROOT/a.js'", {}, ["node", "${project}/a.js"], []],
  ["node a.js --token $SHOP_TOKEN", {}, 'node a.js --token "${SHOP_TOKEN}"', []],
  ["node a.js 2>/dev/null", {}, "node a.js 2>/dev/null", []],
  [
    "python -m shop",
    { "pyproject.toml": pyproject },
    ["${project}/.venv/bin/python", "-m", "shop"],
    [venv, ".venv/bin/pip install -e ."],
  ],
  ["shop-mcp", { "pyproject.toml": pyproject, "uv.lock": "" }, ["${project}/.venv/bin/shop-mcp"], ["uv sync"]],
  [
    "env/bin/python a.py",
    { "env/pyvenv.cfg": "", "requirements.txt": "" },
    ["${project}/.venv/bin/python", "a.py"],
    [venv, ".venv/bin/pip install -r requirements.txt"],
  ],
])("%s is rewritten to work in a copy", async (typed, files, command, setup) => {
  expect(await plan(files, typed)).toMatchObject({ start: { command }, setup });
});

test("a leading cd and assignments become cwd and env, and a variable is passed by name", async () => {
  const { start } = await plan({}, "cd api && LOG=debug node a.js");
  expect(start).toEqual({ command: ["node", "a.js"], env: { LOG: "debug" }, cwd: "${project}/api" });
  expect((await plan({}, "node a.js $SHOP_TOKEN")).env).toEqual(["SHOP_TOKEN"]);
});

test("a published server is installed once, by the set-up", async () => {
  const project = newProject({ ...node, "bin/npm": `#!/bin/sh\necho '{"shop-server": "a.js"}'\n` });
  chmodSync(join(project.root, "bin/npm"), 0o755);
  vi.stubEnv("PATH", `${project.root}/bin:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await plan({}, "npx -y @shop/server@2 data", { project })).toMatchObject({
    setup: ["npm install --prefix .ft-servers @shop/server@2"],
    start: { command: ["${project}/.ft-servers/node_modules/.bin/shop-server", "data"] },
  });
});

test("the user's own set-up wins over a guess", async () => {
  expect((await plan(node, "node a.js", { config: "setup: [make]" })).setup).toEqual([]);
  expect((await plan(node, "node a.js", { setup: ["make"] })).setup).toEqual(["make"]);
});

test.each(["SHOP_API_KEY=k8Jq2LmZx7Pw4Rt node a.js", "node a.js --api-key k8Jq2LmZx7Pw4Rt"])(
  "%s is refused without repeating the secret",
  async (command) => {
    const { message } = await plan({}, command).catch((error) => error);
    expect(message).toContain("holds a secret");
    expect(message).not.toContain("k8Jq");
  },
);

test.each([
  [
    "node dist/a.js ./data --db=notes.db serve",
    ["node", "${project}/dist/a.js", "${project}/data", "--db=${project}/notes.db", "serve"],
  ],
  ["./server https://a.test/b.js", ["${project}/server", "https://a.test/b.js"]],
  ["npm start", undefined],
  ["node a.js | tee log", undefined],
])("%s has a form that works from any folder, unless it needs its own", async (typed, command) => {
  expect((await plan({ "notes.db": "", server: "" }, typed)).inWorkspace?.command).toEqual(command);
});

test("a header reads its variable by name, and one that holds a secret is refused", async () => {
  const headed = (...headers) => plan({}, "http://127.0.0.1:1/mcp", { headers });
  expect(await headed("Authorization: Bearer $SHOP_TOKEN", "X-Team: blue")).toMatchObject({
    start: { headers: { Authorization: "Bearer ${env.SHOP_TOKEN}", "X-Team": "blue" } },
    env: ["SHOP_TOKEN"],
  });
  for (const name of ["Authorization: Bearer", "X-Shop-Key:"]) {
    const { message } = await headed(`${name} k8Jq2LmZx7Pw4Rt`).catch((error) => error);
    expect(message).toMatch(/^the header \S+ holds a secret, which would be committed with ft.yaml$/);
  }
});
