import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../src/core/formats/config.ts";
import { parseSpec } from "../../src/core/formats/spec.ts";
import { parseCriteria } from "../../src/core/grading/criteria.ts";
import { grade } from "../../src/core/grading/grade.ts";
import { whyNotApplicable } from "../../src/core/rules/needs.ts";
import { localLauncher } from "../../src/runner/process/launcher.ts";
import { runJob } from "../../src/runner/run-job.ts";
import { findTarget } from "../../src/suite/targets.ts";
import { testContext } from "../support/context.js";
import { isRunning, rawOf, scratchFolder } from "../support/run-job.js";

const project = fileURLToPath(new URL("../..", import.meta.url));
const toy = `exec node "${project}/tests/support/toy-repl.js"`;

function suiteAt(folder, target, driver) {
  const suite = join(project, folder);
  const settings = { target, driver, backend: "anthropic", tier: "scripted" };
  return { suite, slugs: readdirSync(join(suite, "scenarios")).sort(), settings };
}

/** Runs a suite against a shell script, which first notes its own pid and that of a child. */
async function runSuite({ suite, slugs, settings }, script, deadlines) {
  const checkout = scratchFolder({
    "agent.sh": `sleep 600 &\nprintf '%s\\n' $$ $! >> "$(dirname "$0")/pids"\n${script}\n`,
    pids: "",
  });
  const config = parseConfig(readFileSync(join(suite, "ft.yaml")), "ft.yaml");
  Object.assign(config.targets[settings.target], deadlines);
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
  ["only prints the model's text", `${toy} "$@"`, { startTimeout: 120_000, patience: 2000 }],
])("an agent that %s fails all 22 scenarios and leaves no process", async (_, script, deadlines) => {
  const { results, pids } = await runSuite(suiteAt("tests/functional", "agent"), script, deadlines);
  expect(results).toHaveLength(22);
  // The criteria themselves must fail, not only the run.
  expect(results.filter(({ status, failed }) => status === "blocked" || !failed.some((id) => id !== "RUN"))).toEqual(
    [],
  );
  expect(pids.length).toBeGreaterThan(0);
  expect(pids.filter(isRunning)).toEqual([]);
});

describe.each([
  ["screen", `${toy} "$@"`],
  ["headless", `${toy} "$(cat)"`],
])("under the %s driver", (driver, parrot) => {
  const core = suiteAt("suites/core", "ft-agent", driver);
  const target = findTarget(parseConfig(undefined, "ft.yaml"), "ft-agent");
  const specOf = (slug) => parseSpec(readFileSync(join(core.suite, "scenarios", slug, "spec.md")), "spec.md");
  const applying = core.slugs.filter((slug) => !whyNotApplicable(specOf(slug), target, core.settings));
  // The first two digits give a scenario's topic. FT_ALL_CORE=1 runs them all.
  const firstOfTopic = (slug) => applying.find((other) => other.startsWith(slug.slice(0, 2))) === slug;
  const slugs = process.env.FT_ALL_CORE ? applying : applying.filter(firstOfTopic);

  test.each([
    ["exits at once", "exit 0", { startTimeout: 120_000 }],
    ["hangs", "trap '' HUP INT TERM; exec sleep 600", { startTimeout: 300, patience: 300 }],
    ["only prints the model's text", parrot, { startTimeout: 120_000, patience: 2000 }],
  ])("an agent that %s fails a core scenario of each topic", async (_, script, deadlines) => {
    const { results, pids } = await runSuite({ ...core, slugs }, script, {
      ...deadlines,
      version: { args: undefined },
    });
    expect(results.length).toBeGreaterThan(4);
    expect(results.filter(({ status, failed }) => status === "blocked" || !failed.some((id) => id !== "RUN"))).toEqual(
      [],
    );
    expect(pids.filter(isRunning)).toEqual([]);
  });
});
