import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { fenced } from "../../../src/core/formats/markdown.ts";
import { newProject } from "../../support/new-project.js";
import { SUITE, suiteFiles } from "../../support/repos.js";

const MEMORY = fileURLToPath(
  new URL("../../../node_modules/@modelcontextprotocol/server-memory/dist/index.js", import.meta.url),
);
const source = readFileSync(MEMORY, "utf8").replace(
  /from ['"](@modelcontextprotocol[^'"]+|zod)['"]/g,
  (_, name) => `from "${import.meta.resolve(name)}"`,
);
const IN_THE_TOOL = "async createEntities(entities) {";
const inTheTool = (code) => [IN_THE_TOOL, `${IN_THE_TOOL} ${code};`];

/** Each is an edit to the published memory server, and what the start of the result must then say. */
const BREAKS = {
  "01-not-built": [undefined, /Cannot find module.*\n[\s\S]*under `setup:`/],
  "02-syntax": [["class KnowledgeGraphManager", "clas KnowledgeGraphManager"], /SyntaxError: Unexpected/],
  "03-no-setting": [
    [/^#!.*/, 'throw new Error("SHELF_URL is not set");'],
    /Error: SHELF_URL is not set\n.* at .*03-no-setting.mjs:1/,
  ],
  "04-throws": [
    inTheTool("entities.nope()"),
    /marked as an error: entities.nope is not a function\n.*ft sent tools\/call .*"name":"ftk/,
  ],
  "05-exits": [
    inTheTool('console.error("fatal: the shelf fell"); process.exit(3)'),
    /exited with code 3 before it answered tools\/call\n.*fatal: the shelf fell/,
  ],
  "06-hangs": [
    inTheTool("await new Promise(() => setInterval(() => {}, 999))"),
    /Step create: timed out .* before it answered tools\/call/,
  ],
  "07-logs": [inTheTool('console.log("saving…")'), /stdout-noise: .*saving…/],
  "08-renamed": [['"create_entities"', '"create_entity"'], /offers no tool "create_entities"/],
  "09-dies-later": [
    inTheTool('process.stdin.on("end", () => { throw new RangeError("flush failed"); })'),
    /after its last answer\n.*RangeError: flush failed/,
  ],
  "10-wrong-value": [
    inTheTool("entities[0].observations.pop()"),
    /expected\.md:2: .*\n.*json\.entities\[0\]\.observations\[1\] is missing: "ftk/,
  ],
};

const stepsFor = (
  slug,
) => `- mcp: { command: [node, "\${project}/${slug}.mjs"], env: { MEMORY_FILE_PATH: "\${workspace}/graph" } }
- id: create
  mcp: { tool: create_entities, arguments: { entities: [{ name: "\${tokens.a}", entityType: person, observations: [one, "\${tokens.b}"] }] } }
  timeout: ${slug.includes("hangs") ? "2s" : "2m"}
- { id: graph, mcp: { tool: read_graph } }`;

const CHECKS = `- { path: $.steps.graph.json, equals: { entities: [{ name: "\${tokens.a}", entityType: person, observations: [one, "\${tokens.b}"] }], relations: [] } }
- { path: "$.steps.graph.json.entities[*]", count: 1 }`;

test("of a real server that is broken in ten ways, the first five lines say what broke, in every form", async () => {
  const scenarios = Object.entries(BREAKS).flatMap(([slug, [edit]]) => [
    [`${SUITE}/scenarios/${slug}/spec.md`, fenced("yaml steps", stepsFor(slug))],
    [`${SUITE}/scenarios/${slug}/expected.md`, fenced("yaml checks", CHECKS)],
    ...(edit ? [[`${slug}.mjs`, source.replace(...edit)]] : []),
  ]);
  const project = newProject({
    ...suiteFiles({}),
    [`${SUITE}/ft.yaml`]: "strict: true",
    ...Object.fromEntries(scenarios),
  });
  const { stdout } = await project.ft(
    "run",
    "--out",
    "out",
    "--report",
    "junit",
    "--report",
    "markdown",
    "--report",
    "html",
  );
  const results = stdout.split(/^(?=FAIL )/m);
  for (const [at, [slug, [, words]]] of Object.entries(BREAKS).entries())
    expect(results[at].split("\n").slice(0, 5).join("\n"), slug).toMatch(words);
  expect(results[4].match(/^.*Not reached.*/gm)).toEqual([expect.stringMatching(/^ {2}CK\d+, CK\d+ FAIL/)]);

  const cause = "Step create: the server exited with code 3";
  expect(project.read("out/05-exits.verdict.md")).toMatch(
    new RegExp(`^# Verdict.*\n\n\`\`\`text\n ${cause}.*\n.*the shelf fell`),
  );
  expect(project.read("out/junit.xml")).toContain(`message="${cause}`);
  expect(project.read("out/junit.xml")).not.toMatch(/name="(backend|tier)"/);
  expect(project.read("out/report.md")).toMatch(new RegExp(`text\n${cause}.*\n+.*the shelf fell`));
  expect(project.read("out/report.html")).toContain(`"headline">${cause}`);
});
