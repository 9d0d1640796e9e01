import { explainStanding, isTroubled, markOfStanding } from "../../core/rules/mark.ts";
import type { Standing } from "../../core/rules/standing.ts";
import { oneLine, shorten, widest } from "../../util/text.ts";
import type { Observation } from "./observe.ts";
import { paint, paintStatus, paintTally } from "./paint.ts";
import { NO_SCENARIOS, rowFormatter, whoseTurn } from "./status.ts";

export interface Screen {
  seen: Observation;
  /** The chosen row's index. */
  chosen: number;
  width: number;
  height: number;
}

/** The heading, the tally, two rules and the keys. */
const FIXED_LINES = 5;

/** How many rows the list shows. The chosen row's assertions get the rest, and at least a third. */
export const listHeight = ({ seen, height }: Pick<Screen, "seen" | "height">) =>
  Math.max(1, Math.min(seen.status.scenarios.length, Math.floor((height - FIXED_LINES) * 0.6)));

const rule = (label: string, width: number) => paint("dim", `── ${label} `.padEnd(width, "─"));

/** What went wrong comes first, since the pane may be too short for all. */
export function assertionLines(row: Standing): string[] {
  const past = row.stale || row.unsupported ? "was " : "";
  const assertions = (row.assertions ?? []).toSorted((a, b) => Number(isTroubled(b)) - Number(isTroubled(a)));
  const idWidth = widest(assertions.map(({ id }) => oneLine(id)));
  const statusWidth = past.length + widest(assertions.map(({ status }) => status));
  const lines = assertions.map(({ id, status, note }) => {
    return `${oneLine(id).padEnd(idWidth)}  ${paintStatus(past + status, statusWidth)}  ${note === "-" ? "" : oneLine(note)}`;
  });
  const remark = oneLine(explainStanding(row));
  return [
    ...(remark ? [paint("yellow", remark)] : []),
    ...(lines.length ? lines : [paint("dim", "No verdict to show.")]),
  ];
}

/** The lines above the chosen row's assertions. Only the rows in sight are formatted. */
export function listLines(screen: Screen): string[] {
  const { seen, chosen, width } = screen;
  const { holder, scenarios } = seen.status;
  const size = listHeight(screen);
  const top = Math.max(0, Math.min(chosen - Math.floor(size / 2), scenarios.length - size));
  // A long slug is shortened here, so that it cannot push its mark off the screen.
  const visible = scenarios.slice(top, top + size).map((row) => ({ ...row, slug: shorten(row.slug, width - 18) }));
  const format = rowFormatter(visible);
  const rows = visible.map((row, index) =>
    top + index === chosen ? paint("bold", `❯ ${format(row)}`) : `  ${format(row)}`,
  );
  const warning = seen.warning && paint("yellow", `Not up to date: ${oneLine(seen.warning)}`);
  return [
    `${paint("bold", `It is ${whoseTurn(holder)}`)}  ${paint("dim", oneLine(seen.origin))}`,
    warning || paintTally(scenarios.map(markOfStanding)),
    rule(scenarios.length ? `${chosen + 1} of ${scenarios.length}` : "0 rows", width),
    ...(rows.length ? rows : [NO_SCENARIOS]),
    rule(shorten(scenarios[chosen]?.slug ?? "", width - 6), width),
  ];
}
