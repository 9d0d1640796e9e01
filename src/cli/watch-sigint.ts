import { closeSync } from "node:fs";
import { Worker } from "node:worker_threads";

/** How long the event loop gets to take a Ctrl+C, before the main thread is broken into. */
const STALL_MS = 400;

/** A launcher such as npx passes on the Ctrl+C that the terminal has just sent to both. */
const ECHO_MS = 25;

const ANSWER = "ft.answerSigint";

// Node gives a worker no signal events, but `breakOnSigint` ends a script on any thread. The script runs inside a
// second one, since SIGINT would kill the process between two scripts.
const WATCHER = `
const { parentPort, workerData: unanswered } = require("node:worker_threads");
const { runInThisContext } = require("node:vm");
let last = -Infinity;

function runUntilSigint(work) {
  globalThis.work = work;
  try {
    runInThisContext("work()", { breakOnSigint: true });
  } catch (error) {
    if (error.code !== "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw error;
    if (performance.now() - last < ${ECHO_MS}) return;
    last = performance.now();
    Atomics.store(unanswered, 0, 1);
    parentPort.postMessage("");
  }
}

function watch() {
  if (Atomics.wait(unanswered, 0, 1, ${STALL_MS}) === "timed-out" && process.features.inspector) {
    const session = new (require("node:inspector").Session)();
    session.connectToMainThread();
    session.post("Runtime.evaluate", { expression: 'globalThis[Symbol.for("${ANSWER}")]()' });
    session.disconnect();
  }
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
}

for (;;) runUntilSigint(() => { for (;;) runUntilSigint(watch); });
`;

/**
 * Calls `handle` on Ctrl+C, even in the middle of synchronous work such as a backtracking pattern, where a listener
 * would wait for that work to end. A thread takes the signal, and if the event loop does not answer, it has V8 run
 * `handle` on top of the busy code, through an in-process inspector session. No port is opened. The caller keeps
 * an ordinary listener for the moment until the thread has started.
 */
export function watchSigint(handle: () => void): void {
  const unanswered = new Int32Array(new SharedArrayBuffer(4));
  const answer = () => {
    if (!Atomics.exchange(unanswered, 0, 0)) return;
    Atomics.notify(unanswered, 0);
    handle();
  };
  // On an exit during the session, Node would print that it waits for a debugger.
  const silence = () => closeSync(2);
  Reflect.set(globalThis, Symbol.for(ANSWER), () => {
    process.on("exit", silence);
    answer();
    process.off("exit", silence);
  });
  new Worker(WATCHER, { eval: true, workerData: unanswered, execArgv: [], env: {}, stdout: true, stderr: true })
    .on("message", answer)
    .on("error", () => process.removeAllListeners("SIGINT").on("SIGINT", handle))
    .unref();
}
