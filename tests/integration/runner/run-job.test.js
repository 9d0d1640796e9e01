import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { parseSpec } from "../../../src/core/formats/spec.ts";
import { runJob } from "../../../src/runner/run-job.ts";
import { createJob, rawOf, runSteps } from "../../support/run-job.js";

afterEach(() => vi.unstubAllEnvs());

describe("a job", () => {
  test("writes an envelope and a report that judges nothing", async () => {
    const events = [];
    const steps = [{ id: "a", run: `echo '{"n": 1}'; echo warned >&2; exit 3` }];
    const job = createJob({ "01-a": steps }, { handoff: "h1", commit: "c0ffee" });
    const [artifacts] = await runJob(job, ({ type }) => events.push(type));
    expect(rawOf(artifacts)).toMatchObject({
      ft: { format: 1, scenario: "01-a", handoff: "h1", commit: "c0ffee", tier: "scripted" },
      run: { status: "completed", problems: [] },
      steps: { a: { exitCode: 3, stdout: '{"n": 1}\n', stderr: "warned\n", json: { n: 1 }, outcome: "completed" } },
    });
    const report = artifacts.files["01-a.report.md"];
    expect(report).toMatch(/^# Report — 01-a\n/);
    expect(report).toContain('"pass": null');
    expect(parseSpec(Buffer.from(report), "report").assertions).toMatchObject([{ id: "A1", desc: "a value" }]);
    expect(events).toEqual(["started", "step", "finished"]);
  });

  test("sets up once and runs scenarios side by side, each in its own folders", async () => {
    const meet = (own, other) => [
      { run: `touch mine-${own} \${project}/${own}; until [ -e \${project}/${other} ]; do sleep 0.02; done; ls` },
    ];
    const job = createJob({ a: meet("a", "b"), b: meet("b", "a") }, { jobs: 2, config: { setup: ["echo x >> log"] } });
    const results = await runJob(job, () => {});
    expect(results.map((artifacts) => rawOf(artifacts).steps.run.stdout)).toEqual(["mine-a\n", "mine-b\n"]);
    expect(readFileSync(join(job.project, "log"), "utf8")).toBe("x\n");
  });

  test("is blocked whole by a failed set-up, which --in-place skips", async () => {
    const specs = { a: [{ run: "true" }], b: [{ run: "true" }] };
    const config = { setup: ["echo no com''piler >&2; exit 2", "touch later"] };
    const job = createJob(specs, { config });
    for (const artifacts of await runJob(job, () => {})) {
      expect(artifacts.outcome.status).toBe("blocked");
      expect(artifacts.outcome.problems[0].message).toMatch(/exited with code 2\nno compiler/);
      expect(rawOf(artifacts).steps).toEqual({});
    }
    expect(existsSync(join(job.project, "later"))).toBe(false);
    expect((await runSteps(specs.a, { config, inPlace: true })).run.status).toBe("completed");
  });

  test.each([
    ["an invalid step", [{ rnu: "true" }], {}, /spec.md:4: unknown key "rnu".*Did you mean "run"/],
    ["a spec with no steps", "# Prose\n", {}, /--with claude/],
    ["a missing variable", [{ run: "true" }], { env: ["FT_NOT_SET"] }, /FT_NOT_SET/],
    ["a missing program", [{ run: ["ft-no-such-program"] }], {}, /no such program/],
    ["a missing fixture", [{ fixture: "gone" }], {}, /suite\/fixtures\/gone/],
  ])("is blocked by %s", async (_, spec, config, message) => {
    const { run } = await runSteps(spec, { config });
    expect(run.status).toBe("blocked");
    expect(run.problems[0].message).toMatch(message);
  });

  test("passes only the listed variables, and names the temporary folders", async () => {
    vi.stubEnv("FT_LISTED", "yes");
    vi.stubEnv("FT_UNLISTED", "no");
    const print = "console.log(JSON.stringify({ ...process.env, cwd: process.cwd() }))";
    const options = { config: { env: ["FT_LISTED", "FT_FROM_FILE"] }, files: { ".env": "FT_FROM_FILE=1\r\nFT_NOT=2" } };
    const { json } = (await runSteps([{ run: ["node", "-e", print] }], options)).steps.run;
    expect(json).toMatchObject({ FT_LISTED: "yes", FT_FROM_FILE: "1", HOME: "${home}", cwd: "${workspace}" });
    expect(Object.keys(json).filter((name) => /UNLISTED|FT_NOT|VITEST/.test(name))).toEqual([]);
  });

  test("gives a step a listed variable, and is blocked by any other", async () => {
    vi.stubEnv("FT_LISTED", "yes");
    const steps = [{ run: ["echo", "${env.FT_LISTED}"] }, { run: ["echo", "${env.PATH}"] }];
    const raw = await runSteps(steps, { config: { env: ["FT_LISTED"] } });
    expect(raw.steps.run.stdout).toBe("yes\n");
    expect(raw.run).toMatchObject({ status: "blocked", problems: [{ message: expect.stringContaining("PATH") }] });
  });

  test("redacts a secret in every file, a failed set-up's output too", async () => {
    vi.stubEnv("SHOP_API_KEY", "s3cr3t-value-42");
    const config = { env: ["SHOP_API_KEY"], setup: ["echo $SHOP_API_KEY; false"] };
    for (const inPlace of [true, false]) {
      const [artifacts] = await runJob(
        createJob({ a: [{ run: "echo $SHOP_API_KEY" }] }, { config, inPlace }),
        () => {},
      );
      expect(JSON.stringify(artifacts)).not.toContain("s3cr3t");
      expect(artifacts.files["a.raw.json"]).toContain("[ft:redacted SHOP_API_KEY]");
    }
  });
});

describe("steps", () => {
  test("after a crash, only the always steps run", async () => {
    const raw = await runSteps([
      { id: "dies", run: "echo last words; kill -SEGV $$" },
      { id: "next", run: "true" },
      { id: "tidy", run: "echo tidied", always: true },
      { id: "broken", run: ["ft-no-such-program"], always: true },
    ]);
    expect(raw.run.status).toBe("failed");
    expect(raw.run.problems.map(({ step }) => step)).toEqual(["dies", "next", "broken"]);
    expect(raw.steps.dies).toMatchObject({ outcome: "crash", signal: "SIGSEGV", stdout: "last words\n" });
    expect(raw.steps.next).toBeUndefined();
    expect(raw.steps.tidy.stdout).toBe("tidied\n");
  });

  test("a declared outcome is recorded and excuses only itself", async () => {
    const raw = await runSteps([
      { id: "slow", run: "sleep 600", timeout: "50ms", outcome: "timeout" },
      { id: "fine", run: "true", outcome: "crash" },
      { id: "other", run: "kill -9 $$", outcome: "timeout" },
    ]);
    expect(Object.values(raw.steps).map(({ outcome }) => outcome)).toEqual(["timeout", "completed", "crash"]);
    expect(raw.run.problems.map(({ step }) => step)).toEqual(["other"]);
  });

  test("the scenario's deadline cannot be declared, and leaves time for clean-up", async () => {
    const steps = [
      { run: "sleep 600", outcome: "timeout" },
      { id: "tidy", run: "echo tidied", always: true },
    ];
    const raw = await runSteps(steps, { config: { timeout: "50ms" } });
    expect(raw.run).toMatchObject({ status: "failed", problems: [{ message: expect.stringMatching(/scenario's/) }] });
    expect(raw.steps.tidy.stdout).toBe("tidied\n");
  });

  test("a step for another tier is left out", async () => {
    const raw = await runSteps([
      { id: "a", run: "true", tiers: ["live"] },
      { id: "b", run: "true" },
    ]);
    expect([raw.run.status, Object.keys(raw.steps)]).toEqual(["completed", ["b"]]);
  });

  test("a step uses an earlier one's value, and fails when it is missing", async () => {
    const raw = await runSteps([
      { id: "a", run: ["echo", '{"items": [{"id": "x; echo 1"}]}'] },
      { id: "b", run: { command: "cat; echo ${steps.a.json.items[0].id} $N", stdin: "$${home} ", env: { N: 7 } } },
      { id: "c", run: ["echo", "${steps.a.json.nothing}"] },
    ]);
    expect(raw.steps.b.stdout).toBe("${home} x; echo 1 7\n");
    expect(raw.run).toMatchObject({ status: "failed", problems: [{ step: "c" }] });
  });

  test("a flood is cut and marked", async () => {
    const { steps } = await runSteps([{ run: "yes 12345 | head -c 50000000" }]);
    expect(steps.run.stdout).toMatch(/\n\[ft:cut at 1 MiB\]$/);
    expect(steps.run.stdout.length).toBeLessThan(2 ** 20 + 30);
    expect(steps.run.exitCode).toBe(0);
  });
});

describe("workspace steps", () => {
  test("fixtures get per-run tokens in any encoding, and nothing else is touched", async () => {
    const files = {
      "suite/scenarios/01-a/fixture/own.txt": "${tokens.a} $${tokens.a} ${home}",
      "suite/fixtures/common/deep/wide.txt": Buffer.from("\uFEFF${tokens.a}\r\n", "utf16le"),
      "suite/fixtures/common/data.bin": Buffer.from("\0\0${tokens.unused}"),
    };
    const steps = [
      { fixture: "common" },
      { id: "wide", run: ["node", "-p", "fs.readFileSync('deep/wide.txt', 'utf16le')"] },
      { files: ["*"] },
    ];
    const [raw, again] = await Promise.all([runSteps(steps, { files }), runSteps(steps, { files })]);
    expect(Object.keys(raw.tokens)).toEqual(["a"]);
    expect(raw.tokens.a).not.toBe(again.tokens.a);
    expect(raw.steps.wide.stdout).toBe(`\uFEFF${raw.tokens.a}\r\n\n`);
    expect(raw.steps.files.content).toEqual({
      "data.bin": { bytes: 18 },
      "own.txt": `${raw.tokens.a} \${tokens.a} \${home}`,
    });
  });

  test("write and files reach the workspace and HOME, and follow no link out", async () => {
    const raw = await runSteps([
      { write: { "bin/hi": "#!/bin/sh\necho hi", "~/.app/settings.json": { on: true }, "skip.log": "" } },
      { run: "bin/hi; ln -s ${project} out; mkfifo pipe" },
      { files: ["**", "!*.log", "~/.app"] },
      { id: "escape", write: { "out/x": "" } },
    ]);
    expect(raw.steps.run.stdout).toBe("hi\n");
    expect(raw.steps.files.paths).toEqual(["bin/hi", "out", "pipe", "~/.app/settings.json"]);
    expect(raw.steps.files.content.out).toEqual({ link: "${project}" });
    expect(JSON.parse(raw.steps.files.content["~/.app/settings.json"])).toEqual({ on: true });
    expect(raw.run).toMatchObject({ status: "blocked", problems: [{ step: "escape" }] });
  });

  test("a snapshot of too many files says so", async () => {
    const { steps } = await runSteps([{ run: "seq 1001 | xargs touch" }, { files: "*" }]);
    expect(steps.files.paths.at(-1)).toBe("[ft:cut at 1000 files]");
  });

  test("git makes a project that can commit and push", async () => {
    const { steps } = await runSteps([
      { write: { "a.txt": "a" } },
      { git: null },
      { run: "echo b > a.txt; git commit -qam second; git push -q; git -C ${steps.git.remote} log --format=%s main" },
      { files: "**" },
    ]);
    expect(steps.run.stdout).toBe("second\nInitial commit\n");
    expect(steps.files.paths).toEqual(["a.txt"]);
  });
});

describe("serve", () => {
  const server = `http.createServer((request, response) => {
    console.log("asked for", request.url); response.end("pong");
  }).listen(process.argv[1], process.env.HOST, () => console.log("up"))`;

  test.each([undefined, { output: "up" }, { path: "/health" }])("waits for %o", async (ready) => {
    const { steps } = await runSteps([
      { serve: { command: ["node", "-e", server, "${port}"], ready } },
      { run: ["node", "-e", "fetch('${steps.serve.url}/ping').then((r) => r.text()).then(console.log)"] },
    ]);
    expect(steps.run.stdout).toBe("pong\n");
    expect(steps.serve.stdout).toContain("asked for /ping");
  });

  test.each([
    [1, undefined, "crash", "failed"],
    [1, "crash", "crash", "completed"],
    [0, undefined, "completed", "completed"],
  ])("a later exit with code %i, the declared outcome being %s, is a %s", async (code, outcome, ending, status) => {
    const command = `echo up; until [ -e stop ]; do sleep 0.01; done; exit ${code}`;
    const { run, steps } = await runSteps([
      { serve: { command, ready: { output: "up" } }, outcome },
      { run: "touch stop; while kill -0 ${steps.serve.pid}; do sleep 0.01; done" },
    ]);
    expect([steps.serve.outcome, run.status]).toEqual([ending, status]);
  });

  test("fails on a server that exits or never listens", async () => {
    const { steps } = await runSteps([
      { id: "exits", serve: "echo no config >&2; exit 1" },
      { id: "hangs", serve: "sleep 600", timeout: "100ms", always: true },
    ]);
    expect(steps.exits).toMatchObject({ outcome: "crash", stderr: "no config\n", exitCode: 1 });
    expect(steps.hangs.problem).toMatch(/timed out after 0.1s: the server was not listening/);
  });
});
