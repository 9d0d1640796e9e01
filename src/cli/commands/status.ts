import type { Command } from "commander";
import { locateSuite } from "../../suite/locate.ts";
import { readStatus } from "../../suite/status.ts";
import type { Context } from "../../util/context.ts";
import { invalid } from "../../util/errors.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { wholeNumber } from "../common/options.ts";
import { formatStatus } from "../terminal/status.ts";

interface Options extends CommonOptions {
  watch?: boolean;
  interval: number;
}

export const define = (command: Command) =>
  command
    .option("--watch", "follow the remote branch, or the working tree where there is none, until stopped")
    .option("--interval <seconds>", "how often --watch looks", wholeNumber, 5);

export async function run(_: string[], { dir, json, watch, interval }: Options, context: Context): Promise<Reply> {
  const suite = locateSuite(context, dir);
  if (watch && json) throw invalid("--watch never ends, so it gives no JSON document", "Leave one of the two out.");
  if (watch) await (await import("../terminal/watch.ts")).watchStatus(suite, interval * 1000);
  const status = await readStatus(suite);
  return { json: status, text: json ? "" : formatStatus(status) };
}
