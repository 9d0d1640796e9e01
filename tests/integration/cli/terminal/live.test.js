import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { openTerminal } from "../../../support/pty.js";
import { createRepos, FT, scratchFolder, suiteFiles } from "../../../support/repos.js";
import { manyRows, projectWith } from "../../../support/results.js";

const BUNDLE = join(FT, "../../dist/ft");
const HIDE_CURSOR = "\x1b[?25l";
const SHOW_CURSOR = "\x1b[?25h";
const COLOUR = new RegExp(`${"\x1b"}\\[\\d+m`);

/** The shell outlives ft, and says how ft ended and whether the terminal's modes are as they were. */
function startFt(place, words, { env, program = FT, ...size } = {}) {
  const command = [
    "trap : INT; modes=$(stty -g); echo before",
    `"${process.execPath}" "${program}" ${words}`,
    'echo "ended $? $([ "$modes" = "$(stty -g)" ] && echo in order)"; read line',
  ];
  const terminal = openTerminal(command.join("\n"), { cwd: place.root, env: { ...place.env, ...env }, ...size });
  onTestFinished(terminal.close);
  return terminal;
}

async function expectEnding(terminal, exitCode) {
  expect(await terminal.until(/ended \d+ .*/)).toContain(`ended ${exitCode} in order`);
  expect(terminal.emulator.buffer.active.type).toBe("normal");
  expect(terminal.bytes.lastIndexOf(SHOW_CURSOR)).toBeGreaterThanOrEqual(terminal.bytes.lastIndexOf(HIDE_CURSOR));
}

/** A scenario that runs until the test lets it go. */
function heldScenario() {
  const gate = join(scratchFolder(), "go");
  const steps = `- id: ask\n  run: until [ -e ${gate} ]; do sleep 0.05; done; echo 42`;
  return { steps, release: () => writeFileSync(gate, "") };
}

describe("live progress", () => {
  test("draws on stderr, keeps a bad ending on the screen, and leaves stdout to the result", async () => {
    const { steps, release } = heldScenario();
    const place = projectWith(suiteFiles({ "01-held": { steps }, "02-broken": { steps: "- run: [no-such-program]" } }));
    const terminal = startFt(place, "run --json > ../result.json", { env: { DEV: "true" } });
    expect(await terminal.until(/01-held .* s +ask\n.*1\/2 run/)).toMatch(/! 02-broken \(.*\) blocked: /);
    release();
    await expectEnding(terminal, 4);
    expect(terminal.history()).toMatch(/^before\n! 02-broken[^━]*\nRan 2 scenarios in [\d.]+ s\.\nended 4 in order$/);
    expect(terminal.bytes).toMatch(COLOUR);
    expect(JSON.parse(place.read("../result.json")).scenarios.map(({ status }) => status)).toEqual(["OK", "done"]);
  });

  test("stays within a small screen, obeys NO_COLOR, and is gone after Ctrl+C in ft exec", async () => {
    const { steps } = heldScenario();
    const scenarios = Array.from({ length: 12 }, (_, index) => [`${index + 10}-${"long".repeat(25)}`, { steps }]);
    const { leader, executor } = createRepos(suiteFiles(Object.fromEntries(scenarios)));
    await leader.ft("bridge", "all");
    const terminal = startFt(executor, "exec --jobs 12", { rows: 10, env: { NO_COLOR: "1" } });
    expect(await terminal.until(/and 7 more\n.*0\/12 run/)).toMatch(/^before\n/);
    terminal.type("\x03");
    await expectEnding(terminal, 130);
    expect(terminal.history()).toMatch(/^before\n(\^C)?Ran 0 of 12 scenarios in [\d.]+ s\.\nended/);
    expect(terminal.bytes).not.toMatch(COLOUR);
  });

  test("says that it runs the always steps after Ctrl+C", async () => {
    const [held, cleanUp] = [heldScenario(), heldScenario()];
    const steps = `${held.steps}\n${cleanUp.steps.replace("id: ask", "id: tidy")}\n  always: true`;
    const terminal = startFt(projectWith(suiteFiles({ "01-held": { steps } })), "run");
    await terminal.until(/01-held .* s +ask/);
    terminal.type("\x03");
    await terminal.until(/01-held was interrupted\. Running its always steps.* s +tidy/s);
    cleanUp.release();
    await expectEnding(terminal, 130);
  });

  test("counts 1,000 scenarios, and loses none of their bad endings", async () => {
    // The bundled view is given a job's events directly: a thousand real runs would take the suite's whole time.
    const view = join(
      BUNDLE,
      readdirSync(BUNDLE).find((name) => name.startsWith("progress-view")),
    );
    const context = join(scratchFolder(), "context.mjs");
    await build({
      entryPoints: ["src/cli/process-context.ts"],
      outfile: context,
      bundle: true,
      format: "esm",
      platform: "node",
    });
    const script = `
      const { createProcessContext } = await import(${JSON.stringify(context)});
      const { listen } = (await import(${JSON.stringify(view)})).drawProgress(createProcessContext(), 1000);
      for (let n = 1; n <= 1000; n++) listen({ type: "started", slug: n + "-row" });
      for (let n = 1; n <= 900; n++) {
        const outcome = { status: n % 10 ? "completed" : "failed", problems: [{ message: "it crashed" }] };
        listen({ type: "finished", slug: n + "-row", durationMs: 1, artifacts: { outcome } });
        if (n % 100 === 0) await new Promise((resolve) => setTimeout(resolve, 50));
      }`;
    const terminal = startFt(projectWith({ "job.mjs": script }), "", { program: "job.mjs" });
    await terminal.until(/901-row.*and 81 more\n.*900\/1000 run/s);
    terminal.type("\x03");
    await expectEnding(terminal, 130);
    const endings = Array.from({ length: 90 }, (_, index) => `! ${index + 1}0-row (0.0 s) failed: it crashed`);
    expect(terminal.history().match(/.*-row.*/g)).toEqual(endings);
  });

  test("is plain lines in CI, even on a terminal", async () => {
    const terminal = startFt(projectWith(suiteFiles()), "run", { env: { CI: "true" } });
    await expectEnding(terminal, 0);
    expect(terminal.history()).toMatch(/\[1\/1] 01-answer \(.*\) ran\nOK +01-answer/);
    expect(terminal.bytes).not.toContain(HIDE_CURSOR);
  });
});

