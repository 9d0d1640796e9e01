import type { Command } from "commander";
import { submit } from "../../commands/executor/submit.ts";
import { openSide } from "../../remote/snapshot.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { replyWithDelivery } from "../common/replies.ts";

export const define = (command: Command) => command.argument("<scenario...>", "slugs, numbers, or all");

export const run = async (words: string[], { dir }: CommonOptions, context: Context): Promise<Reply> =>
  replyWithDelivery(await submit(await openSide(locateSuite(context, dir)), words));
