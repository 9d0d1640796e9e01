import { openSide } from "../../exchange/snapshot.ts";
import { reclaim } from "../../lead/reclaim.ts";
import { locateSuite } from "../../suite/locate.ts";
import { listed } from "../../support/words.ts";
import type { CommonOptions, Reply } from "../command.ts";

export function define(): void {}

export async function run(_: string[], { dir }: CommonOptions): Promise<Reply> {
  const voided = await reclaim(await openSide(locateSuite(dir)));
  const text = `The leader holds the turn.${voided.length ? ` No longer handed over: ${listed(voided)}.` : ""}`;
  return { json: { holder: "leading", voided }, text };
}
