import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { contentsOf, newProject, serverSource, tool } from "../../../support/new-project.js";
import { SUITE } from "../../../support/repos.js";

const FILESYSTEM = "../../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";

async function failures(project) {
  const { scenarios } = (await project.ft("run", "--json")).json;
  return scenarios.flatMap(({ assertions }) => assertions).flatMap(({ status, note }) => (status === "OK" ? [] : note));
}

test("a real server gives a scenario that passes and is proved, once", async () => {
  const project = newProject({ "data/a.txt": "a" });
  const command = `node '${fileURLToPath(new URL(FILESYSTEM, import.meta.url))}' data`;
  const { stdout } = await project.ft("init", "--mcp", command);
  expect(stdout).toContain("The server offers 14 tools");
  expect(stdout).toContain("outside the project");
  expect(await project.ft("lint", "--prove")).toMatchObject({ exitCode: 0 });
  expect(await failures(project)).toEqual([]);

  const before = contentsOf(project);
  expect((await project.ft("init", "--mcp", command)).stdout).toContain("already");
  expect(contentsOf(project)).toEqual(before);
  await project.ft("new", "read a file");
  expect(project.read(`${SUITE}/scenarios/03-read-a-file/spec.md`)).toMatch(/steps\n- id: first\n.*\n +tool: TODO/);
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
  expect(project.read(`${SUITE}/ft.yaml`)).toMatch(/command: \[node, "\$\{project\}\/dist\/server.js"\]\n$/);
  expect(await failures(project)).toEqual([]);

  project.edit("src/server.js", '"404"', '"405"');
  project.edit("src/server.js", '["item"]', '["item","shelf"]');
  expect((await failures(project)).join().split("\n").slice(1, -1)).toEqual([
    expect.stringMatching(/^BREAKING: \$\.tools\['404'\] is gone/),
    'BREAKING: $.tools.stock.inputSchema.required[1] is new: "shelf";',
    expect.stringMatching(/^\$\.tools\['405'\] is new/),
  ]);
});

test("--http starts the server on a port of its own, with headers, and a defect is told at once", async () => {
  const guarded = serverSource([tool("stock")]).replace(
    "const body = reply(",
    'if (request.headers["x-key"] !== "k8Jq2LmZx7Pw4Rt") return response.writeHead(401).end();\n$&',
  );
  const project = newProject({ "server.js": guarded, ".env": "PANTRY=k8Jq2LmZx7Pw4Rt\n", ".gitignore": ".env\n" });
  const { stdout } = await project.ft("init", "--mcp", "node server.js", "--http", "--header", "X-Key: $PANTRY");
  expect(stdout).toMatch(/1 tool[\s\S]*This does not hold: A request from a foreign origin is refused/);
  const { json } = await project.ft("run", "--json", "--out", "out");
  expect(json.scenarios.map(({ status }) => status)).toEqual(["OK", "FAIL"]);
  expect(project.read("out/01-server-offer.raw.json")).toContain('"x-key": "${env.PANTRY}"');
});

test("what varies between runs is left out, and a server that needs its folder stays there", async () => {
  const source = serverSource([tool("stock")], 'require("node:fs").readFileSync("shelves.txt");');
  const project = newProject({
    "server.js": source.replace("capabilities:", "instructions: String(process.pid), $&"),
    "shelves.txt": "",
  });
  const { stdout } = await project.ft("init", "--mcp", "node server.js");
  expect(stdout).toMatch(/leaves out \$\.instructions,[\s\S]*It starts in \$\{project\}/);
  expect(await failures(project)).toEqual([]);
});

test("the revision with no handshake is found", async () => {
  const project = newProject();
  await project.ft(
    "init",
    "--mcp",
    `node '${fileURLToPath(new URL("../../../support/stateless-mcp-server.js", import.meta.url))}'`,
  );
  expect(project.read(`${SUITE}/ft.yaml`)).toContain("protocol: 2026-07-28");
  expect(await failures(project)).toEqual([]);
});

test("a server that does not start leaves nothing behind, and its words are shown", async () => {
  const project = newProject({ "server.js": 'console.error("no pantry here"); process.exit(3);' });
  const before = contentsOf(project);
  const { exitCode, stderr } = await project.ft("init", "--mcp", "node server.js");
  expect(exitCode).toBe(5);
  expect(stderr).toContain("| no pantry here");
  expect(contentsOf(project)).toEqual(before);
});
