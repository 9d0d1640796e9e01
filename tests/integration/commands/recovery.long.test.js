import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { fullDiskDrill, killDrill, raceDrill, vanishingRemoteDrill } from "../../support/drills.js";
import { createRepos, SUITE, scratchFolder, suiteFiles } from "../../support/repos.js";
import { isRunning } from "../../support/run-job.js";

const PATIENCE = { timeout: 120_000, interval: 25 };

// The drills assert, after every move, that nothing was lost.
it("loses nothing when executors race, and an empty shard exits 0", () =>
  raceDrill(scratchFolder(), { executors: 4, scenarios: 3 }));

it("finishes the job after a kill at a random moment", () =>
  killDrill({ kills: 3, seed: 1, newFolder: scratchFolder }));

it("recovers when the remote takes a push and vanishes", () => vanishingRemoteDrill(scratchFolder(), "post-receive"));

it("recovers from a full disk", async ({ skip }) => {
  const refusals = await fullDiskDrill(scratchFolder(), 2 ** 20);
  if (refusals === undefined) skip("mounting a small file system needs root");
  expect(refusals).toBeGreaterThanOrEqual(4);
});

it("takes over from a dead process, and completes its half-written checkout", async () => {
  const { leader, executor } = createRepos(suiteFiles());
  await leader.ft("bridge", "01");
  await executor.ft("exec", "01");
  const raw = `${SUITE}/reports/01-answer.raw.json`;
  const dead = spawnSync("true").pid;
  leader.write({
    ".git/ft/lock": `${dead} 1\n${Date.now()}`,
    ".git/index.lock": "",
    ".git/ft/fast-forwarding": "",
    [raw]: executor.read(raw).slice(0, 20),
    [`${SUITE}/STATE.md`]: null,
  });
  const verdict = await leader.ft("verdict", "01");
  expect(verdict.exitCode, verdict.all).toBe(0);
  expect([leader.git("status", "--porcelain"), leader.read(raw)]).toEqual(["", executor.read(raw)]);
});

it("leaves no process, lock or temporary folder after Ctrl+C", async () => {
  const pidFile = join(scratchFolder(), "pid");
  const steps = `- id: ask\n  run: sh -c 'sleep 600 & echo $! > ${pidFile}.part; mv ${pidFile}.part ${pidFile}; wait'`;
  const { leader, executor } = createRepos(suiteFiles({ "01-answer": { steps } }));
  await leader.ft("bridge", "01");
  const running = executor.start("exec", "01");
  await vi.waitUntil(() => existsSync(pidFile), PATIENCE);
  running.kill("SIGINT");
  expect((await running).exitCode).toBe(130);
  const grandchild = Number(readFileSync(pidFile, "utf8"));
  await vi.waitUntil(() => !isRunning(grandchild), PATIENCE);
  expect([readdirSync(executor.env.TMPDIR), readdirSync(join(executor.root, ".git/ft"))]).toEqual([[], []]);
});

it("serves one handoff after another under --watch", async () => {
  const { leader, executor, remote } = createRepos(suiteFiles(["01-answer", "02-again"]));
  const watching = executor.start("exec", "--watch", "--interval", "1");
  try {
    for (const slug of ["02-again", "01-answer"]) {
      await leader.ft("bridge", slug);
      await vi.waitUntil(() => remote.git("show", `main:${SUITE}/STATE.md`).includes("holder: leading"), PATIENCE);
    }
  } finally {
    watching.kill("SIGINT");
    await watching;
  }
  expect(remote.git("log", "--format=%s", "--grep=deliver", "main")).toMatch(/deliver 01-answer\n.*deliver 02-again$/);
  expect((await leader.ft("verdict", "all")).exitCode).toBe(0);
});
