import { statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, resolve } from "node:path";
import { parse } from "shell-quote";
import type { Command } from "../../core/formats/values.ts";
import type { Environment } from "../../util/context.ts";
import type { Program } from "../process/processes.ts";
import { toArgv } from "../scenario/command.ts";
import type { Lookup } from "../scenario/variables.ts";

/** A shell string takes a step's arguments at its end. */
export const programOf = (command: Command, lookup: Lookup): Program => ({
  argv: typeof command === "string" ? [...toArgv(`${command.trim()} "$@"`, lookup), "sh"] : toArgv(command, lookup),
  env: {},
});

/** Later values win, but search paths such as PYTHONPATH add up, the later ones in front. */
export function mergeEnvironments(...layers: Program["env"][]): Record<string, string> {
  const merged: Record<string, string> = {};
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    merged[name] = /^(PYTHON|NODE_)?PATH$/.test(name) && merged[name] ? value + delimiter + merged[name] : value;
  }
  return merged;
}

function entryAt(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The words of a command, or nothing when it needs a shell: for a pipe, a glob, `&&` or `$(…)`. */
function plainWords(command: string, lookup: Lookup, host: Environment): string[] | undefined {
  if (/`|\$\(/.test(command)) return undefined;
  try {
    const words = parse(command, (name) => String(lookup(name) ?? host[name] ?? ""));
    return words.every((word) => typeof word === "string") ? words : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Reads `--agent "COMMAND"` as the user meant it. The agent runs in a throwaway folder with another HOME, so paths
 * that exist under one of `bases`, or under `~`, are made absolute.
 */
export function readAgentCommand(command: string, bases: string[], lookup: Lookup, host: Environment): Program {
  const words = plainWords(command, lookup, host);
  if (!words) return programOf(command, lookup);
  const find = (word: string) =>
    bases.map((base) => resolve(base, word.replace(/^~(?=\/|$)/, homedir()))).find((path) => word && entryAt(path));

  const env: Record<string, string> = {};
  if (words[0] === "env" && words[1]?.includes("=")) words.shift();
  while (/^[A-Za-z_]\w*=/.test(words[0] ?? "")) {
    const [name = "", value = ""] = (words.shift() as string).split(/=(.*)/s);
    const isPath = name.endsWith("PATH") || value.includes("/");
    const parts = value.split(delimiter).map((part) => (isPath && find(part)) || part);
    env[name] = parts.join(delimiter);
  }

  // A bare word is a path only if it names a file with an extension: `python` may also be a folder there.
  const argv = words.map((word, index) => {
    const path = find(word);
    return path && (word.includes("/") || (index > 0 && word.includes(".") && !word.startsWith("-"))) ? path : word;
  });

  // `python -m package` looks in the folder where it was typed.
  const module = words.includes("-m") ? words[words.indexOf("-m") + 1]?.split(".")[0] : undefined;
  const source = module && (find(module) ?? find(`${module}.py`));
  return { argv, env: source ? mergeEnvironments(env, { PYTHONPATH: dirname(source) }) : env };
}
