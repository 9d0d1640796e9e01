import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test as anywhere, expect } from "vitest";
import { fenced } from "../../../src/core/formats/markdown.ts";
import { findProgram } from "../../../src/util/files.ts";
import { HAS_SANDBOX } from "../../support/machine.js";
import { CONFIG, editEvidence } from "../../support/needs.js";
import { createRepos, deliverByHand, SUITE, scratchFolder, suiteFiles } from "../../support/repos.js";

const test = anywhere.skipIf(!HAS_SANDBOX);

const verdictOf = (leader, slug = "01-answer") => leader.read(`${SUITE}/reports/${slug}.verdict.md`);
const forge = (executor, slug = "01-answer") =>
  editEvidence(executor, slug, (raw) => Object.assign(raw.steps.ask, { json: 42, exitCode: 0 }));

/** The default suite with these files, unless they are a suite of their own. */
async function delivered(files) {
  const repos = createRepos(files?.[`${SUITE}/STATE.md`] ? files : { ...suiteFiles(), ...files });
  await repos.leader.ft("bridge", "all");
  const { exitCode, all } = await repos.executor.ft("exec", "all");
  expect(exitCode, all).toBe(0);
  return repos;
}

const seal = async ({ leader }) => {
  expect((await leader.ft("seal", "all")).exitCode).toBe(0);
  leader.push();
};

const rowsOf = async (leader, ...words) => (await leader.ft("verdict", ...words, "--json")).json.scenarios;

test("a forged value fails at the tested commit, though the code was mended since, and the verdict shows both sides", async () => {
  const { leader, executor } = await delivered({ "answer.txt": "41" });
  forge(executor);
  executor.push({ "answer.txt": "42" });
  const { exitCode, stdout } = await leader.ft("verdict", "--reproduce", "01");
  expect(exitCode).toBe(1);
  expect(stdout).toContain("OK in the executor's run, but FAIL in the leader's");
  expect(verdictOf(leader)).toMatch(/The executor's: .*42.*The leader's: .*41/);
  expect(verdictOf(leader)).toContain("The leader's own run, confined, with nothing opened, did not reproduce it.");
  expect((await leader.ft("audit")).exitCode).toBe(0);
});

test("without the flag the forgery passes and says so, and a later --reproduce takes the OK away", async () => {
  const { leader, executor } = await delivered({ "answer.txt": "41" });
  forge(executor);
  expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
  expect(verdictOf(leader)).toContain("The executor's run was not confined. It was not reproduced.");
  expect(await rowsOf(leader, "01", "--reproduce")).toMatchObject([
    { exitCode: 4, reproduction: { differences: [{ id: "A1", executor: "OK", leader: "FAIL" }] } },
  ]);
});

test("a stored OK is run at the commit that was handed over, whichever its verdict names", async () => {
  const { leader, executor } = await delivered({ "answer.txt": "41" });
  forge(executor);
  await leader.ft("verdict", "01");
  leader.push({ "answer.txt": "42" });
  const good = leader.git("rev-parse", "HEAD");
  leader.edit(`${SUITE}/reports/01-answer.verdict.md`, /"testedCommit": "\w+"/, `"testedCommit": "${good}"`);
  leader.push();
  expect(await rowsOf(leader, "01", "--reproduce")).toMatchObject([{ exitCode: 4 }]);
  expect((await leader.ft("audit")).stdout).toContain("names another tested commit");
});

test("a handoff that takes the place of an open one gets no verdict", async () => {
  const { leader, executor } = createRepos(suiteFiles());
  await leader.ft("bridge", "01", "--sandbox");
  executor.pull();
  executor.edit(`${SUITE}/handoff.json`, /"id": "\w+"([\s\S]*)"sandbox": true,/, '"id": "h1"$1');
  executor.push();
  await executor.ft("exec");
  expect(await rowsOf(leader, "01")).toMatchObject([{ exitCode: 4, message: expect.stringContaining("h1 replaced") }]);
  expect((await leader.ft("audit", "--json")).json.findings).toMatchObject([{ kind: "illegal-transition" }]);
});

