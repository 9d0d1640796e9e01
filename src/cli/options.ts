import { type Command, InvalidArgumentError, Option } from "commander";
import { BACKENDS, TIERS } from "../suite/settings.ts";

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 1.");
}

export const llmOption = (flag: string, description: string) =>
  new Option(`${flag} <llm>`, description).choices(["claude", "ft-agent"]);

export const judgeOption = () => llmOption("--judge", "let a model rule on the prose IDs");

export const tierOption = () =>
  new Option("--tier <tier>", "where model replies come from (default: scripted)").choices(TIERS);

/** What a handoff records. */
export function addSettings(command: Command): Command {
  return command
    .option("--target <name>", "a target of ft.yaml (default: the first)")
    .addOption(new Option("--backend <backend>", "the model API that the system speaks").choices(BACKENDS))
    .addOption(tierOption());
}

/** How scenarios are run, for `exec` and `run`. */
export function addRunning(command: Command): Command {
  return command
    .option("--jobs <n>", "scenarios at a time", wholeNumber)
    .option("--in-place", "use the checkout's existing build, and skip the set-up commands")
    .addOption(llmOption("--with", "let an LLM follow the specs that have no steps"))
    .option("--record", "save a live run for --tier replay");
}
