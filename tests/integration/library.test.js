import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import { createRepos, SUITE, scenarioFiles, suiteFiles } from "../support/repos.js";
import { isRunning } from "../support/run-job.js";

const expecting = (path, value) => `\`\`\`yaml checks\n- { id: A1, path: ${path}, equals: ${value} }\n\`\`\`\n`;

/** Runs a program of the user's, in a folder beside the project that has ft and vitest installed. */
function consume(place, files, ...args) {
  const cwd = join(place.env.HOME, "consumer");
  mkdirSync(join(cwd, "node_modules"), { recursive: true });
  symlinkSync(PACKAGE_ROOT, join(cwd, "node_modules/ft-functional-testing"));
  symlinkSync(join(PACKAGE_ROOT, "node_modules/vitest"), join(cwd, "node_modules/vitest"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return execa(process.execPath, args, {
    cwd,
    env: { ...place.env, NO_COLOR: "1" },
    extendEnv: false,
    reject: false,
    detached: true,
  });
}

async function script(place, body) {
  const head = `import * as ft from "ft-functional-testing"; const cwd = ${JSON.stringify(place.root)};`;
  const { stdout, stderr } = await consume(
    place,
    {},
    "--input-type=module",
    "-e",
    `${head} console.log(JSON.stringify(await (async () => { ${body} })()));`,
  );
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("run gives the command's document and its events, prints nothing and listens for no signal", async () => {
  const { leader } = createRepos(suiteFiles());
  const { document, events, listeners, errors } = await script(
    leader,
    `const [events, listeners] = [[], []];
    const onEvent = ({ type }) => events.push(type) && listeners.push(...process.eventNames().filter((name) => /^SIG/.test(String(name))));
    const document = await ft.run({ cwd, onEvent, jobs: 1, tier: "scripted" });
    const mistakes = [{ jobs: 0 }, { watch: true }, { scenarios: ["--help"] }, { scenarios: [] }, { scenarios: "11" }];
    const errors = await Promise.all(mistakes.map((one) => ft.run({ cwd, ...one }).catch((error) => error instanceof ft.FtError && error.exitCode)));
    errors.push(await ft.run({ cwd, onEvent: () => Promise.reject("late") }).catch((reason) => reason));
    return { document, events, listeners, errors };`,
  );
  expect(document).toEqual((await leader.ft("run", "--json")).json);
  expect({ events, listeners, errors }).toEqual({
    events: ["started", "step", "finished"],
    listeners: [],
    errors: [2, 2, 2, 2, 2, "late"],
  });
  expect(readdirSync(leader.env.TMPDIR)).toEqual([]);
});

test("the moves play a whole loop", async () => {
  const { leader, executor } = createRepos(suiteFiles());
  const played = await script(
    leader,
    `const { findings } = await ft.lint({ cwd });
    await ft.bridge({ cwd });
    const { voided } = await ft.reclaim({ cwd });
    await ft.rerun({ cwd, scenarios: ["01"] });
    const { holder } = await ft.exec({ cwd: ${JSON.stringify(executor.root)} });
    const { action } = await ft.next({ cwd });
    return [findings, voided, holder, action, (await ft.verdict({ cwd, keepGoing: true })).scenarios[0].status];`,
  );
  expect(played).toEqual([[], ["01-answer"], "leading", "verdict", "OK"]);
});

test("an abort runs the always steps, and leaves no process or folder", async () => {
  const { leader } = createRepos(suiteFiles());
  const steps = `- run: echo $$ > '${leader.root}/pid'; exec sleep 600\n- { run: [touch, "${leader.root}/tidied"], always: true }`;
  leader.write(scenarioFiles("01-answer", { steps, expected: expecting("$.steps.run.exitCode", 0) }));
  const left = await script(
    leader,
    `const { readdirSync, statSync } = await import("node:fs");
    const stopping = new AbortController();
    const timer = setInterval(() => statSync(cwd + "/pid", { throwIfNoEntry: false })?.size && stopping.abort("enough"), 20);
    const reason = await ft.run({ cwd, signal: stopping.signal }).catch((reason) => reason);
    clearInterval(timer);
    return [reason, readdirSync(process.env.TMPDIR)];`,
  );
  expect(left).toEqual(["enough", []]);
  expect([isRunning(Number(leader.read("pid"))), leader.read("tidied")]).toEqual([false, ""]);
});

test("so does Ctrl+C under vitest", async () => {
  const { leader } = createRepos(suiteFiles());
  const steps = `- run: echo $$ > '${leader.root}/pid'; exec sleep 600\n- { run: [touch, "${leader.root}/tidied"], always: true }`;
  leader.write(scenarioFiles("01-answer", { steps, expected: expecting("$.steps.run.exitCode", 0) }));
  const file = `import { testScenarios } from "ft-functional-testing/vitest"; testScenarios({ cwd: ${JSON.stringify(leader.root)} });`;
  const vitest = consume(leader, { "ft.test.mjs": file }, "node_modules/vitest/vitest.mjs", "run");
  const patience = { timeout: 60_000 };
  await expect.poll(() => leader.read("pid"), patience).toMatch(/\d/);
  process.kill(-vitest.pid, "SIGINT");
  await vitest;
  await expect.poll(() => readdirSync(leader.env.TMPDIR).filter((name) => /^ft-/.test(name)), patience).toEqual([]);
  expect([isRunning(Number(leader.read("pid"))), leader.read("tidied")]).toEqual([false, ""]);
});

test("under vitest each scenario is a test, and only those that it selects are run", async () => {
  const { leader } = createRepos(suiteFiles());
  const echoing = (value) => ({ steps: "- run: [echo, 1]", expected: expecting("$.steps.run.json", value) });
  const spoiling = { ...echoing(1), steps: `- run: [touch, "${leader.root}/ran"]` };
  leader.write({
    [`${SUITE}/scenarios/01-answer`]: null,
    ...suiteFiles({ "01-right": echoing(1), "02-wrong": echoing(2), "03-other": spoiling }),
  });
  const file = `import { testScenarios } from "ft-functional-testing/vitest"; testScenarios({ cwd: ${JSON.stringify(leader.root)} });`;
  const { stdout } = await consume(
    leader,
    { "ft.test.mjs": file },
    "node_modules/vitest/vitest.mjs",
    "run",
    "--reporter=json",
    "-t",
    "right|wrong",
  );
  expect(JSON.parse(stdout).testResults[0].assertionResults).toMatchObject([
    { title: "01-right", status: "passed" },
    { title: "02-wrong", status: "failed", failureMessages: [expect.stringContaining("equals 2; found 1")] },
    { title: "03-other", status: "skipped" },
  ]);
  expect(readdirSync(leader.root)).not.toContain("ran");
});
