import { expect, test } from "vitest";
import { fenced } from "../../../src/core/formats/markdown.ts";
import { createRepos, SUITE, suiteFiles } from "../../support/repos.js";

const EXPECTED = `${SUITE}/scenarios/01-stock/expected.md`;
const program = (stock) =>
  `console.log(JSON.stringify({ ...${JSON.stringify(stock)}, for: process.argv[2], pid: process.pid }));`;

function shop(checks = "- { id: A1, path: $.steps.run.json, snapshot: true, ignore: [$.pid] }") {
  const steps = '- run: [node, "${project}/stock.js", "${tokens.who}"]';
  return createRepos({
    "stock.js": program({ pears: 3 }),
    ...suiteFiles({ "01-stock": { steps, expected: `${fenced("yaml checks", checks)}\n` } }),
  });
}

test("a missing snapshot is no OK, accept stores it, and a change is a diff by path", async () => {
  const { leader } = shop();
  expect(await leader.ft("run")).toMatchObject({ exitCode: 4, stdout: expect.stringContaining("no snapshot yet") });
  expect((await leader.ft("lint")).stdout).toContain("A1 has no snapshot yet");
  expect(await leader.ft("accept")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("snapshot a1 added"),
  });
  expect(leader.read(EXPECTED)).toContain('"for": "${tokens.who}",\n  "pid": "[ignored]"');
  expect((await leader.ft("lint", "--prove")).exitCode).toBe(0);

  leader.write({ "stock.js": program({ pears: 4 }), [EXPECTED]: leader.read(EXPECTED).replaceAll("\n", "\r\n") });
  expect(await leader.ft("run")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("$.pears was 3, and is 4"),
  });
  const before = leader.read(EXPECTED);
  expect((await leader.ft("accept", "01", "--json")).json).toMatchObject({
    scenarios: [{ snapshots: [{ action: "updated", changes: [{ path: "$.pears", breaking: false }] }] }],
    changed: [EXPECTED],
  });
  expect(leader.read(EXPECTED)).toBe(before.replace('"pears": 3', '"pears": 4'));
});

test("nothing is accepted from a run that crashed", async () => {
  const { leader } = shop();
  leader.write({ "stock.js": `${program({})} process.kill(process.pid, "SIGSEGV");` });
  expect(await leader.ft("accept")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("SIGSEGV") });
  expect(leader.read(EXPECTED)).not.toContain("json snapshot");
});

test("a sealed snapshot is rewritten sealed, is frozen during a run, and passes the audit", async () => {
  const { leader, executor } = shop();
  await leader.ft("seal");
  expect((await leader.ft("accept", "--json")).json.changed).toContain(`${EXPECTED}.age`);
  expect(leader.git("status", "--porcelain", "--untracked-files=all")).not.toMatch(/^.[^D].*expected\.md$/m);
  leader.push();
  await leader.ft("bridge", "all");
  expect(await leader.ft("accept")).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("handed over") });
  await executor.ft("exec", "all");
  expect((await leader.ft("verdict", "all")).exitCode).toBe(0);
  expect(leader.git("grep", "-l", "ignored\\]\\|A1[ ,]", "HEAD")).not.toContain("expected");
  expect((await leader.ft("audit")).exitCode).toBe(0);
});

test("a breach fails a strict run and warns in another, and a write to the project warns", async () => {
  const steps = `- mcp: { command: [node, "\${ft}/tests/support/planted-mcp-server.js"], env: { BUG: wrong-output }, tool: test_simple_text }
- { id: spill, run: 'echo a > "\${project}/notes.txt"' }`;
  const expected = fenced("yaml checks", "- { id: A1, path: '$.steps.mcp.result.content[0].text', equals: Hello. }");
  const { leader } = createRepos(suiteFiles({ "01-greet": { steps, expected } }));
  const [lenient] = (await leader.ft("run", "--json")).json.scenarios;
  expect(lenient).toMatchObject({
    status: "OK",
    warnings: [
      expect.stringContaining("notes.txt during step spill"),
      expect.stringContaining("the rule structured-content"),
    ],
  });
  leader.write({ [`${SUITE}/ft.yaml`]: "strict: true" });
  expect(await leader.ft("run")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("Step mcp breaks the rule structured-content"),
  });
});
