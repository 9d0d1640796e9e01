import type { Command } from "commander";
import { reclaim } from "../../commands/leader/hand-over.ts";
import { openSide } from "../../remote/snapshot.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { listed } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";

export const define = (command: Command) => command.option("--here", "move the suite to the current branch");

export async function run(
  _: string[],
  { dir, here }: CommonOptions & { here?: boolean },
  context: Context,
): Promise<Reply> {
  const voided = await reclaim(await openSide(locateSuite(context, dir), { anyBranch: here }));
  const text = `The leader holds the turn.${voided.length ? ` No longer handed over: ${listed(voided)}.` : ""}`;
  return { json: { holder: "leading", voided }, text };
}
