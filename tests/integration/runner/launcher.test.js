import { join } from "node:path";
import { expect, test } from "vitest";
import { localLauncher } from "../../../src/runner/process/launcher.ts";
import { STEP_KINDS } from "../../../src/runner/steps/step-kinds.ts";
import { PACKAGE_ROOT } from "../../../src/util/package.ts";
import { testContext } from "../../support/context.js";
import { runSteps } from "../../support/run-job.js";

const node = (file, ...args) => [process.execPath, join(PACKAGE_ROOT, file), ...args];
const [MCP, TOY] = [node("tests/support/odd-mcp-server.js"), node("tests/support/toy-repl.js")];
const CLAUDE = node("bin/ft-mock-cli.js", `--fixture=${join(PACKAGE_ROOT, "fixtures/claude-code/thinking.ndjson")}`);

const STEPS = {
  needs: "retries",
  fixture: "a",
  write: { "b.txt": "b" },
  files: "*.txt",
  pages: { "/": { body: "a page" } },
  fake: { "GET /": { json: 1 } },
  http: "${steps.fake.url}",
  oauth: {},
  run: 'echo "$LAUNCHED"',
  serve: { command: 'echo "up $LAUNCHED"; sleep 600', ready: { output: "up" } },
  mcp: { command: MCP },
  git: {},
  claude: "Go.",
  agent: {},
  type: "tty",
  wait: {},
  press: { key: "a", within: "1ms" },
  signal: { name: "SIGKILL", until: "exit" },
};

test("a replaced launcher starts every process of every kind of step, and each kind's evidence fits its schema", async () => {
  const seen = [];
  const noting = (way) => (launch, size) => {
    seen.push(`${way}: ${launch.argv.join(" ")}`);
    return localLauncher[way]({ ...launch, env: { ...launch.env, LAUNCHED: "here" } }, size);
  };
  const { run, steps } = await runSteps(
    Object.entries(STEPS).map(([name, options]) => ({ [name]: options })),
    {
      launcher: { ...localLauncher, withPipes: noting("withPipes"), onTerminal: noting("onTerminal") },
      context: testContext({ env: { PATH: process.env.PATH, FT_CLAUDE: CLAUDE.map((word) => `"${word}"`).join(" ") } }),
      config: {
        setup: ['test "$LAUNCHED" = here'],
        targets: { toy: { command: TOY, startTimeout: "2m", capabilities: { retries: true } } },
      },
      files: { "suite/fixtures/a/a.txt": "a" },
    },
  );

  expect(run).toEqual({ status: "completed", problems: [] });
  expect([steps.run.stdout, steps.serve.stdout]).toEqual(["here\n", "up here\n"]);
  const gitCommands = ["init", "init", "add", "commit", "remote", "push", "rev-parse"];
  const expected = [
    'withPipes: /bin/sh -c test "$LAUNCHED"',
    'withPipes: /bin/sh -c echo "$LAUNCHED"',
    'withPipes: /bin/sh -c echo "up',
    `withPipes: ${MCP.join(" ")}`,
    ...gitCommands.map((command) => `withPipes: git ${command}`),
    `withPipes: ${CLAUDE.join(" ")} --version`,
    `withPipes: ${CLAUDE.join(" ")} -p`,
  ];
  expect(seen).toEqual([
    ...expected.map((start) => expect.stringContaining(start)),
    expect.stringMatching(/^onTerminal: .*toy-repl\.js$/s),
  ]);

  for (const [name, kind] of Object.entries(STEP_KINDS)) {
    const { outcome: _, ...evidence } = steps[name];
    expect(kind.evidence.strict().safeParse(evidence).error, name).toBeUndefined();
  }
});
