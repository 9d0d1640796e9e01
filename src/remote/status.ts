import { parseSeals } from "../core/formats/seals.ts";
import { isFinal } from "../core/formats/state.ts";
import { readText } from "../core/formats/text.ts";
import {
  markChangedEvidence,
  markStaleByIds,
  markStaleByRecord,
  readStanding,
  type Standing,
  type SuiteView,
} from "../core/rules/standing.ts";
import { markStaleByHistory } from "../suite/status.ts";
import { hasSpec, readFiles, type Snapshot } from "./snapshot.ts";

/** The final rows among `slugs`, as the remote branch has them. */
export async function finalStandings(snapshot: Snapshot, slugs: string[]): Promise<Map<string, Standing>> {
  const { layout, tree, state, side, tip } = snapshot;
  const rows = slugs.flatMap((slug) => state.rows.get(slug) ?? []).filter(({ status }) => isFinal(status));
  if (!rows.length) return new Map();
  const files = await readFiles(snapshot, [layout.seals, ...rows.map(({ slug }) => layout.verdict(slug))]);
  const shelf: SuiteView = {
    layout,
    hasFolder: (slug) => hasSpec(snapshot, slug),
    readVerdict(slug) {
      const bytes = files(layout.verdict(slug));
      return bytes && readText(bytes, layout.verdict(slug));
    },
  };
  const readings = rows.map((row) => readStanding(row, shelf, true));
  const idsOf = (path: string) => [tree.get(path)?.id].filter((id) => id !== undefined);
  markStaleByRecord(readings, layout, parseSeals(files(layout.seals), layout.seals), idsOf);
  markChangedEvidence(readings, layout, idsOf);
  const byHand = readings.filter((reading) => reading.byHand);
  if (byHand.length) {
    markStaleByIds(
      byHand,
      layout,
      await readFiles(
        snapshot,
        byHand.map(({ standing }) => layout.spec(standing.slug)),
      ),
    );
    await markStaleByHistory(side.suite, tip, byHand);
  }
  return new Map(readings.map(({ standing }) => [standing.slug, standing]));
}
