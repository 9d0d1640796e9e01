import type { Command } from "commander";
import { readStatus } from "../../lead/status.ts";
import { formatStatus } from "../../report/status.ts";
import { locateSuite } from "../../suite/locate.ts";
import { invalid } from "../../support/errors.ts";
import type { CommonOptions, Reply } from "../command.ts";
import { wholeNumber } from "../options.ts";

interface Options extends CommonOptions {
  watch?: boolean;
  interval: number;
}

export const define = (command: Command) =>
  command
    .option("--watch", "follow the remote branch, or the working tree where there is none, until stopped")
    .option("--interval <seconds>", "how often --watch looks", wholeNumber, 5);

export async function run(_: string[], { dir, json, watch, interval }: Options): Promise<Reply> {
  const suite = locateSuite(dir);
  if (watch && json) throw invalid("--watch never ends, so it gives no JSON document", "Leave one of the two out.");
  if (watch) await (await import("../../report/live/watch.ts")).watchStatus(suite, interval * 1000);
  const status = await readStatus(suite, { withAssertions: json ?? false });
  return { json: status, text: json ? "" : formatStatus(status) };
}
