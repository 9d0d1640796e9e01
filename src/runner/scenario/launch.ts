import { resolve } from "node:path";
import * as z from "zod";
import { type Command, commandSchema } from "../../core/formats/values.ts";
import type { ProcessOptions } from "../process/launcher.ts";
import { toArgv } from "./command.ts";
import type { Scenario } from "./scenario.ts";
import { expand } from "./variables.ts";

/** YAML reads `8080` and `true` as a number and a boolean; here they are text. */
export const textMapSchema = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

/** The keys of every step that starts a process. */
export const launchKeys = {
  command: commandSchema.describe("A list is argv; a string goes to the shell."),
  cwd: z.string().optional().describe("The working folder, relative to the workspace."),
  env: textMapSchema.optional().describe("Variables added to the environment."),
};

export interface Launch {
  command: Command;
  cwd?: string;
  env?: Record<string, string>;
}

/** Lets `run: [a, b]` stand for `run: {command: [a, b]}`. */
export const commandShorthand = (value: unknown) =>
  typeof value === "string" || Array.isArray(value) ? { command: value } : value;

/** The arguments of `startProcess` for a step's unexpanded options. */
export function launch(options: Launch, scenario: Scenario, lookup = scenario.lookup): [string[], ProcessOptions] {
  const cwd = resolve(scenario.workspace, expand(options.cwd ?? ".", lookup));
  const env = { ...scenario.env, ...expand(options.env, lookup) };
  return [toArgv(options.command, lookup), { context: scenario.job.context, cwd, env, defer: scenario.defer }];
}
