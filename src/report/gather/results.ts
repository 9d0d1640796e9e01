import { urgencyOf } from "../mark.ts";
import { compileDossier, type Dossier } from "./dossier.ts";
import type { Source } from "./source.ts";

/** What every report is written from. */
export interface Results {
  name: string;
  /** One empty label where there is no matrix. */
  columns: string[];
  /** A row a scenario and a dossier a column, the most urgent rows first. */
  rows: Dossier[][];
  /** In the suite's order, column by column. */
  dossiers: Dossier[];
}

export async function gatherResults(source: Source): Promise<Results> {
  const dossiers: Dossier[] = [];
  const bySlug = new Map<string, Dossier[]>();
  for (const cell of source.cells) {
    const dossier = await compileDossier(source, cell);
    dossiers.push(dossier);
    bySlug.set(cell.slug, [...(bySlug.get(cell.slug) ?? []), dossier]);
  }
  const urgency = (row: Dossier[]) => Math.min(...row.map(({ mark }) => urgencyOf(mark)));
  return {
    name: source.name,
    columns: [...new Set(dossiers.map(({ column }) => column))],
    rows: [...bySlug.values()].sort((a, b) => urgency(a) - urgency(b)),
    dossiers,
  };
}

export const failuresFirst = (dossiers: Dossier[]) =>
  dossiers.toSorted((a, b) => urgencyOf(a.mark) - urgencyOf(b.mark));

/** The line that sums a result up: the pass rate under `--repeat`, as long as the verdicts stand. */
export const headlineOf = ({ mark, message, repeat }: Dossier) =>
  repeat && mark !== "stale" && mark !== "unsupported" ? repeat.summary : message;
