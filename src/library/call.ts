// Runs a command for a caller in the same process. The options go through the command's own flags, so the two cannot differ.
import { resolve } from "node:path";
import { Command } from "commander";
import type { Chosen, Event } from "../../types/index.js";
import { loadCommand } from "../cli/command-table.ts";
import { explainError } from "../cli/common/command.ts";
import type { Caller } from "../cli/terminal/progress.ts";
import type { JobEvent } from "../runner/scenario/job.ts";
import { createContext } from "../util/context.ts";
import { invalid } from "../util/errors.ts";
import { parseExactJson, stringifyJson } from "../util/json.ts";

const PATHS = ["out", "evidence", "rulings", "actions"];

/** These would never end. */
const NOT_OFFERED = ["watch", "interval"];

function toFlags(options: object, command: Command, cwd: string): string[] {
  return Object.entries(options).flatMap(([key, given]) => {
    const option = command.options.find((one) => one.attributeName() === key && !NOT_OFFERED.includes(key));
    if (!option) throw invalid(`${command.name()}() has no option "${key}"`, "See ft's docs/library.md.");
    return [given].flat().flatMap((value) => {
      if (value === undefined || value === false) return [];
      return value === true && !option.required
        ? `${option.long}`
        : `${option.long}=${PATHS.includes(key) ? resolve(cwd, value) : value}`;
    });
  });
}

/** A caller in JavaScript may give one name, or a number. An empty list must not come to mean all of them. */
export function wordsOf(scenarios: Chosen["scenarios"]): string[] | undefined {
  if (scenarios?.length === 0) throw invalid("`scenarios` is empty", "Name some, or leave it out for all.");
  return scenarios === undefined ? undefined : [scenarios].flat().map(String);
}

function toEvent(event: JobEvent): Event | undefined {
  if (event.type !== "finished") return event.type === "interrupted" ? undefined : event;
  return { type: "finished", slug: event.slug, durationMs: event.durationMs, status: event.artifacts.outcome.status };
}

export async function callCommand(name: string, given: Chosen = {}): Promise<unknown> {
  const { cwd: folder = ".", env = process.env, signal, onEvent, scenarios, ...options } = given;
  signal?.throwIfAborted();
  const cwd = resolve(folder);
  const [end, interruption] = [new AbortController(), new AbortController()];
  const unfinished: Promise<unknown>[] = [];
  const stop = (reason: unknown) => {
    interruption.abort(reason);
    void Promise.allSettled(unfinished).then(() => end.abort(reason));
  };
  const emit = (event: Event | undefined) => {
    try {
      if (event && !interruption.signal.aborted) Promise.resolve(onEvent?.(event)).catch(stop);
    } catch (error) {
      stop(error);
    }
  };
  const context: Caller = {
    ...createContext({
      cwd,
      env: { ...env },
      signal: end.signal,
      interrupted: interruption.signal,
      finishFirst: (work) => void unfinished.push(work),
      notice: (text) => emit({ type: "notice", text }),
    }),
    listen: (event) => emit(toEvent(event)),
  };
  const [onAbort, onExit] = [() => stop(signal?.reason), () => end.abort()];
  signal?.addEventListener("abort", onAbort);
  process.once("exit", onExit);
  try {
    const { define, run } = await loadCommand(name);
    const command = new Command(name)
      .option("--dir <folder>")
      .exitOverride()
      .configureOutput({ outputError() {} });
    define(command);
    const words = wordsOf(scenarios) ?? (command.registeredArguments.length ? ["all"] : []);
    command.parse([...toFlags(options, command, cwd), "--", ...words], { from: "user" });
    const { json } = await run(command.args, { ...command.opts(), json: true }, context);
    interruption.signal.throwIfAborted();
    return parseExactJson(stringifyJson(json));
  } catch (error) {
    throw interruption.signal.aborted ? interruption.signal.reason : explainError(error, name);
  } finally {
    await Promise.allSettled(unfinished);
    end.abort();
    signal?.removeEventListener("abort", onAbort);
    process.off("exit", onExit);
  }
}
