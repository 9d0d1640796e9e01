import { describe, expect, test } from "vitest";
import { runSteps } from "../../support/run-job.js";

const files = {
  abort: "ulimit -c 0; echo ok; kill -ABRT $$",
  term: "kill -TERM $$",
  "exit-134": "exit 134",
  wrapper: "./abort; exit $?",
};
const programs = {
  write: {
    ...Object.fromEntries(Object.entries(files).map(([name, script]) => [name, `#!/bin/sh\n${script}\n`])),
    "no-interpreter": "#!/usr/bin/env ft-no-such-program\n",
    "plain.txt": "text",
  },
};
const endingOf = async (step) => {
  const { run, steps } = await runSteps([programs, { id: "s", ...step }]);
  return { status: run.status, ...steps.s };
};

describe("a death by signal", () => {
  test.each([
    [["./abort"], "SIGABRT"],
    ["./abort", "SIGABRT"],
    ["./term 2>/dev/null", "SIGTERM"],
    ["cd . && ./abort", "SIGABRT"],
    ["cd . && ./abort 2>/dev/null; exit $?", "SIGABRT"],
    ["./term; exit $?", "SIGTERM"],
    ["./abort; echo done", "SIGABRT"],
    ["./abort && exit 134", "SIGABRT"],
    [["sh", "-ec", "./abort; true"], "SIGABRT"],
    [["bash", "-c", "./abort; true"], "SIGABRT"],
    [["env", "./exit-134"], "SIGABRT"],
    [["./wrapper"], "SIGABRT"],
  ])("behind %j is a crash", async (run, signal) => {
    expect(await endingOf({ run })).toMatchObject({ status: "failed", outcome: "crash", signal });
  });

  // bash says nothing of a pipeline's earlier programs.
  test.runIf(process.platform === "linux")("early in a pipeline is a crash", async () => {
    expect(await endingOf({ run: ["dash", "-c", "./abort | cat"] })).toMatchObject({ exitCode: 0, outcome: "crash" });
  });

  test("may be declared", async () => {
    const ending = await endingOf({ run: "./abort; exit $?", outcome: "crash" });
    expect(ending).toMatchObject({ status: "completed", outcome: "crash", exitCode: 134, stdout: "ok\n" });
  });

  test.each([
    [["./exit-134"], 134],
    ["./exit-134", 134],
    ["echo a; exit 134", 134],
    ["cd . && git status --no-such-flag || git init -q --no-such-flag", 129],
    ["sleep 600 & kill -9 $!; wait; echo done", 0],
    ["yes | head -1", 0],
    ["echo Aborted", 0],
    ["exit 127", 127],
    ["command -v ft-no-such-program >/dev/null || exit 4", 4],
    ["ft-no-such-program || echo fallback", 0],
    ["cat no-such-file | cat", 0],
  ])("is not seen in %j, which completes", async (run, exitCode) => {
    const ending = await endingOf({ run });
    expect(ending).toMatchObject({ status: "completed", exitCode });
    expect(ending.signal).toBeUndefined();
  });
});

test.each([
  { run: "ft-no-such-program" },
  { run: "ft-no-such-program 2>/dev/null" },
  { run: "cd . && ft-no-such-program 2>&1" },
  { run: "ft-no-such-program | wc -l" },
  { run: ["sh", "-c", "ft-no-such-program"] },
  { run: ["env", "ft-no-such-program"] },
  { run: "./plain.txt" },
  { run: ["./plain.txt"] },
  { run: "./no-interpreter" },
  { run: ["./no-interpreter"] },
  { run: "ft-no-such-program", outcome: "crash" },
  { serve: "ft-no-such-program" },
  { mcp: { command: "ft-no-such-program", method: "tools/list" } },
])("a program that cannot start blocks %j", async (step) => {
  expect(await endingOf(step)).toMatchObject({ status: "blocked", problem: expect.stringContaining("cannot start") });
});
