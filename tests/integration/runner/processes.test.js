import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { runJob } from "../../../src/runner/run-job.ts";
import { testContext } from "../../support/context.js";
import { createJob, isRunning, scratchFolder } from "../../support/run-job.js";

const PATIENCE = { timeout: 60_000 };

// A child in the group, one in a session of its own and, where it can be found, a daemon whose parent has gone.
const family = `
  const start = (script, detached) => child_process.spawn("sh", ["-c", script], { detached, stdio: "ignore" });
  const pids = [process.pid, start("exec sleep 600", false).pid, start("trap '' TERM; exec sleep 600", true).pid];
  if (process.platform === "linux") pids.push(Number(child_process.execSync("setsid sleep 600 >&- 2>&- & echo $!")));
  fs.writeFileSync(process.argv[1], JSON.stringify(pids));`;

const startFamily = ["node", "-e", family, "${project}/pids"];
const pidsOf = (job) => JSON.parse(readFileSync(join(job.project, "pids"), "utf8"));

async function expectAllGone(job) {
  expect(pidsOf(job).length).toBeGreaterThanOrEqual(3);
  await expect.poll(() => pidsOf(job).filter(isRunning), PATIENCE).toEqual([]);
}

test("what a step leaves running serves later steps, and ends with the scenario", async () => {
  const job = createJob({
    a: [
      {
        write: {
          "family.cjs": `const fs = require("fs"), child_process = require("child_process");${family.replace("[1]", "[2]")}`,
        },
      },
      { run: "node family.cjs ${project}/pids & until [ -s ${project}/pids ]; do sleep 0.02; done" },
      { id: "alive", run: "kill -0 $(tr '[],' '   ' < ${project}/pids)" },
    ],
  });
  const [{ files }] = await runJob(job, () => {});
  expect(JSON.parse(files["a.raw.json"]).steps.alive.exitCode).toBe(0);
  await expectAllGone(job);
});

test("Ctrl+C leaves no process and no temporary folder", async () => {
  const job = createJob({ a: [{ run: startFamily }] });
  const temporary = scratchFolder();
  const program = join(job.project, "stdin.mjs");
  await build({
    stdin: {
      contents: `import { createProcessContext } from "./src/cli/process-context.ts";
        import { localLauncher as launcher } from "./src/runner/process/launcher.ts";
        import { runJob } from "./src/runner/run-job.ts";
        await runJob({ ...${JSON.stringify({ ...job, context: undefined })}, context: createProcessContext(), launcher }, () => {});`,
      resolveDir: process.cwd(),
    },
    outdir: job.project,
    outExtension: { ".js": ".mjs" },
    splitting: true,
    bundle: true,
    format: "esm",
    platform: "node",
    external: ["@lydell/node-pty", "@modelcontextprotocol/client", "@xterm/headless"],
    banner: { js: 'import { createRequire as from } from "node:module"; const require = from(import.meta.url);' },
  });
  const child = spawn(process.execPath, [program], {
    env: { PATH: process.env.PATH, TMPDIR: temporary },
    stdio: "inherit",
  });
  await expect.poll(() => pidsOf(job).every(isRunning), PATIENCE).toBe(true);
  expect(readdirSync(temporary)).toHaveLength(1);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([130, null]);
  await expectAllGone(job);
  expect(readdirSync(temporary)).toEqual([]);
});

test("a caller's abort stops every process, gives no evidence, and needs no signal handler", async () => {
  const controller = new AbortController();
  const handlers = process.listenerCount("SIGINT");
  const job = createJob({ a: [{ run: startFamily }] }, { context: testContext({ signal: controller.signal }) });
  const running = runJob(job, () => {});
  await expect.poll(() => pidsOf(job).every(isRunning), PATIENCE).toBe(true);
  expect(process.listenerCount("SIGINT")).toBe(handlers);
  controller.abort();
  await expect(running).rejects.toMatchObject({ name: "AbortError" });
  await expectAllGone(job);
});
