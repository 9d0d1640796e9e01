import { type Command, InvalidArgumentError } from "commander";
import { type ExecRequest, type ExecResult, serveHandoff, watchHandoffs } from "../../commands/executor/exec.ts";
import type { Shard } from "../../commands/executor/take-assignment.ts";
import { openSide, type Side } from "../../remote/snapshot.ts";
import { ftCommand, locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { invalid, refused } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { addRunning, addSettings, wholeNumber } from "../common/options.ts";
import { replyWithDelivery } from "../common/replies.ts";
import { progressIn } from "../terminal/progress.ts";

interface Options extends CommonOptions, Omit<ExecRequest, "words" | "showProgress"> {
  watch?: boolean;
  interval: number;
}

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError("Write it as 2/4: the second shard of four.");
  return { index, count };
}

export const define = (command: Command) =>
  addRunning(addSettings(command.argument("[scenario...]", "slugs, numbers, or all (the default)")))
    .option("--agent <command>", "replaces the target's command")
    .option("--shard <i/n>", "run only this share of the handoff", parseShard)
    .option("--watch", "keep serving handoffs until stopped")
    .option("--interval <seconds>", "how often --watch fetches", wholeNumber, 5);

const byHand = ({ suite }: Side, slugs: string[]) =>
  `Add --with claude or --with ft-agent, or follow the spec yourself and run \`${ftCommand(suite, "submit", ...slugs.slice(0, 1))}\`.`;

function tellWhatIsLeft(side: Side, { refused, kept, needHands }: ExecResult): void {
  const { context } = side.suite;
  for (const [slug, reason] of refused)
    context.notice(`${slug} was not pushed: ${reason}. Its artifacts are kept in ${kept.get(slug)}.`);
  if (needHands.length) context.notice(`No steps to run in ${listed(needHands)}. ${byHand(side, needHands)}`);
}

export async function run(words: string[], options: Options, context: Context): Promise<Reply> {
  const side = await openSide(locateSuite(context, options.dir));
  const request = { ...options, words, showProgress: progressIn(context) };
  if (options.watch) {
    context.notice(`Serving handoffs on ${side.checkout.branch}. Stop with Ctrl+C.`);
    await watchHandoffs(side, request, options.interval * 1000, (result) => {
      tellWhatIsLeft(side, result);
      if (result.delivered.length) context.notice(replyWithDelivery(result).text);
    });
  }
  const result = await serveHandoff(side, request);
  if (!result.delivered.length && !result.refused.size) {
    if (result.needHands.length)
      throw invalid(`there are no steps to run in ${listed(result.needHands)}`, byHand(side, result.needHands));
    if (!options.shard) throw refused("no scenario is handed over", `See \`${ftCommand(side.suite, "next")}\`.`);
  }
  tellWhatIsLeft(side, result);
  return replyWithDelivery(result);
}
