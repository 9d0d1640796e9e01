// Mutation testing of the code that decides a verdict: npm run test:mutation [-- [--survivors] [--workers N] [PART-OF-A-PATH…]]
// `--survivors` tries only what the last run did not kill.
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { Instrumenter } from "@stryker-mutator/instrumenter";
import { globSync } from "tinyglobby";
import { SOURCES, TESTS } from "./scope.js";

const TIMEOUT_MS = 30_000;
const LAST_RUN = new URL("last-run.json", import.meta.url);
const { values, positionals } = parseArgs({
  options: { survivors: { type: "boolean" }, workers: { type: "string", default: "2" } },
  allowPositionals: true,
});

function readSource(entry) {
  const [name, only] = entry.split("#");
  const content = readFileSync(name, "utf8");
  if (!only) return { name, content, mutate: true };
  const lines = content.split("\n");
  const line = lines.findIndex((text) => text.includes(`function ${only}(`));
  if (line < 0) throw new Error(`${name} has no function ${only}. Mend tests/mutation/scope.js.`);
  return {
    name,
    content,
    mutate: [{ start: { line, column: 0 }, end: { line: lines.indexOf("}", line), column: 1 } }],
  };
}

const sources = SOURCES.filter((entry) => !positionals.length || positionals.some((part) => entry.includes(part))).map(
  readSource,
);
const quiet = { info() {}, debug() {}, warn: console.warn, isDebugEnabled: () => false, isInfoEnabled: () => false };
const options = { plugins: null, excludedMutations: ["StringLiteral"], ignorers: [] };
const { files, mutants } = await new Instrumenter(quiet).instrument(sources, options);

const workerData = {
  testFiles: globSync(TESTS, { absolute: true }).sort(),
  instrumented: new Map(files.map(({ name, content }) => [resolve(name), content])),
};

async function startWorker() {
  const resourceLimits = { maxOldGenerationSizeMb: 1024 };
  const worker = new Worker(new URL("worker.js", import.meta.url), { workerData, resourceLimits });
  [workerData.suites] = await once(worker, "message");
  return worker;
}

const oneLine = (code) => code.replace(/\s+/g, " ").slice(0, 90);

function describe({ id, fileName, location: { start, end }, replacement }) {
  const { content } = sources.find(({ name }) => name === fileName);
  const lines = content.split("\n").slice(start.line, end.line + 1);
  const original = lines.with(-1, lines.at(-1).slice(0, end.column)).join("\n").slice(start.column);
  const key = JSON.stringify([fileName, start, original, replacement]);
  return {
    id,
    key,
    place: `${fileName}:${start.line + 1}`,
    change: `${oneLine(original)}  =>  ${oneLine(replacement)}`,
  };
}

const results = existsSync(LAST_RUN) ? JSON.parse(readFileSync(LAST_RUN, "utf8")) : {};
const all = mutants.filter(({ status }) => status !== "Ignored").map(describe);
const queue = all.filter(({ key }) => !values.survivors || results[key]?.status !== "killed");

async function drain(worker) {
  for (let mutant = queue.shift(); mutant; mutant = queue.shift()) {
    const { id, key, place, change } = mutant;
    worker.postMessage({ id, lastKiller: results[key]?.killer });
    try {
      [results[key]] = await once(worker, "message", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    } catch {
      results[key] = { status: "hung or crashed" };
      await worker.terminate();
      worker = await startWorker();
    }
    if (results[key].status !== "killed") console.log(`${place} ${results[key].status}: ${change}`);
  }
  await worker.terminate();
}

process.on("SIGINT", () => process.exit(130));
process.on("exit", () => writeFileSync(LAST_RUN, JSON.stringify(results)));

// The first worker measures the coverage for all.
const first = await startWorker();
const others = Array.from({ length: Number(values.workers) - 1 }, () => startWorker().then(drain));
await Promise.all([drain(first), ...others]);

const tally = {};
for (const { key } of all) tally[results[key].status] = (tally[results[key].status] ?? 0) + 1;
console.log(`${all.length} mutants in ${sources.length} files:`, tally);
