import { spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { createTempFolder } from "../../../src/util/temp-folder.ts";
import { testContext } from "../../support/context.js";
import { createRepos, SUITE, scratchFolder, suiteFiles } from "../../support/repos.js";
import { isRunning } from "../../support/run-job.js";

const PATIENCE = { timeout: 60_000, interval: 20 };

/** An executor with a scenario that hangs, and then has these steps. `${notes}` is a folder that outlives it. */
async function hangingExecutor(...later) {
  const notes = scratchFolder();
  const hang = "- {id: ask, run: 'sleep 600 & echo $! > ${notes}/part; mv ${notes}/part ${notes}/pid; wait'}";
  const steps = [hang, ...later].join("\n").replaceAll("${notes}", notes);
  const repos = createRepos(suiteFiles({ "01-hangs": { steps }, "02-queued": {} }));
  await repos.leader.ft("bridge", "all");
  const running = repos.executor.start("exec", "--jobs", "1");
  const noted = (name) => vi.waitUntil(() => existsSync(join(notes, name)), PATIENCE);
  await noted("pid");
  return { ...repos, running, notes, noted, pid: Number(readFileSync(join(notes, "pid"), "utf8")) };
}

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
  ["SIGHUP", 129],
  ["SIGQUIT", 131],
])("%s runs the always steps, and nothing is delivered or left behind", async (signal, code) => {
  const { executor, remote, running, notes, pid } = await hangingExecutor(
    "- {run: 'touch ${notes}/ordinary'}",
    "- {run: 'touch ${notes}/cleaned', always: true}",
  );
  running.kill(signal);
  const { exitCode, stderr } = await running;
  expect([exitCode, stderr]).toEqual([code, expect.stringMatching(/^01-hangs was interrupted. Running its always.*$/)]);
  expect(readdirSync(notes).sort()).toEqual(["cleaned", "pid"]);
  expect([readdirSync(executor.env.TMPDIR), readdirSync(join(executor.root, ".git/ft"))]).toEqual([[], []]);
  expect(remote.git("show", `main:${SUITE}/STATE.md`)).not.toContain("done");
  await vi.waitUntil(() => !isRunning(pid), PATIENCE);
});

test("a second Ctrl+C skips them", async () => {
  const { executor, running, notes, noted } = await hangingExecutor(
    "- {run: 'touch ${notes}/began; sleep 600', always: true}",
    "- {run: 'touch ${notes}/cleaned', always: true}",
  );
  running.kill("SIGINT");
  await noted("began");
  // One that follows the first at once is taken for a launcher's echo.
  const pressing = setInterval(() => running.kill("SIGINT"), 50);
  const { exitCode, signal, stderr } = await running.finally(() => clearInterval(pressing));
  // A press during Node's own exit ends it by the signal, which a shell also shows as 130.
  expect([signal === "SIGINT" ? 130 : exitCode, stderr]).toEqual([
    130,
    expect.stringContaining("always steps were skipped"),
  ]);
  expect([existsSync(join(notes, "cleaned")), readdirSync(executor.env.TMPDIR)]).toEqual([false, []]);
});

test("Ctrl+C is answered in the middle of synchronous work that never ends", async () => {
  const [folder, temporary] = [scratchFolder(), scratchFolder()];
  const contents = `import { writeSync } from "node:fs";
    import { createProcessContext } from "./src/cli/process-context.ts";
    import { createTempFolder } from "./src/util/temp-folder.ts";
    createTempFolder(createProcessContext(), "busy");
    writeSync(1, "busy");
    /^(a+)+$/.test("a".repeat(99) + "!");`;
  const outfile = join(folder, "busy.cjs");
  await build({ stdin: { contents, resolveDir: process.cwd() }, outfile, bundle: true, platform: "node" });
  const child = spawn(process.execPath, [outfile], { env: { PATH: process.env.PATH, TMPDIR: temporary } });
  onTestFinished(() => child.kill("SIGKILL"));
  const said = child.stderr.toArray();
  await once(child.stdout, "data");
  // Pressed again and again, since the thread that takes the signal may not have started yet.
  const pressing = setInterval(() => child.kill("SIGINT"), 600);
  expect(await once(child, "exit").finally(() => clearInterval(pressing))).toEqual([130, null]);
  expect([(await said).join(""), readdirSync(temporary)]).toEqual(["", []]);
});

test.runIf(process.platform === "linux")("a later run sweeps what a killed one left, and nothing else", async () => {
  const { executor, leader, running, pid } = await hangingExecutor();
  const temporary = executor.env.TMPDIR;
  const own = readdirSync(temporary);
  const runAnother = () => leader.ft("run", "02");
  expect((await runAnother()).exitCode).toBe(0);
  expect([readdirSync(temporary), isRunning(pid)]).toEqual([own, true]);

  running.kill("SIGKILL");
  await running;
  expect(isRunning(pid)).toBe(true);
  const owner = JSON.parse(readFileSync(join(temporary, own[0], ".ft-owner"), "utf8"));
  mkdirSync(join(temporary, "ft-run-elsewhere"));
  writeFileSync(join(temporary, "ft-run-elsewhere/.ft-owner"), JSON.stringify({ ...owner, system: "a container" }));
  if (process.getuid() === 0) {
    cpSync(join(temporary, own[0]), join(temporary, "ft-run-theirs"), { recursive: true });
    chownSync(join(temporary, "ft-run-theirs"), 12345, 12345);
  }
  vi.stubEnv("TMPDIR", temporary);
  const kept = createTempFolder(testContext(), "report");
  vi.unstubAllEnvs();
  kept.keep();
  expect(readdirSync(kept.path)).toEqual([]);
  const others = readdirSync(temporary).filter((name) => !own.includes(name));

  expect((await runAnother()).stderr).toContain("Cleaned up after an ft that was killed: 2 temporary folders.");
  expect(readdirSync(temporary)).toEqual(others);
  await vi.waitUntil(() => !isRunning(pid), PATIENCE);
});
