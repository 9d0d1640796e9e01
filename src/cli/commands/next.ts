import type { Command } from "commander";
import { findNextMove } from "../../commands/leader/next.ts";
import { openSide } from "../../remote/snapshot.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { oneLine, printable } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { describeUnlisted } from "../terminal/status.ts";

export const define = (command: Command) => command.argument("[scenario...]", "slugs, numbers, or all (the default)");

export async function run(words: string[], { dir }: CommonOptions, context: Context): Promise<Reply> {
  const advice = await findNextMove(await openSide(locateSuite(context, dir)), words);
  const { turn, action, reason, command } = advice;
  const lines = [`It is the ${turn === "leading" ? "leader" : "executor"}'s turn. ${reason}`];
  if (command) lines.push(`The ${action === "wait" ? "executor" : "leader"} runs: ${command}`);
  for (const { slug, reason } of advice.notApplicable ?? []) lines.push(`N/A  ${slug}  ${oneLine(reason)}`);
  return { json: advice, text: printable([...lines, ...describeUnlisted(advice.unlisted)].join("\n")) };
}
