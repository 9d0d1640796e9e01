import { statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { type Command, InvalidArgumentError, Option } from "commander";
import { BACKENDS, DRIVERS, LLM_NAMES, TIERS } from "../../core/formats/settings.ts";
import { FileError } from "../../util/errors.ts";
import { readIfPresent } from "../../util/files.ts";

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1.");
}

export const llmOption = (flag: string, description: string) =>
  new Option(`${flag} <llm>`, description).choices(LLM_NAMES);

export const judgeOption = () => llmOption("--judge", "let a model rule on the prose IDs");

export const showSealedOption = () => new Option("--show-sealed", "print the notes of sealed criteria too");

export const tierOption = () =>
  new Option("--tier <tier>", "where model replies come from (default: scripted)").choices(TIERS);

/** What a handoff records. */
export function addSettings(command: Command): Command {
  return command
    .option("--target <name>", "a target of ft.yaml, or a built-in one (default: the first of ft.yaml)")
    .addOption(new Option("--backend <backend>", "the model API that the system speaks").choices(BACKENDS))
    .addOption(new Option("--driver <driver>", "how ft talks to an agent").choices(DRIVERS))
    .addOption(tierOption());
}

/** How scenarios are run, for `exec` and `run`. */
export function addRunning(command: Command): Command {
  return command
    .option("--jobs <n>", "scenarios at a time", wholeNumber)
    .option("--in-place", "use the checkout's existing build, and skip the set-up commands")
    .option("--sandbox", "confine every process of a scenario, with bubblewrap")
    .addOption(llmOption("--with", "let an LLM follow the specs that have no steps"))
    .option("--record", "save a live run for --tier replay");
}

export const addSource = (command: Command) =>
  command
    .option("--from <folder>", "read a folder kept by `ft run --out`, not the suite's reports")
    .addOption(new Option("--last", "read the last `ft run` on this machine").conflicts("from"));

/** For the commands that look at one run of one scenario. */
export const addRunChoice = (command: Command) =>
  addSource(command)
    .option("--column <name>", "a column of the matrix, by name or number (default: the one that went worst)")
    .option("--trial <n>", "a trial of --repeat (default: the first that ended as the scenario did)", wholeNumber);

/** A file named on the command line; `-` is stdin. */
export async function readInput(path: string): Promise<{ bytes: Buffer; file: string }> {
  if (path === "-") return { bytes: await buffer(process.stdin), file: "stdin" };
  const bytes = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? undefined : readIfPresent(path);
  if (!bytes) throw new FileError(path, undefined, "is not a file", "Check the path, or pass - to read stdin.");
  return { bytes, file: path };
}