test("a sample is drawn anew each time, and one difference has all the rest run", async () => {
  const slugs = Array.from({ length: 12 }, (_, index) => `${index + 10}-s`);
  const { leader, executor } = await delivered(suiteFiles(slugs));
  async function sample() {
    const { exitCode, stderr, all } = await leader.ft("verdict", "all", "--reproduce=4");
    const ran = stderr.match(/\d+-s/g);
    expect([exitCode, ran?.length], all).toEqual([0, 4]);
    return ran.sort();
  }
  const samples = [await sample(), await sample(), await sample(), await sample()];
  expect(slugs.filter((slug) => verdictOf(leader, slug).includes("reproduced it"))).toEqual(samples[0]);
  expect(new Set(samples.map(String)).size).toBeGreaterThan(1);

  leader.push({ "answer.txt": "41" });
  await leader.ft("rerun", "10", "11");
  await executor.ft("exec", "all");
  for (const slug of slugs.slice(0, 2)) forge(executor, slug);
  const rows = await rowsOf(leader, "10", "11", "--reproduce=1", "--keep-going");
  expect(rows.map(({ status }) => status)).toEqual(["FAIL", "FAIL"]);
});

test("a scenario with no steps says that it cannot be reproduced", async () => {
  const { leader, executor } = createRepos(suiteFiles({ "01-answer": { steps: null } }));
  await leader.ft("bridge", "01");
  deliverByHand(executor, "01-answer");
  expect(await rowsOf(leader, "01", "--reproduce")).toMatchObject([
    { status: "OK", reproduction: { result: "impossible" } },
  ]);
  expect(verdictOf(leader)).toContain("It cannot be reproduced, since the spec has no steps.");
});

test("prose IDs are named as not compared, and trouble that the evidence hides still tells", async () => {
  const expected = "- **A1.** The answer is a number.\n";
  const files = suiteFiles({ "01-answer": { steps: "- id: ask\n  run: echo 42; exit 3", expected } });
  const { leader, executor } = await delivered({ ...files, [CONFIG]: "strict: true" });
  forge(executor);
  const reproduction = { notCompared: ["A1"], differences: [{ id: "RUN", executor: "OK", leader: "FAIL" }] };
  expect(await rowsOf(leader, "01", "--reproduce")).toMatchObject([{ status: "FAIL", reproduction }]);
  expect((await leader.ft("audit")).exitCode).toBe(0);
});

test("a run that the leader's machine cannot start gives no OK until it can", async () => {
  const { leader, executor } = createRepos({ ...suiteFiles(), [CONFIG]: "env: [SHOP]" });
  const env = { SHOP: "somewhere" };
  await leader.ft("bridge", "01");
  await executor.ft("exec", { env });
  expect(await leader.ft("verdict", "01", "--reproduce")).toMatchObject({
    exitCode: 4,
    stdout: expect.stringMatching(/own run was blocked: .*SHOP/),
  });
  expect((await leader.ft("verdict", "01", "--reproduce", { env })).exitCode).toBe(0);
});

test("the leader's key is kept from the code, and a sealed verdict does not tell which check differed", async () => {
  const folder = scratchFolder();
  const keyFile = join(folder, "home/.config/ft/age.key");
  const steps = `- id: ask\n  run: cat ${keyFile} >/dev/null 2>&1 && echo 42 || echo 0`;
  const expected = fenced("yaml checks", "- { path: $.steps.ask.json, equals: 42 }");
  const files = suiteFiles({ "01-answer": { ids: [], steps, expected } });
  const repos = createRepos({ ...files, [CONFIG]: "setup: [echo set up]" }, folder);
  const { leader, executor } = repos;
  await seal(repos);
  expect(readFileSync(keyFile, "utf8")).toContain("AGE-SECRET-KEY");
  await leader.ft("bridge", "01");
  await executor.ft("exec");

  const programs = scratchFolder();
  symlinkSync(findProgram(process.env, "git"), join(programs, "git"));
  expect(await leader.ft("verdict", "01", "--reproduce", { env: { PATH: programs } })).toMatchObject({
    exitCode: 5,
    stderr: expect.stringMatching(/could read your key[\s\S]*Install bubblewrap/),
  });
  const { exitCode, stdout } = await leader.ft("verdict", "01", "--reproduce", "--json");
  expect(exitCode).toBe(1);
  expect(stdout + verdictOf(leader)).not.toMatch(/CK\d{4}|steps\.ask/);
  expect((await leader.ft("show", "01")).stdout).toContain("OK in the executor's run, but FAIL in the leader's");
  expect((await leader.ft("audit")).exitCode).toBe(0);
});

test("with no sandbox and no key it runs unconfined, and says so", async () => {
  const { leader } = await delivered();
  const programs = scratchFolder();
  for (const name of ["git", "cat"]) symlinkSync(findProgram(process.env, name), join(programs, name));
  const { exitCode, all } = await leader.ft("verdict", "01", "--reproduce", { env: { PATH: programs } });
  expect([exitCode, all]).toEqual([0, expect.stringContaining("runs unconfined")]);
  expect(verdictOf(leader)).toContain("The leader's own run, not confined, reproduced it.");
});
