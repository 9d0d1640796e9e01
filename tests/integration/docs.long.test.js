import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { Command } from "commander";
import { parse as splitShell } from "shell-quote";
import { globSync } from "tinyglobby";
import { describe, expect, it } from "vitest";
import { COMMANDS } from "../../src/cli/command-table.ts";
import { parseConfig } from "../../src/core/formats/config.ts";
import { fenced, splitFences } from "../../src/core/formats/markdown.ts";
import { parseScript } from "../../src/core/formats/script.ts";
import { parseCriteria } from "../../src/core/grading/criteria.ts";
import { grade } from "../../src/core/grading/grade.ts";
import { reviewRuling } from "../../src/core/grading/rulings.ts";
import { parseSteps } from "../../src/runner/steps/parse-steps.ts";
import { newProject } from "../support/new-project.js";
import { createRepos, handMadeArtifacts, SUITE, suiteFiles } from "../support/repos.js";

const pages = new Map(
  globSync(["*.md", "docs/*.md", ".claude/skills/*/SKILL.md"]).map((page) => [page, readFileSync(page, "utf8")]),
);
const fencesOf = (page) => splitFences(pages.get(page)).fences;
const example = (page, info) => fencesOf(page).find((fence) => fence.info === info).text;
const wordsOf = (line) => splitShell(line).filter((word) => typeof word === "string");

const flagsByCommand = new Map();
for (const name of Object.values(COMMANDS).flatMap(Object.keys)) {
  const command = new Command(name);
  (await import(`../../src/cli/commands/${name}.ts`)).define(command);
  flagsByCommand.set(
    name,
    command.options.map(({ long }) => long),
  );
}

