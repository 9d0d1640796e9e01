import type { Command } from "commander";
import { openSide } from "../../exchange/snapshot.ts";
import { adviseNext } from "../../lead/next.ts";
import { locateSuite } from "../../suite/locate.ts";
import { printable } from "../../support/words.ts";
import type { CommonOptions, Reply } from "../command.ts";

export const define = (command: Command) => command.argument("[scenario...]", "slugs, numbers, or all (the default)");

export async function run(words: string[], { dir }: CommonOptions): Promise<Reply> {
  const advice = await adviseNext(await openSide(locateSuite(dir)), words);
  const { turn, action, reason, command } = advice;
  const lines = [`It is the ${turn === "leading" ? "leader" : "executor"}'s turn. ${reason}`];
  if (command) lines.push(`The ${action === "wait" ? "executor" : "leader"} runs: ${command}`);
  return { json: advice, text: printable(lines.join("\n")) };
}
