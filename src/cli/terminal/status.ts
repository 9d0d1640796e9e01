import type { Holder } from "../../core/formats/state.ts";
import { explainStanding, markOfStanding } from "../../core/rules/mark.ts";
import type { Standing } from "../../core/rules/standing.ts";
import type { SuiteStatus } from "../../suite/status.ts";
import { listed, printable, widest } from "../../util/text.ts";
import { paintStatus, paintTally } from "./paint.ts";

export const NO_SCENARIOS = "No scenarios yet. Add one with `ft new <name>`.";

export const whoseTurn = (holder: Holder) => `the ${holder === "leading" ? "leader" : "executor"}'s turn`;

/** Formats any of these rows, in columns that fit them all. */
export function rowFormatter(rows: Standing[]): (row: Standing) => string {
  const slugWidth = widest(rows.map(({ slug }) => slug));
  const markWidth = Math.max(7, widest(rows.map(markOfStanding)));
  return (row) => {
    const rest = printable(`${row.updated.padEnd(10)}  ${explainStanding(row)}`);
    return `${row.slug.padEnd(slugWidth)}  ${paintStatus(markOfStanding(row), markWidth)}  ${rest}`.trimEnd();
  };
}

export const describeUnlisted = (folders: string[] = []) =>
  folders.length
    ? [
        printable(
          `No row in STATE.md, so never handed over or judged: ${listed(folders, 20)}. \`ft bridge\` adds the row, once a folder has a spec and criteria.`,
        ),
      ]
    : [];

export function formatStatus({ holder, branch, scenarios, unlisted }: SuiteStatus): string {
  const heading = `Branch ${branch ?? "not set"}. Holder: ${holder}, so it is ${whoseTurn(holder)}.`;
  const table = [...scenarios.map(rowFormatter(scenarios)), "", paintTally(scenarios.map(markOfStanding))];
  return [heading, "", ...(scenarios.length ? table : [NO_SCENARIOS]), ...describeUnlisted(unlisted)].join("\n");
}