describe("ft status --watch", () => {
  test("follows the remote's turn and verdicts, outlasts an outage, and moves nothing in the checkout", async () => {
    const { leader, executor, clone, remote } = createRepos({ ...suiteFiles(), "answer.txt": "41\n" });
    const watcher = clone("watcher");
    const checkout = () => watcher.git("rev-parse", "HEAD") + watcher.git("status", "--porcelain");
    const before = checkout();
    const terminal = startFt(watcher, "status --watch --interval 1");
    const piped = watcher.start("status", "--watch", "--interval", "1", { buffer: false });
    onTestFinished(() => piped.kill());
    let log = "";
    piped.stdout.on("data", (data) => {
      log += data;
    });
    const logged = (pattern) => expect.poll(() => log, { timeout: 120_000 }).toMatch(pattern);

    await terminal.until(/leader's turn +origin\/main.*❯ 01-answer +pending/s);
    await logged(/01-answer +pending/);
    await leader.ft("bridge", "all");
    await terminal.until(/executor's turn/);
    await logged(/\nIt is the executor's turn\. 1 pending\n$/);
    await executor.ft("exec");
    await leader.ft("verdict", "all");
    await terminal.until(
      /leader's turn.*❯ 01-answer +FAIL.*A1 +FAIL +\S+expected\.md:4: Expected\s.* equals 42; found 41/s,
    );
    await logged(/01-answer +FAIL.*\nIt is the leader's turn\. 1 FAIL\n$/);
    expect(log).not.toContain("\x1b");

    watcher.git("remote", "set-url", "origin", `${remote.root}-gone`);
    await terminal.until(/Not up to date: could not fetch.*❯ 01-answer +FAIL/s);
    terminal.type("\x03");
    await expectEnding(terminal, 130);
    expect(terminal.history()).toBe("before\nended 130 in order");
    expect(checkout()).toBe(before);
  });

  test("moves through 1,000 rows at 80 columns, with no remote", async () => {
    const place = projectWith(manyRows(1000, "0777-row"));
    const terminal = startFt(place, "status --watch --interval 1");
    await terminal.until(/working tree\n1 FAIL, 999 OK\n── 1 of 1000 .*❯ 0001-row.*q quit$/s);
    const press = (keys, pattern) => terminal.type(keys) ?? terminal.until(pattern);
    await press("\x1b[B", /❯ 0002-row.*seen in 0002-row/s);
    await press("\x1b[6~", /❯ 0012-row/);
    await press("n", /❯ 0777-row +FAIL.*A1 +FAIL +seen in 0777-row/s);
    await press("Gkk", /998 of 1000.*❯ 0998-row.*1000-row/s);
    terminal.resize(50, 12);
    const small = await terminal.until(/^It is the leader's turn.*❯ 0998-row.*seen in 0998-row.*…$/s);
    expect(small.split("\n")).toHaveLength(11);
    place.edit("tests/functional/STATE.md", "leading", "executor");
    await terminal.until(/executor's turn/);
    terminal.type("q");
    await expectEnding(terminal, 0);
  });
});

test("Ink and remark are imported only by the views that use them", () => {
  const sources = new Map(readdirSync(BUNDLE).map((name) => [name, readFileSync(join(BUNDLE, name), "utf8")]));
  const importsOf = (source) => [...source.matchAll(/(?:from|import) ?"\.\/([^"]+)"/g)].map(([, name]) => name);
  const imports = new Map([...sources].map(([name, source]) => [name, importsOf(source)]));
  const loading = (marker) => {
    const holders = new Set([...sources.keys()].filter((name) => sources.get(name).includes(marker)));
    for (const holder of holders) for (const [name, others] of imports) if (others.includes(holder)) holders.add(name);
    return [...holders].map((name) => name.replace(/-\w{8}\.js$/, "")).filter((name) => name !== "chunk");
  };
  expect(loading("ink-root").sort()).toEqual(["progress-view", "status-view"]);
  const withRemark = loading("gfmFootnoteDefinition");
  expect(withRemark).toContain("markdown");
  for (const command of ["status", "run", "exec", "show", "query", "report"]) expect(withRemark).not.toContain(command);
});
