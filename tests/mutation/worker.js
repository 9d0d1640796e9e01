// Runs the tests once to learn what each covers, then tries each mutant that it is sent.
import { Script } from "node:vm";
import { parentPort, workerData } from "node:worker_threads";
import { collect, compile } from "./light-vitest.js";
import { SLOW_TESTS } from "./scope.js";

/** The instrumented code reads `activeMutant` here, and counts what it reaches. */
const stryker = { mutantCoverage: { static: {}, perTest: {} } };
globalThis.__stryker__ = stryker;

// A deadline starts a thread, which costs more than the check, and on a busy machine could pass for a kill.
const { runInContext } = Script.prototype;
Script.prototype.runInContext = function (context) {
  return runInContext.call(this, context);
};

function takeCoverage() {
  const reached = new Map(Object.entries(stryker.mutantCoverage.static));
  stryker.mutantCoverage.static = {};
  return reached;
}

async function measure(file) {
  const all = await collect(file);
  const onLoad = takeCoverage();
  const tests = [];
  for (const [index, { name, run }] of all.entries()) {
    if (SLOW_TESTS.test(name)) continue;
    const start = performance.now();
    await run().catch((cause) => Promise.reject(new Error(`${file}: "${name}" fails with no mutant`, { cause })));
    tests.push({ index, took: performance.now() - start, reached: takeCoverage() });
  }
  return { file, onLoad, tests };
}

async function fails(file, tests, mutant) {
  // The instrumented code throws at this limit, which ends an endless loop.
  const hitLimit = 5000 + 20 * tests.reduce((sum, { reached }) => sum + (reached.get(mutant) ?? 0), 0);
  Object.assign(stryker, { activeMutant: mutant, hitCount: 0, hitLimit });
  let current = tests[0];
  try {
    const all = await collect(file);
    for (current of tests) await all[current.index].run();
    return undefined;
  } catch {
    return current;
  }
}

async function tryMutant({ id, lastKiller }) {
  const plans = suites
    .map(({ file, onLoad, tests }) => ({
      file,
      tests: tests.filter(({ reached }) => onLoad.has(id) || reached.has(id)),
    }))
    .filter(({ tests }) => tests.length);
  // Files that reach the mutant often and cheaply come first.
  const cost = ({ file, tests }) =>
    file === lastKiller ? 0 : (20 + tests.reduce((sum, { took }) => sum + took, 0)) / tests.length;
  for (const { file, tests } of plans.sort((a, b) => cost(a) - cost(b))) {
    const killer = await fails(file, tests, id);
    if (!killer) continue;
    // A test that leans on an earlier one would seem to kill every mutant.
    killer.standsAlone ??= !(await fails(file, [killer], undefined));
    if (killer.standsAlone) return { status: "killed", killer: file };
  }
  return { status: plans.length ? "survived" : "not covered" };
}

for (const file of workerData.testFiles) await compile(file, workerData.instrumented);
const suites = workerData.suites ?? [];
if (!workerData.suites) for (const file of workerData.testFiles) suites.push(await measure(file));
parentPort.on("message", async (mutant) => parentPort.postMessage(await tryMutant(mutant)));
parentPort.postMessage(suites);
