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
