import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { placeAt, SUITE, scenarioFiles, scratchFolder, stateFile, suiteFiles } from "../../../support/repos.js";

function project(files) {
  const folder = scratchFolder();
  const place = placeAt(join(folder, "my project"), join(folder, "home"));
  place.write(files);
  return place;
}
const statuses = ({ json }) => json.scenarios.map(({ slug, status }) => `${slug} ${status}`);

describe("ft run", () => {
  it.each([
    ["mcp-server", 5],
    ["mcp-memory", 3],
    ["mcp-notion", 3],
  ])("takes the example %s through the whole loop", async (name, count) => {
    const checkout = placeAt(fileURLToPath(new URL("../../../..", import.meta.url)), scratchFolder());
    const run = await checkout.ft("run", "all", "--dir", `examples/${name}`);
    expect(run.stdout).toMatch(new RegExp(`holds?\\.\n\n${count} OK$`));
    expect(run.exitCode).toBe(0);
  });

  it("passes over no misnamed folder and no ignored fixture in silence", async () => {
    const ignored = `${SUITE}/scenarios/01-answer/fixture/app.log`;
    const place = project({
      ...suiteFiles(),
      ...scenarioFiles("02 spaced"),
      [`${SUITE}/scenarios/03-no-spec/expected.md`]: "- **A1.** Words.\n",
      [`${SUITE}/scenarios/01-answer/fixture/kept.txt`]: "",
      [ignored]: "",
      ".gitignore": "*.log\n",
    });
    place.git("init");
    const run = await place.ft("run", "--json");
    expect([run.exitCode, statuses(run)]).toEqual([4, ["01-answer OK", "02 spaced pending", "03-no-spec pending"]]);
    expect(run.stderr).toContain(`${ignored}: git ignores it`);
    expect((await place.ft("lint")).stdout).toContain(`${ignored}: git ignores it`);
  });

  it("grades every scenario from the working tree, and leaves it as it was", async () => {
    const place = project({
      ...suiteFiles({ "01-wrong": { steps: "- id: ask\n  run: echo 41" }, "02-built": {} }),
      ...scenarioFiles("03-unlisted"),
      [`${SUITE}/STATE.md`]: stateFile({ "01-wrong": "OK", "02-built": "FAIL" }, "executor").replace(
        "main",
        "elsewhere",
      ),
      [`${SUITE}/ft.yaml`]:
        "setup:\n  - test ! -e answer.txt && test ! -e .git && ! grep -rq 'zebra.forty' --include='*.md' . && echo 42 > answer.txt\n",
      ".gitignore": "answer.txt\n",
    });
    place.git("init");
    const before = place.git("status", "--porcelain", "--untracked-files=all", "--ignored");
    const run = await place.ft("run", "--json", "--out", "../out");
    expect([run.exitCode, statuses(run)]).toEqual([1, ["01-wrong FAIL", "02-built OK", "03-unlisted OK"]]);
    expect(place.read("../out/01-wrong.verdict.md")).toContain("found 41");
    expect(place.git("status", "--porcelain", "--untracked-files=all", "--ignored")).toBe(before);
    expect(readdirSync(place.env.TMPDIR)).toEqual([]);

    place.write({ "answer.txt": "7" });
    expect((await place.ft("run", "02", "--in-place")).stdout).toContain("found 7");
  });

  it("keeps its folder when rulings are needed, and prints the command that finishes", async () => {
    const place = project(suiteFiles({ "01-answer": { expected: "- **A1.** It is 42.\n" } }));
    const run = await place.ft("run");
    expect(run.exitCode).toBe(4);
    const words = /^Then run: ft (.*) FILE$/m.exec(run.stdout)[1].split(" ");
    const input = JSON.stringify([{ id: "A1", status: "OK", evidence: [{ path: "$.steps.ask.json", equals: 42 }] }]);
    expect((await place.ft(...words, "-", { input })).exitCode).toBe(0);
  });

  it("is not green with no scenario, a missing variable, no steps or a hung step", async () => {
    expect((await project({ [`${SUITE}/STATE.md`]: stateFile({}) }).ft("run")).exitCode).toBe(2);
    const needy = await project({ ...suiteFiles(), [`${SUITE}/ft.yaml`]: "env: [SHOP_URL]" }).ft("run");
    expect(needy).toMatchObject({ exitCode: 4, stdout: expect.stringMatching(/BLOCKED.*SHOP_URL/) });
    const hung = "- id: ask\n  run: echo 42\n- id: hang\n  run: sleep 600\n  timeout: 100ms";
    const run = await project(suiteFiles({ "01-prose": { steps: null }, "02-hung": { steps: hung } })).ft(
      "run",
      "--json",
    );
    expect(statuses(run)).toEqual(["01-prose done", "02-hung FAIL"]);
    expect(run.json.scenarios[1].assertions.map(({ id, status }) => `${id} ${status}`)).toEqual(["A1 OK", "RUN FAIL"]);
  });

  it("gives a matrix for repeated targets", async () => {
    const expected = "- **A1.** Good.\n\n```yaml checks\n- { id: A1, path: $.ft.target, equals: good }\n```\n";
    const place = project({
      ...suiteFiles({ "01-answer": { expected } }),
      [`${SUITE}/ft.yaml`]: "targets:\n  good: { command: 'true' }\n  bad: { command: 'true' }\n",
    });
    const run = await place.ft("run", "--target", "good", "--target", "bad", "--out", "../out");
    expect(run).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/^ +good +bad\n01-answer +OK +FAIL\n/) });
    expect(readdirSync(join(place.root, "../out")).sort()).toEqual(["bad", "ft-run.json", "good"]);
  });

  it("repeats against a threshold, but never a replay", async () => {
    const tally = join(scratchFolder(), "tally");
    const steps = `- id: ask\n  run: echo >> ${tally}; test $(wc -l < ${tally}) = 2 && echo 41 || echo 42`;
    const place = project({
      ...suiteFiles({ "01-answer": { steps } }),
      [`${SUITE}/ft.yaml`]: "thresholds:\n  01-answer: 2 of 3\n",
    });
    const run = await place.ft("run", "--repeat", "3", "--json");
    expect(run.json.scenarios).toMatchObject([{ status: "OK", repeat: { trials: 3, passes: 2, needed: 2 } }]);
    expect((await place.ft("run", "--repeat", "3", "--tier", "replay")).exitCode).toBe(2);
  });
});
