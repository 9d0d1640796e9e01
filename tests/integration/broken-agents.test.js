import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/core/formats/config.ts";
import { parseCriteria } from "../../src/core/grading/criteria.ts";
import { grade } from "../../src/core/grading/grade.ts";
import { localLauncher } from "../../src/runner/process/launcher.ts";
import { runJob } from "../../src/runner/run-job.ts";
import { testContext } from "../support/context.js";
import { isRunning, rawOf, scratchFolder } from "../support/run-job.js";

const project = fileURLToPath(new URL("../..", import.meta.url));
const suite = join(project, "tests/functional");
const slugs = readdirSync(join(suite, "scenarios"));
const settings = { target: "agent", backend: "anthropic", tier: "scripted" };

/** Runs the whole suite against a shell script, which first notes its own pid and that of a child. */
async function runSuite(script, deadlines) {
  const checkout = scratchFolder({
    "agent.sh": `sleep 600 &\nprintf '%s\\n' $$ $! >> "$(dirname "$0")/pids"\n${script}\n`,
    pids: "",
  });
  const config = parseConfig(readFileSync(join(suite, "ft.yaml")), "ft.yaml");
  Object.assign(config.targets.agent, deadlines);
  const job = { project, suite, suiteName: "suite", checkout, config, slugs, settings, inPlace: true, jobs: 6 };
  const results = (
    await runJob({ ...job, context: testContext(), launcher: localLauncher, agent: "sh agent.sh" }, () => {})
  ).map((artifacts) => {
    const criteria = parseCriteria(
      readFileSync(join(suite, "scenarios", artifacts.slug, "expected.md")),
      "expected.md",
    );
    const raws = new Map([["", rawOf(artifacts)]]);
    const given = {
      ids: [...criteria.byId.keys()],
      criteria,
      raws,
      claims: new Map(),
      setting: settings,
      rulings: [],
    };
    const failed = grade(given).filter(({ status }) => status === "FAIL");
    return { slug: artifacts.slug, status: artifacts.outcome.status, failed: failed.map(({ id }) => id) };
  });
  return { results, pids: readFileSync(join(checkout, "pids"), "utf8").split("\n").filter(Boolean).map(Number) };
}

test.each([
  ["exits at once", "exit 0", { startTimeout: 120_000 }],
  ["hangs", "trap '' HUP INT TERM; exec sleep 600", { startTimeout: 1000 }],
  [
    "only prints the model's text",
    `exec node "${project}/tests/support/toy-repl.js" "$@"`,
    { startTimeout: 120_000, patience: 2000 },
  ],
])("an agent that %s fails all 22 scenarios and leaves no process", async (_, script, deadlines) => {
  const { results, pids } = await runSuite(script, deadlines);
  expect(results).toHaveLength(22);
  // The criteria themselves must fail, not only the run.
  expect(results.filter(({ status, failed }) => status === "blocked" || !failed.some((id) => id !== "RUN"))).toEqual(
    [],
  );
  expect(pids.length).toBeGreaterThan(0);
  expect(pids.filter(isRunning)).toEqual([]);
});
