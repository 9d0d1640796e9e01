import { renameSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { fenced } from "../../../src/core/formats/markdown.ts";
import { parseCriteria } from "../../../src/core/grading/criteria.ts";
import { createRepos, SUITE, suiteFiles } from "../../support/repos.js";

const checks = (...lines) => fenced("yaml checks", lines.join("\n"));
const [PEARS, CODE] = [
  "- { path: $.steps.run.json.pears, equals: 31337 }",
  "- { path: $.steps.run.exitCode, equals: 0 }",
];
const idsOf = (text) => [...parseCriteria(Buffer.from(text), "expected.md").byId.keys()];

const shop = (expected) =>
  createRepos({
    ...suiteFiles({}),
    [`${SUITE}/scenarios/01-stock/spec.md`]: fenced("yaml steps", `- run: [echo, '{"pears": 3}']`),
    [`${SUITE}/scenarios/01-stock/expected.md`]: expected,
  });

test("an assigned ID outlasts edits to its test and to the checks around it, and never joins a written one", () => {
  const [pears] = idsOf(checks(PEARS));
  expect(idsOf(checks(CODE, PEARS.replace("31337", "4")))[1]).toBe(pears);
  expect(new Set(idsOf(`- **${pears}.** Needs a ruling.\n\n${checks(PEARS)}`)).size).toBe(2);
});

test("a check for absence still needs another beside it", () => {
  const absent = "- { path: $.steps.run.json.plums, count: 0 }";
  expect(() => idsOf(checks(absent))).toThrow("stands alone");
  expect(idsOf(checks(absent, CODE))).toHaveLength(2);
});

test("a folder with only steps and checks goes through the loop, and gets its row on the way", async () => {
  const { leader, executor } = shop(checks(PEARS, CODE));
  expect((await leader.ft("lint")).exitCode).toBe(0);
  expect((await leader.ft("next", "--json")).json).toMatchObject({ action: "bridge", slugs: ["01-stock"] });
  await leader.ft("bridge", "all");
  await executor.ft("exec", "all");
  expect(executor.read(`${SUITE}/reports/01-stock.report.md`)).not.toContain("CK");
  const [{ assertions }] = (await leader.ft("verdict", "all", "--json")).json.scenarios;
  expect(assertions).toMatchObject([
    { status: "FAIL", note: expect.stringContaining("expected.md:2: ") },
    { status: "OK" },
  ]);
  expect(leader.read(`${SUITE}/STATE.md`)).toMatch(/01-stock +\| FAIL/);
  expect(await leader.ft("audit", "--strict")).toMatchObject({ exitCode: 0 });
});

test("criteria with nothing in them give no OK", async () => {
  const { leader } = shop("It should work.\n");
  expect([(await leader.ft("run")).exitCode, (await leader.ft("lint")).exitCode]).toEqual([4, 1]);
});

test("sealed text and assigned IDs stay out of the output and the branch, unless they are asked for", async () => {
  const { leader, executor } = shop(checks(PEARS.replace(" }", ", hint: count the orchard }")));
  await leader.ft("seal");
  leader.push();
  const telling = new RegExp(`31337|orchard|${idsOf(checks(PEARS))[0]}`);
  expect((await leader.ft("run", "--json")).all).not.toMatch(telling);
  expect((await leader.ft("run", "--show-sealed")).stdout).toMatch(/31337[\s\S]*orchard/);
  await leader.ft("bridge", "all");
  await executor.ft("exec", "all");
  const { all, exitCode } = await leader.ft("verdict", "all");
  expect([exitCode, all + leader.read(`${SUITE}/reports/01-stock.verdict.md`)]).toEqual([
    1,
    expect.not.stringMatching(telling),
  ]);
  expect((await leader.ft("show", "01")).stdout).toContain("31337");
  expect(await leader.ft("audit", "--strict")).toMatchObject({ exitCode: 0 });
});

test.each(["", "/spec.md", "/expected.md"])("a link at scenarios/01-stock%s is named, and not run", async (part) => {
  const { leader } = shop(checks(CODE));
  const path = `${SUITE}/scenarios/01-stock${part}`;
  const [link, target] = [join(leader.root, path), join(leader.root, "shared")];
  renameSync(link, target);
  symlinkSync(relative(dirname(link), target), link);
  leader.push({});
  for (const command of [["run"], ["lint"], ["bridge", "all"]]) {
    const { exitCode, stdout, stderr } = await leader.ft(...command);
    expect(exitCode).not.toBe(0);
    expect(stdout + stderr).toMatch(new RegExp(`${path}:? is a symbolic link.*\\s+Put a copy`));
  }
});
