import { describeTokens, dollars, tokensIn } from "../model/meter.ts";
import type { Command } from "./command.ts";

export const cost: Command = {
  name: "cost",
  summary: "Show tokens and estimated cost",
  async run({ session: { meter, notify } }) {
    const { conversation, sideQueries, total, limits } = meter;
    const lines = [`Tokens: ${describeTokens(conversation)}`, `Estimated cost: ${dollars(meter.costOf(conversation))}`];
    if (tokensIn(sideQueries) > 0) {
      lines.push(`Side queries, on top: ${describeTokens(sideQueries)} (${dollars(meter.costOf(sideQueries))})`);
    }
    if (limits.maxCost) lines.push(`Budget: ${dollars(meter.costOf(total))} of $${limits.maxCost} spent`);
    notify(lines.join("\n  "));
  },
};
