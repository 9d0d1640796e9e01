import type { SuiteStatus } from "../lead/status.ts";
import { printable } from "../support/words.ts";
import { paintStatus, tally, widest } from "./paint.ts";

export function formatStatus({ holder, branch, scenarios }: SuiteStatus): string {
  const slugWidth = widest(scenarios.map(({ slug }) => slug));
  const rows = scenarios.map(({ slug, status, updated, notes }) =>
    `${slug.padEnd(slugWidth)}  ${paintStatus(status, 7)}  ${printable(`${updated.padEnd(10)}  ${notes.join("; ")}`)}`.trimEnd(),
  );
  const stale = scenarios.filter((row) => row.stale).length;
  const summary = tally(scenarios.map(({ status }) => status)) + (stale ? ` (${stale} stale)` : "");
  const heading = `Branch ${branch ?? "not set"}. Holder: ${holder}, so it is the ${holder === "leading" ? "leader" : "executor"}'s turn.`;
  return [
    heading,
    "",
    ...(rows.length ? [...rows, "", summary] : ["No scenarios yet. Add one with `ft new <name>`."]),
  ].join("\n");
}
