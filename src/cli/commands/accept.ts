import type { Command } from "commander";
import { type Accepted, acceptSnapshots } from "../../commands/accept/accept.ts";
import type { TrialRequest } from "../../commands/local-run/trial.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { EXIT } from "../../util/errors.ts";
import { stringifyJson } from "../../util/json.ts";
import { clip, indented, listed, printable } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { addSettings, wholeNumber } from "../common/options.ts";
import { progressIn } from "../terminal/progress.ts";

type Options = CommonOptions & Pick<TrialRequest, "target" | "backend" | "driver" | "tier" | "jobs" | "inPlace">;

export const define = (command: Command) =>
  addSettings(command.argument("[scenario...]", "slugs, numbers, or all (the default)"))
    .option("--jobs <n>", "scenarios at a time", wholeNumber)
    .option("--in-place", "use the checkout's existing build, and skip the set-up commands");

const describe = ({ slug, snapshots, problem }: Accepted): string[] =>
  problem
    ? [`${slug}: nothing was accepted.`, indented(problem, 2)]
    : snapshots.flatMap(({ name, action, changes, value }) => [
        `${slug}: snapshot ${name} ${action}`,
        ...changes.map(({ text }) => indented(text, 2)),
        ...(action === "added" ? [indented(clip(stringifyJson(value, 2), 2000), 2)] : []),
      ]);

export async function run(words: string[], options: Options, context: Context): Promise<Reply> {
  const { dir, target, backend, driver, tier, jobs, inPlace } = options;
  const request = { words, target, backend, driver, tier, jobs, inPlace, showProgress: progressIn(context) };
  const accepted = await acceptSnapshots(locateSuite(context, dir), request);
  const { scenarios, changed } = accepted;
  const closing = changed.length ? `Read the changes, then commit ${listed(changed)}.` : "No file was changed.";
  return {
    json: accepted,
    text: printable([...scenarios.flatMap(describe), "", closing].join("\n").trimStart()),
    exitCode: scenarios.some(({ problem }) => problem) ? EXIT.failed : EXIT.ok,
  };
}