describe.each([...pages])("%s", (page, text) => {
  it("has only valid examples", () => {
    const readers = {
      "yaml steps": (yaml) => parseSteps({ text: yaml, file: page }),
      "yaml checks": (yaml) => parseCriteria(Buffer.from(fenced("yaml checks", yaml)), page),
      "yaml ft.yaml": (yaml) => parseConfig(Buffer.from(yaml), page),
      "yaml script.yaml": (yaml) => parseScript(Buffer.from(yaml), page),
      json: JSON.parse,
    };
    for (const { info, text } of fencesOf(page)) expect(() => readers[info]?.(text)).not.toThrow();
  });

  it("names only commands and flags that exist", () => {
    const lines = [...text.matchAll(/(?:^|`)ft ([a-z]+\b[^`\n#|&]*)/gm)].filter(
      ({ index }) =>
        text[index] === "`" || fencesOf(page).some((fence) => fence.text.includes(text.slice(index, index + 20))),
    );
    for (const [, line] of lines) {
      const [name, ...words] = wordsOf(line.replace(/[<>]/g, ""));
      const flags = words.filter((word) => /^--\w/.test(word)).map((flag) => flag.replace(/=.*/, ""));
      expect([...flagsByCommand.keys()]).toContain(name);
      expect([...flagsByCommand.get(name), "--dir", "--json", "--help"], line).toEqual(expect.arrayContaining(flags));
    }
  });

  it("links only to what exists", () => {
    for (const [, path, anchor] of text.matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)) {
      const target = path ? posix.join(posix.dirname(page), path) : page;
      expect(existsSync(target), target).toBe(true);
      const anchors = pages
        .get(target)
        ?.match(/^#+ .*/gm)
        .map((heading) =>
          heading
            .toLowerCase()
            .replace(/^#+ |[^\w -]/g, "")
            .replaceAll(" ", "-"),
        );
      if (anchor) expect(anchors, target).toContain(anchor);
    }
  });
});

it("lists every command with exactly its flags", () => {
  const rows = [...pages.get("docs/commands.md").matchAll(/^\| \[`ft (\w+).*\|([^|]*)\|$/gm)];
  const listed = rows.map(([, name, flags]) => [name, (flags.match(/--[\w-]+/g) ?? []).sort()]);
  expect(new Map(listed)).toEqual(new Map([...flagsByCommand].map(([name, flags]) => [name, flags.toSorted()])));
});

it("grades the examples of docs/checks.md to OK", () => {
  const page = "docs/checks.md";
  const criteria = parseCriteria(
    Buffer.from(`${example(page, "markdown")}\n\n${fenced("yaml checks", example(page, "yaml checks"))}`),
    page,
  );
  const exhibits = {
    criteria,
    raws: new Map([["", JSON.parse(example(page, "json raw.json"))]]),
    setting: { tier: "scripted" },
  };
  const rulings = JSON.parse(example(page, "json rulings")).map((ruling) => reviewRuling(ruling, exhibits));
  const assertions = grade({ ...exhibits, ids: [...criteria.byId.keys()], claims: new Map(), rulings });
  expect(assertions.map(({ status }) => status)).toEqual(Array(5).fill("OK"));
});

const scenarioOf = (page) => ({
  steps: example(page, "yaml steps"),
  expected: fenced("yaml checks", example(page, "yaml checks")),
});

it("gives the failure that the README shows", async () => {
  const { steps, expected } = scenarioOf("README.md");
  const project = newProject({
    ...suiteFiles({}),
    [`${SUITE}/ft.yaml`]: readFileSync("examples/mcp-notion/ft.yaml"),
    [`${SUITE}/scenarios/01-refusal/spec.md`]: fenced("yaml steps", steps),
    [`${SUITE}/scenarios/01-refusal/expected.md`]: expected,
  });
  expect((await project.ft("run")).stdout).toBe(example("README.md", "text failure"));
});

/** Runs each `ft` line of a fence, which must succeed, and gives the last one's output. */
async function follow(page, info, placeOf) {
  let last;
  for (const line of example(page, info).split("\n")) {
    last = await placeOf(line).ft(...wordsOf(line).slice(1));
    expect(last.exitCode, `${line}\n${last.all}`).toBe(0);
  }
  return last.stdout;
}

it("runs the README's commands on a real MCP server", async () => {
  const server = `import { McpServer } from "${import.meta.resolve("@modelcontextprotocol/server")}";
import { StdioServerTransport } from "${import.meta.resolve("@modelcontextprotocol/server/stdio")}";
const server = new McpServer({ name: "notes", version: "1.0.0" });
for (const name of ["search", "get"]) server.registerTool(name, { description: name }, () => ({ content: [] }));
await server.connect(new StdioServerTransport());`;
  const { leader, executor } = createRepos({
    "server.js": server,
    "package.json": '{"type": "module"}',
  });
  const placeOf = (line) => (line.includes("# executor") ? executor : leader);
  expect(await follow("README.md", "sh start", placeOf)).toMatch(/\b2 OK$/);
  leader.push();
  executor.pull();
  expect(await follow("README.md", "sh loop", placeOf)).toMatch(/\b2 OK$/);
});

it("follows docs/coding-agent.md, and runs its scenario on the new target of docs/targets.md", async () => {
  const page = "docs/coding-agent.md";
  const project = newProject();
  await follow(page, "sh agent", () => project);
  const folder = `${SUITE}/scenarios/201-notes`;
  project.write({
    [`${folder}/spec.md`]: fenced("yaml steps", example(page, "yaml steps")),
    [`${folder}/expected.md`]: scenarioOf(page).expected,
    [`${folder}/script.yaml`]: example(page, "yaml script.yaml"),
    [`${SUITE}/ft.yaml`]: fencesOf("docs/targets.md")
      .find(({ text }) => text.includes("${project}/cli.js"))
      .text.replace("${project}/cli.js", "${ft}/bin/ft-agent.js"),
  });
  expect(await follow(page, "sh look", () => project)).toContain("The word is ftk");
});

it("follows docs/two-llms.md, with the executor's files written by the test", async () => {
  const page = "docs/two-llms.md";
  const files = ["spec.md", "expected.md"].map((name) => [
    `${SUITE}/scenarios/01-version/${name}`,
    example(page, `markdown ${name}`),
  ]);
  const { leader, executor } = createRepos({ ...suiteFiles({}), ...Object.fromEntries(files) });
  expect(await follow(page, "sh leader", () => leader)).toContain("01-version.raw.json");
  executor.pull();
  executor.write(handMadeArtifacts("01-version", { raw: { version: "1.4.0" } }));
  await follow(page, "sh executor", () => executor);
  leader.write({ "rulings.json": example(page, "json rulings.json") });
  expect(await follow(page, "sh judge", () => leader)).toMatch(/^OK +01-version/);
});

it("runs the example of docs/http.md, which fails once the client stops retrying or calls another path", async () => {
  const client = (tries, path) => `const { API_URL, API_KEY } = process.env;
const init = { method: "POST", headers: { authorization: "Bearer " + API_KEY }, body: JSON.stringify({ title: process.argv[3] }) };
let response;
for (let left = ${tries}; left && !response?.ok; left--) response = await fetch(API_URL + "/issues", init);
await fetch(API_URL + "${path}");
console.log(await response.text());`;
  const { leader } = createRepos(suiteFiles({ "01-create": scenarioOf("docs/http.md") }));
  const failuresWith = async (...choices) => {
    leader.write({ "cli.mjs": client(...choices) });
    const { json } = await leader.ft("run", "--json");
    return json.scenarios[0].assertions.filter(({ status }) => status !== "OK").map(({ id }) => id);
  };
  expect(await failuresWith(2, "/issues/7")).toEqual([]);
  expect(await failuresWith(1, "/issues/7")).toEqual(["A1"]);
  expect(await failuresWith(2, "/users/7")).toEqual(["RUN"]);
});

it("follows docs/mcp.md from a server to its failing test, and to the mend", async () => {
  const page = "docs/mcp.md";
  const source = example(page, "js server.mjs").replace(/@modelcontextprotocol[^"]+/g, (name) =>
    import.meta.resolve(name),
  );
  const project = newProject({ "server.mjs": source });
  await follow(page, "sh first", () => project);

  project.write({ "server.mjs": source.replace(', "high"', "") });
  expect((await project.ft("run", "01")).stdout).toContain(example(page, "text contract"));

  project.write({ "server.mjs": source, [`${SUITE}/ft.yaml`]: example(page, "yaml ft.yaml") });
  await project.ft("new", "create an issue");
  for (const [file, info] of [
    ["spec.md", "yaml steps"],
    ["expected.md", "yaml checks"],
  ]) {
    const path = `${SUITE}/scenarios/03-create-an-issue/${file}`;
    project.write({ [path]: project.read(path).replace(/```yaml.*?```/s, () => fenced(info, example(page, info))) });
  }
  expect((await project.ft("run", "03")).stdout).toContain(example(page, "text failure"));
  project.write({ "server.mjs": source.replaceAll("{ title }", "{ title, priority }") });
  expect((await project.ft("run")).stdout).toMatch(/\n3 OK$/);
});
