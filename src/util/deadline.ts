import { createContext, Script } from "node:vm";
import { codeOf } from "./errors.ts";

export class DeadlinePassed extends Error {}

let runner: { script: Script; context: { work?: () => unknown } } | undefined;

/** Stops synchronous work, a backtracking pattern included, which no timer could interrupt. */
export function withDeadline<T>(work: () => T, milliseconds: number): T {
  runner ??= { script: new Script("work()"), context: createContext({}) };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: milliseconds });
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new DeadlinePassed(`stopped after ${milliseconds / 1000} s`);
  } finally {
    runner.context.work = undefined;
  }
}
