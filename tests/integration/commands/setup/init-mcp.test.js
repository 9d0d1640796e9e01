import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { contentsOf, newProject, serverSource, tool } from "../../../support/new-project.js";
import { SUITE } from "../../../support/repos.js";

const SPEC = `${SUITE}/scenarios/01-server-offer/spec.md`;
const FILESYSTEM = "../../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";

async function failingIds(project) {
  const [{ assertions }] = (await project.ft("run", "--json")).json.scenarios;
  return assertions.filter(({ status }) => status !== "OK").map(({ id }) => id);
}

test("a real server gives a scenario that passes and is proved, once", async () => {
  const project = newProject({ "data/a.txt": "a" });
  const command = `node '${fileURLToPath(new URL(FILESYSTEM, import.meta.url))}' data`;
  const { stdout } = await project.ft("init", "--mcp", command);
  expect(stdout).toContain("The server offers 14 tools");
  expect(stdout).toContain("outside the project");
  expect(await project.ft("lint", "--prove")).toMatchObject({ exitCode: 0 });
  expect(await failingIds(project)).toEqual([]);

  const before = contentsOf(project);
  expect((await project.ft("init", "--mcp", command)).stdout).toContain("already");
  expect(contentsOf(project)).toEqual(before);
  await project.ft("new", "read a file");
  expect(project.read(`${SUITE}/scenarios/02-read-a-file/spec.md`)).toMatch(/server-filesystem[\s\S]*tool: TODO/);
});

test("a built server that needs a variable of .env runs from the copy, and a change to it fails", async () => {
  const needsKey = 'if (!process.env.PANTRY_KEY) { console.error("set PANTRY_KEY"); process.exit(1); }';
  const odd = 'a "b"\n```: #c';
  const project = newProject({
    ".gitignore": "dist\n.env\n",
    ".env": "PANTRY_KEY=k8Jq2LmZx7Pw4Rt\nOTHER_THING=1\n",
    "package.json": JSON.stringify({ scripts: { build: "mkdir dist && cp src/server.js dist" } }),
    "src/server.js": serverSource([tool("stock", "item"), tool(odd, "true"), tool("404")], needsKey),
    "dist/server.js": serverSource([tool("stale")]),
  });
  await project.ft("init");
  const { stdout } = await project.ft("init", "--mcp", `'${process.execPath}' '${project.root}/dist/server.js'`);
  expect(stdout).toContain("The server offers 3 tools");
  expect(project.read(`${SUITE}/ft.yaml`)).toContain("setup:\n  - npm run build\nenv:\n  - PANTRY_KEY\n");
  expect(project.read(SPEC)).toContain('command: [node, "${project}/dist/server.js"]');
  expect(await failingIds(project)).toEqual([]);

  project.edit("src/server.js", '"404"', '"405"');
  project.edit("src/server.js", '["item"]', '["item","shelf"]');
  expect(await failingIds(project)).toEqual(["A2", "A3"]);
});

test("--http starts the server on a port of its own", async () => {
  const project = newProject({ "server.js": serverSource([tool("stock")]) });
  expect((await project.ft("init", "--mcp", "node server.js", "--http")).stdout).toContain("1 tool");
  expect(await failingIds(project)).toEqual([]);
});

test("a server that does not start leaves nothing behind, and its words are shown", async () => {
  const project = newProject({ "server.js": 'console.error("no pantry here"); process.exit(3);' });
  const before = contentsOf(project);
  const { exitCode, stderr } = await project.ft("init", "--mcp", "node server.js");
  expect(exitCode).toBe(5);
  expect(stderr).toContain("| no pantry here");
  expect(contentsOf(project)).toEqual(before);
});
