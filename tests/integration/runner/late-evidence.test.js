import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parseRaw } from "../../../src/core/formats/evidence.ts";
import { MAX_FILE_BYTES } from "../../../src/core/formats/text.ts";
import { runJob } from "../../../src/runner/run-job.ts";
import { createJob, rawOf, runSteps } from "../../support/run-job.js";

const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.01; done`;
const release = { run: `touch go; ${waitFor("said")}` };

describe("a command's background child", () => {
  const later = (now, then) => ({ id: "s", run: `${now}; (${waitFor("go")}; ${then}; touch said) &` });

  test("writes to the step's output until the scenario ends, and json follows", async () => {
    const { run, steps } = await runSteps([
      later("echo {}", "echo ERROR; echo warned >&2"),
      { ...later("printf [1", "echo ,2]; touch said2"), id: "halves" },
      release,
      { run: waitFor("said2") },
    ]);
    expect(run.status).toBe("completed");
    expect(steps.s).toEqual({ exitCode: 0, stdout: "{}\nERROR\n", stderr: "warned\n", outcome: "completed" });
    expect(steps.halves.json).toEqual([1, 2]);
  });

  test("that ft has to end leaves a marker on each stream that it held", async () => {
    const { steps } = await runSteps([
      { id: "held", run: "echo 1; sleep 600 2>&- &" },
      { id: "redirected", run: "echo 1; sleep 600 >log 2>&1 &" },
    ]);
    expect(steps.held).toMatchObject({ stdout: "1\n[ft:cut at the scenario's end]", stderr: "", json: 1, exitCode: 0 });
    expect(steps.redirected).toMatchObject({ stdout: "1\n", stderr: "" });
  });

  test("that dies of a fault is a crash", async () => {
    const { run, steps } = await runSteps([later("true", "ulimit -c 0; sh -c 'kill -SEGV $$'"), release]);
    expect([run.status, steps.s.outcome, steps.s.signal]).toEqual(["failed", "crash", "SIGSEGV"]);
  });
});

describe("a served program", () => {
  const serve = (onTerm) => ({
    serve: { command: `ulimit -c 0; trap '${onTerm}' TERM; echo up; sleep 600 & wait`, ready: { output: "up" } },
  });

  test("is not blamed for how it takes ft's SIGTERM, and its last words are kept", async () => {
    const { run, steps } = await runSteps([serve("echo flushed; exit 1")]);
    expect(run.status).toBe("completed");
    expect(steps.serve).toMatchObject({ exitCode: null, stdout: "up\nflushed\n" });
  });

  test("has crashed if it then dies of a fault", async () => {
    const { run, steps } = await runSteps([serve("kill -SEGV $$")]);
    expect([run.status, steps.serve.signal]).toEqual(["failed", "SIGSEGV"]);
  });
});

describe("a stdio MCP server", () => {
  const command = ["node", "${ft}/tests/support/dying-mcp-server.js"];
  const call = (tool, more) =>
    runSteps([
      { id: "open", mcp: { command } },
      { id: "call", mcp: { tool }, ...more },
    ]);

  test.each([
    ["throws", 1],
    ["failsOnEnd", 3],
  ])("that %s after its last answer has crashed", async (tool, exitCode) => {
    const { run, steps } = await call(tool);
    expect(run.status).toBe("failed");
    expect(run.problems).toEqual([{ message: expect.stringContaining("after its last answer") }]);
    expect([steps.open.outcome, steps.open.exitCode, steps.call.result]).toEqual(["crash", exitCode, { saved: true }]);
  });

  test("may be declared to, or be seen to by a later step", async () => {
    const declared = await call("throws", { outcome: "crash" });
    expect([declared.run.status, declared.steps.call.outcome]).toEqual(["completed", "crash"]);
    const seen = await runSteps([{ mcp: { command, tool: "throws" } }, { mcp: { tool: "nothing" }, outcome: "crash" }]);
    expect([seen.run.status, seen.steps.mcp.outcome]).toEqual(["completed", "completed"]);
  });

  test.each(["nothing", "ignoresEnd", "ignoresSigterm"])("that does %s is sound", async (tool) => {
    const { run, steps } = await call(tool);
    expect([run.status, steps.call.notifications]).toEqual(["completed", []]);
    expect(steps.open).toMatchObject({ exitCode: null, stdout: "", stderr: "" });
    expect(steps.open.signal).toBeUndefined();
  });

  test("loses nothing that it sends late", async () => {
    expect((await call("notifiesOnEnd")).steps.call.notifications).toMatchObject([{ params: { late: true } }]);
    expect((await call("answersTwice")).steps.call.notifications).toEqual([{ id: 2, result: { again: true } }]);
    expect((await call("stopsMidLine")).steps.open.stdout).toBe('{"jsonrpc":"2.0","method":"notif');
  });
});

describe("an agent after its last step", () => {
  // The terminal answers the question about the cursor only once it has shown all that came before.
  const shown = "stty -icanon -echo; printf '\\033[6n'; head -c 1 >/dev/null";
  const run = (then, ...more) => {
    const script = `echo $$ > pid; printf 'hello\\n> '; ${waitFor("go")}; ${then}`;
    const config = { targets: { toy: { command: ["sh", "-c", script], prompt: "^> $" } } };
    return runSteps([{ agent: {} }, release, ...more], { config });
  };

  test.each([
    ["true", "hello"],
    ["printf '\\nERROR\\n> '", "hello\nERROR"],
    ["printf '\\n\\377\\n> '", "hello\n[ft:cut at invalid UTF-8]"],
  ])("adds what %s shows to that step", async (late, output) => {
    const raw = await run(`${late}; ${shown}; touch said; sleep 600`);
    expect([raw.run.status, raw.steps.agent.output]).toEqual(["completed", output]);
  });

  test("has crashed if it exits with an error", async () => {
    // The terminal's holder reports the exit, and then turns into `sleep`.
    const reported = "until ps -o comm= -p $PPID | grep -q sleep; do sleep 0.01; done";
    const raw = await run(`exec 3<&0; (${reported}; (${shown}) <&3; touch said) & exit 9`);
    expect([raw.run.status, raw.steps.agent.outcome, raw.steps.agent.exitCode]).toEqual(["failed", "crash", 9]);
  });
});

test("what is not text, or is behind a link, is marked", async () => {
  const { steps } = await runSteps([
    { id: "a", run: "printf 'é \\377'" },
    { id: "b", run: "printf 'é \\376'" },
    { run: "mkdir real; touch real/x.log 'two\nlines.log'; ln -s real out; printf '\\377' > latin.txt" },
    { files: ["out/*.log", "**/*.log", "*.txt"] },
  ]);
  expect([steps.a.stdout, steps.b.stdout]).toEqual([
    "é [ft:cut at invalid UTF-8 ff]",
    "é [ft:cut at invalid UTF-8 fe]",
  ]);
  expect(steps.files.paths).toEqual(["latin.txt", "out/[ft:cut at a link]", "real/x.log", "two\nlines.log"]);
  expect(steps.files.content["latin.txt"]).toBe("[ft:cut at invalid UTF-8 ff]");
});

test("an unreadable file is marked, and an unreadable folder blocks", async ({ skip }) => {
  const { steps } = await runSteps([
    { id: "tried", run: "echo a > a.txt; chmod 0 a.txt; cat a.txt" },
    { id: "file", files: "*.txt" },
    { run: "mkdir -m 0 closed" },
    { id: "folder", files: "**" },
  ]);
  skip(steps.tried.exitCode === 0, "root reads everything");
  expect(steps.file.content).toEqual({ "a.txt": "[ft:cut at an unreadable file, EACCES]" });
  expect(steps.folder.outcome).toBe("blocked");
});

describe("evidence is never more than a verdict can read:", () => {
  const print = (expression) => ({ run: ["node", "-p", expression] });
  const artifactsOf = async (steps) => (await runJob(createJob({ a: steps }), () => {}))[0];

  test.each([
    ["wide and deep", 90, 450_000],
    ["very deep", 1000, 1],
  ])("%s JSON is admitted", async (_, depth, length) => {
    const { files } = await artifactsOf([
      print(`"[".repeat(${depth}) + Array(${length}).fill(1) + "]".repeat(${depth})`),
    ]);
    expect(parseRaw(Buffer.from(files["a.raw.json"]), "raw").run.status).toBe("completed");
  });

  test("a larger run is blocked, and its files are kept", async () => {
    // JSON spells a control character in six bytes.
    const artifacts = await artifactsOf(Array.from({ length: 12 }, () => ({ run: "head -c 1000000 /dev/zero" })));
    const { status, problems } = rawOf(artifacts).run;
    const [, folder] = /over the limit of 64 MiB.* in (\S+)\. /.exec(problems[0].message);
    onTestFinished(() => rmSync(folder, { recursive: true }));
    expect([status, artifacts.files["a.raw.json"].length < 2000]).toEqual(["blocked", true]);
    const kept = readFileSync(join(folder, "a.raw.json"), "utf8");
    expect([kept.length > MAX_FILE_BYTES, Object.keys(JSON.parse(kept).steps).length]).toEqual([true, 12]);
  });
});
