import type { Command } from "commander";
import { openSide } from "../../exchange/snapshot.ts";
import { submit } from "../../execute/handoff/submit.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { CommonOptions, Reply } from "../command.ts";
import { replyWithReceipt } from "../receipt.ts";

export const define = (command: Command) => command.argument("<scenario...>", "slugs, numbers, or all");

export const run = async (words: string[], { dir }: CommonOptions): Promise<Reply> =>
  replyWithReceipt(await submit(await openSide(locateSuite(dir)), words));
