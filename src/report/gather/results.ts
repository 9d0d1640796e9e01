import { urgencyOf } from "../../core/rules/mark.ts";
import { type RunView, viewRun } from "./run-view.ts";
import type { Source } from "./source.ts";

/** What every report is written from. */
export interface Results {
  name: string;
  /** One empty label where there is no matrix. */
  columns: string[];
  /** A row a scenario and a view a column, the most urgent rows first. */
  rows: RunView[][];
  /** In the suite's order, column by column. */
  runs: RunView[];
}

export async function gatherResults(source: Source): Promise<Results> {
  const runs: RunView[] = [];
  const bySlug = new Map<string, RunView[]>();
  for (const cell of source.cells) {
    const view = await viewRun(source, cell);
    runs.push(view);
    bySlug.set(cell.slug, [...(bySlug.get(cell.slug) ?? []), view]);
  }
  const urgency = (row: RunView[]) => Math.min(...row.map(({ mark }) => urgencyOf(mark)));
  return {
    name: source.name,
    columns: [...new Set(runs.map(({ column }) => column))],
    rows: [...bySlug.values()].sort((a, b) => urgency(a) - urgency(b)),
    runs,
  };
}

export const failuresFirst = (runs: RunView[]) => runs.toSorted((a, b) => urgencyOf(a.mark) - urgencyOf(b.mark));

/** The line that sums a result up: the pass rate under `--repeat` as long as the verdicts stand, or else the cause. */
export const headlineOf = ({ mark, message, repeat, cause }: RunView) =>
  repeat && mark !== "stale" && mark !== "unsupported" ? repeat.summary : (cause?.split("\n")[0] ?? message);

/** The lines of the cause that the headline leaves. */
export const restOfCause = ({ repeat, cause = "" }: RunView) =>
  repeat ? cause : cause.split("\n").slice(1).join("\n");
