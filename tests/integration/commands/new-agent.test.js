import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { newProject } from "../../support/new-project.js";
import { SUITE, scratchFolder, suiteFiles } from "../../support/repos.js";
import { TOY_TARGET, writeReply } from "../../support/toy-target.js";

const steps = `- needs: write
- agent: {}
- type: { text: Store it, answers: [approve] }
- id: disk
  files: a.txt`;
const expected = "```yaml checks\n- id: A1\n  path: $.steps.disk.content['a.txt']\n  equals: some words\n```\n";

test("an agent that only ft.yaml describes runs under both drivers, and each verdict names its version", async () => {
  const project = newProject({
    ...suiteFiles({ "01-store": { steps, expected } }),
    [`${SUITE}/ft.yaml`]: JSON.stringify({ strict: true, targets: { toy: TOY_TARGET } }),
    [`${SUITE}/scenarios/01-store/script.yaml`]: JSON.stringify({
      replies: { main: [writeReply("a.txt"), { text: "Done" }] },
    }),
  });
  const [drivers, out] = [["screen", "headless"], scratchFolder()];
  const { json } = await project.ft("run", ...drivers.flatMap((one) => ["--driver", one]), "--out", out, "--json");
  expect(json.scenarios).toMatchObject(drivers.map((driver) => ({ status: "OK", driver, agentVersion: "1.4.2" })));
  const verdicts = globSync("**/*.verdict.md", { cwd: out, absolute: true }).map((file) => readFileSync(file, "utf8"));
  expect(verdicts).toEqual(Array(2).fill(expect.stringContaining("The target is toy, version 1.4.2, with the")));
});

const toyProject = (scenario, main) =>
  newProject({
    ...suiteFiles({ "01-store": scenario }),
    [`${SUITE}/ft.yaml`]: JSON.stringify({ targets: { toy: TOY_TARGET } }),
    [`${SUITE}/scenarios/01-store/script.yaml`]: JSON.stringify({ replies: { main } }),
  });

test("the model's words neither prove that the agent said something, nor hide that it was shown", async () => {
  const output = "$.steps.send.output";
  const checks = [
    ["FAIL", { path: output, not: { contains: "Stored" } }],
    ["FAIL", { path: output, not: { contains: "hunter2" } }],
    ["FAIL", { path: output, contains: "hunter2" }],
    ["FAIL", { path: "$.steps.send.questions[0].text", contains: "Beware" }],
    ["FAIL", { path: "$.steps.send.questions[0].text", not: { contains: "Beware" } }],
    ["OK", { path: output, not: { contains: "Refused" } }],
    ["OK", { path: output, contains: "[model text]" }],
  ];
  const written = checks.map(([, check], at) => ({ id: `A${at + 1}`, ...check }));
  const project = toyProject(
    {
      steps: "- agent: {}\n- id: send\n  type: { text: Go on, answers: [approve] }",
      ids: written.map(({ id }) => id),
      expected: `\`\`\`yaml checks\n${JSON.stringify(written)}\n\`\`\`\n`,
    },
    [{ ...writeReply("a.txt"), text: "Beware of hunter2" }, { text: "Stored" }],
  );
  const { json } = await project.ft("run", "--json");
  expect(json.scenarios[0].assertions.map(({ status }) => status)).toEqual(checks.map(([status]) => status));
});

test("the result's own line names what stopped the steps", async () => {
  const project = toyProject({ steps: steps.replace("agent: {}", "agent: { args: [--yolo] }"), expected }, []);
  const { stdout } = await project.ft("run");
  expect(stdout).toMatch(/^FAIL +01-store +Step agent: .*Unknown option '--yolo'/m);
});
