import { resolve } from "node:path";
import { afterAll, describe, test } from "vitest";
import type { RunResult } from "../../types/index.js";
import type * as declared from "../../types/vitest.js";
import { formatResults } from "../cli/terminal/results.ts";
import { selectScenarios } from "../commands/local-run/select.ts";
import { describeNothingApplied, type RowResult } from "../core/rules/mark.ts";
import { locateSuite } from "../suite/locate.ts";
import { createContext } from "../util/context.ts";
import { EXIT } from "../util/errors.ts";
import { wordsOf } from "./call.ts";
import { run } from "./index.ts";

/** The stack would only point into ft. */
const failure = (message: string) => Object.assign(new Error(message), { stack: message });

/** Vitest does not stop a test at Ctrl+C: its worker dies. Here that death waits until the run has cleaned up. */
function cleaningUpAtCtrlC<T>(running: Promise<T>, stopping: AbortController): Promise<T> {
  let received: NodeJS.Signals | undefined;
  const stop = (signal: NodeJS.Signals) => {
    received = signal;
    stopping.abort();
  };
  const signals = ["SIGINT", "SIGTERM"] as const;
  for (const signal of signals) process.on(signal, stop);
  return running.finally(() => {
    for (const signal of signals) process.off(signal, stop);
    if (received) process.kill(process.pid, received);
  });
}

export const testScenarios: typeof declared.testScenarios = ({ tag, scenarios, ...options } = {}) => {
  const stopping = new AbortController();
  const { signal } = stopping;
  const context = createContext({ cwd: resolve(options.cwd ?? "."), env: process.env, signal, notice() {} });
  const suite = locateSuite(context, options.dir);
  const slugs = selectScenarios(suite, { words: wordsOf(scenarios) ?? [], tag: [tag ?? []].flat() });

  describe(suite.name, () => {
    let running: Promise<RunResult> | undefined;
    afterAll(async () => {
      stopping.abort();
      await running?.catch(() => {});
    }, 0);
    for (const slug of slugs) {
      // ft's own deadlines apply.
      test(slug, { timeout: 0 }, async ({ task, skip, annotate, signal: cancelled }) => {
        cancelled?.addEventListener("abort", () => stopping.abort());
        const selected = task.suite?.tasks.filter(({ mode }) => mode === "run").map(({ name }) => name);
        running ??= cleaningUpAtCtrlC(run({ ...options, scenarios: selected, signal }), stopping);
        const result = await running;
        const rows = result.scenarios.filter((row) => row.slug === slug);
        const applying = rows.filter((row) => !row.notApplicable);
        if (result.nothingApplied) throw failure(describeNothingApplied());
        if (!applying.length) return skip(rows[0]?.notApplicable);
        const failed = applying.filter(({ exitCode }) => exitCode !== EXIT.ok);
        if (failed.length) throw failure(formatResults(failed as RowResult[]));
        for (const warning of applying.flatMap(({ warnings = [] }) => warnings)) await annotate?.(warning, "warning");
      });
    }
  });
};
