import { expect, test } from "vitest";
import { createRepos, SUITE, suiteFiles } from "../../support/repos.js";
import { parseXml } from "../../support/results.js";

const CONFIG = `${SUITE}/ft.yaml`;
const FAILS = "- id: ask\n  run: echo 42; exit 3";
const TOLD = "step ask exited with 3 and nothing reads $.steps.ask.exitCode";

async function play({ leader, executor }, command = "bridge") {
  await leader.ft(command, "all");
  executor.pull();
  await executor.ft("exec", "all");
  return leader.ft("verdict", "all", "--keep-going", "--json");
}

test("an unread exit code is a warning in every view, fails once the suite is strict, and audits by its day", async () => {
  const repos = createRepos(
    suiteFiles({ "01-unread": { steps: FAILS }, "02-allowed": { steps: `${FAILS}\n  outcome: error` } }),
  );
  const { leader } = repos;
  const lenient = await play(repos);
  expect(lenient.exitCode).toBe(0);
  expect(lenient.json.scenarios.map(({ warnings }) => warnings)).toEqual([[expect.stringContaining(TOLD)], undefined]);
  expect(leader.read(`${SUITE}/reports/01-unread.verdict.md`)).toMatch(/\*\*Warning\.\*\* .*step ask exited with 3/);
  const views = [
    ["verdict", "all"],
    ["show", "01"],
    ["status", "--json"],
    ["report", "--format", "html"],
    ["report", "--format", "markdown"],
  ];
  const [junit, ...shown] = await Promise.all(
    [["report", "--format", "junit"], ...views].map((words) => leader.ft(...words)),
  );
  for (const { stdout } of shown) expect(stdout).toContain(TOLD);
  const [unread] = parseXml(junit.stdout).children[0].children;
  expect(unread.children.at(-1)).toMatchObject({ tag: "system-err", text: expect.stringContaining(TOLD) });

  leader.push({ [CONFIG]: "strict: true\n" });
  const strict = await play(repos, "rerun");
  expect(strict.exitCode).toBe(1);
  expect(strict.json.scenarios.map(({ assertions }) => assertions.at(-1))).toMatchObject([
    { id: "RUN", status: "FAIL", note: expect.stringContaining(TOLD) },
    { id: "A1", status: "OK" },
  ]);

  leader.push({ [CONFIG]: "strict: false\n" });
  const { json } = await leader.ft("audit", "--strict", "--json");
  expect(json.findings.filter(({ kind }) => kind !== "stale-verdict")).toEqual([]);
  expect(json.unchecked).toEqual([]);
});

test("a sealed verdict says that it has a warning, and not what the criteria leave unread", async () => {
  const repos = createRepos({ "README.md": "A project\n" });
  const { leader, remote } = repos;
  leader.write(suiteFiles({ "01-unread": { steps: FAILS } }));
  await leader.ft("seal");
  leader.push();
  expect((await play(repos)).json.scenarios[0].warnings).toEqual([expect.stringContaining("sealed with its notes")]);
  expect(leader.read(`${SUITE}/reports/01-unread.verdict.md`)).toContain("**Warning.** This verdict has a warning");
  expect(remote.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("nothing reads");
  const [shown, report] = await Promise.all([leader.ft("show", "01"), leader.ft("report", "--format", "markdown")]);
  expect(shown.stdout).toContain(TOLD);
  expect(report.stdout).toContain("has a warning");
  expect(report.stdout).not.toContain("nothing reads");
});
