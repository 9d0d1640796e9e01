// Plants each fault in a build of ft-agent, and reports whether the core suite catches it. Needs `npm run build`.
// Usage: node tests/faults/run.js [--likely] [name or kind…]. With --likely, only the likely scenarios run.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { FAULTS, plant, ROOT } from "./faults.js";

const SUITE = "suites/core";
const DRIVERS = ["screen", "headless"];
const SCENARIOS = readdirSync(join(ROOT, SUITE, "scenarios")).map((slug) => Number.parseInt(slug, 10));

/** Builds the agent as scripts/build.js does, with one file's text replaced if `change` is given. */
async function buildAgent(outdir, change) {
  const planter = {
    name: "plant",
    setup: (bundler) =>
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
        path === change?.path ? { contents: change.contents, loader: "ts" } : undefined,
      ),
  };
  await build({
    absWorkingDir: ROOT,
    entryPoints: ["src/ft-agent/main.ts"],
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    banner: {
      js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
    },
    plugins: [planter],
    logLevel: "error",
  });
  return join(outdir, "main.mjs");
}

/** The scenarios that are not OK, each as a line that says why. */
function failures(agent, driver, scenarios) {
  const options = ["--target", "ft-agent", "--agent", `node "${agent}"`, "--driver", driver, "--jobs", "1"];
  const args = ["bin/ft.js", "--dir", SUITE, "--json", "run", ...scenarios.map(String), ...options];
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8", maxBuffer: 2 ** 26 });
  const results = stdout && JSON.parse(stdout).scenarios;
  if (!results) throw new Error(`ft gave no results.\n${stdout}${stderr}`);
  return results
    .filter(({ status, message }) => status !== "OK" && !message.startsWith("Not applicable"))
    .map(({ slug, status, message, assertions = [] }) => {
      const ids = assertions.filter((each) => each.status === "FAIL").map(({ id }) => id);
      return { slug, status, why: `${slug} (${driver}) ${status} ${ids.join(" ") || message.split("\n")[0]}` };
    });
}

function firstCatch(agent, likely, others) {
  // A blocked run has no verdict, so it shows nothing about the fault.
  const catches = (driver, scenarios) => failures(agent, driver, scenarios).filter(({ status }) => status === "FAIL");
  for (const driver of DRIVERS) {
    const [found] = catches(driver, likely);
    if (found) return found.why;
  }
  for (const driver of others.length > 0 ? DRIVERS : []) {
    // A failure where none was expected must repeat, so that a busy machine cannot pass for a catch.
    const found = catches(driver, others).find(({ slug }) => catches(driver, [slug]).length > 0);
    if (found) return found.why;
  }
  return undefined;
}

function choose(names) {
  const unknown = names.find((word) => !FAULTS.some(({ name, kind }) => word === name || word === kind));
  if (unknown) throw new Error(`No fault or kind is named ${unknown}. See tests/faults/faults.yaml.`);
  return FAULTS.filter(({ name, kind }) => names.length === 0 || names.includes(name) || names.includes(kind));
}

async function measure(faults, scenarios, folder, onlyLikely) {
  const changes = faults.map(plant);
  const unchanged = await buildAgent(join(folder, "unchanged"));
  const broken = DRIVERS.flatMap((driver) => failures(unchanged, driver, scenarios)).map(({ why }) => why);
  if (broken.length > 0) throw new Error(`The unchanged agent fails, so a catch means nothing:\n${broken.join("\n")}`);
  console.log(`The unchanged agent passes ${scenarios.length} scenarios.`);

  const misses = [];
  for (const [index, { name, kind, likely }] of faults.entries()) {
    const agent = await buildAgent(join(folder, name), changes[index]);
    const others = onlyLikely ? [] : scenarios.filter((number) => !likely.includes(number));
    const why = firstCatch(agent, likely, others);
    rmSync(join(folder, name), { recursive: true });
    if (!why) misses.push(faults[index]);
    console.log(`${why ? "caught" : "MISSED"}  ${kind.padEnd(12)}  ${name.padEnd(36)}  ${why ?? ""}`.trimEnd());
  }
  return misses;
}

const started = Date.now();
const folder = mkdtempSync(join(tmpdir(), "ft-faults-"));
try {
  const { values, positionals } = parseArgs({ allowPositionals: true, options: { likely: { type: "boolean" } } });
  const faults = choose(positionals);
  const scenarios = values.likely ? [...new Set(faults.flatMap(({ likely }) => likely))] : SCENARIOS;
  const misses = await measure(faults, scenarios, folder, values.likely);
  const caught = faults.length - misses.length;
  console.log(`Caught ${caught} of ${faults.length} faults in ${Math.round((Date.now() - started) / 1000)} s.`);
  process.exitCode = misses.every(({ missed }) => missed) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
