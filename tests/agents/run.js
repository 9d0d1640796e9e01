// node tests/agents/run.js [--quick] [--sandbox] [--target NAME]... [--driver NAME]... [--out FOLDER] [SCENARIO...]
// Runs the core suite on the real agents, and compares each result with the table in docs/core-suite.md.
// --quick is what CI runs: a few scenarios and the example, on three agents. Run install.js first.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { findIsolation, giveUp, node22, works } from "../support/third-party.js";
import { cellOf, readResults } from "./results.js";

const QUICK = { targets: ["claude", "codex", "gemini"], scenarios: ["104", "122", "135"] };
const root = fileURLToPath(new URL("../..", import.meta.url));
const several = { type: "string", multiple: true };
const { values: flags, positionals } = parseArgs({
  options: {
    quick: { type: "boolean" },
    sandbox: { type: "boolean" },
    target: several,
    driver: several,
    out: { type: "string" },
  },
  allowPositionals: true,
});
const documented = readResults(readFileSync(join(root, "docs/core-suite.md"), "utf8"));
const targets = flags.target ?? (flags.quick ? QUICK.targets : documented.targets);
const drivers = flags.driver ?? ["screen", "headless"];
const scenarios = positionals.length ? positionals : flags.quick ? QUICK.scenarios : ["all"];

function runColumn(suite, target, driver, selected) {
  const home = mkdtempSync(join(tmpdir(), "ft-agents-"));
  try {
    symlinkSync(target === "qwen" ? node22() : process.execPath, join(home, "node"));
    const bins = ["agents", "claude-client"].map((folder) => join(root, "tests", folder, "node_modules/.bin"));
    const env = { HOME: home, LANG: "C.UTF-8", PATH: [home, ...bins, process.env.PATH].join(delimiter) };
    const out = flags.out ? ["--out", resolve(flags.out, suite, `${target}-${driver}`)] : [];
    const ft = ["bin/ft.js", "run", ...selected, "--dir", suite, "--target", target, "--driver", driver, "--json"];
    const [program, ...args] = [
      ...isolation,
      process.execPath,
      ...ft,
      "--jobs",
      "2",
      ...out,
      ...(flags.sandbox ? ["--sandbox"] : []),
    ];
    const { stdout, stderr } = spawnSync(program, args, { cwd: root, env, encoding: "utf8", maxBuffer: 2 ** 28 });
    return JSON.parse(stdout || "{}").scenarios ?? giveUp(`ft gave no results for ${target}:\n${stdout}${stderr}`);
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

/** Prints a column's tally and each surprise, and gives the number of those. */
function compare(name, rows, expectedOf) {
  const count = (mark) => rows.filter((row) => cellOf(row) === mark).length;
  const failed = rows.length - count("OK") - count("N/A");
  console.log(`${name}: ${count("OK")} OK, ${failed} FAIL, ${count("N/A")} N/A`);
  const surprises = rows.filter((row) => cellOf(row) !== expectedOf(row));
  for (const row of surprises) {
    console.log(`  ${row.slug} is ${cellOf(row)}, and should be ${expectedOf(row)}. ${row.message}`);
    for (const { id, status, note } of row.assertions ?? []) if (status !== "OK") console.log(`    ${id}: ${note}`);
  }
  return surprises.length;
}

if (targets.some((target) => ["opencode", "pi"].includes(target)) && !works(["rg", "--version"]))
  giveUp("opencode and pi search with ripgrep. Install it, so that rg is on PATH.");
const isolation = findIsolation();
let surprises = 0;
for (const target of targets) {
  for (const driver of drivers) {
    const began = performance.now();
    const rows = runColumn("suites/core", target, driver, scenarios);
    const seconds = Math.round((performance.now() - began) / 1000);
    const version = rows.find((row) => row.agentVersion)?.agentVersion;
    const expectedOf = ({ slug }) => documented.cell(slug, target, driver);
    surprises += compare(`${target} ${version}, ${driver}, ${seconds} s`, rows, expectedOf);
  }
  if (QUICK.targets.includes(target) && !positionals.length)
    surprises += compare(
      `${target}, the example`,
      runColumn("examples/on-agents", target, drivers.at(-1), []),
      () => "OK",
    );
}
console.log(surprises ? `${surprises} results differ from docs/core-suite.md.` : "All is as docs/core-suite.md says.");
process.exitCode = surprises ? 1 : 0;
