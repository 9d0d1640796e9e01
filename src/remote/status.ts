import { parseSeals } from "../core/formats/seals.ts";
import { checkFileSize } from "../core/formats/text.ts";
import type { Standing } from "../core/rules/standing.ts";
import { assessRows } from "../suite/status.ts";
import type { Snapshot } from "./snapshot.ts";
import { hasSpec, readFiles } from "./snapshot.ts";
/** These rows as the remote branch has them. */
export async function readStandings(snapshot: Snapshot, slugs: Iterable<string>): Promise<Map<string, Standing>> {
  const { layout, tree, state, side, tip, reports } = snapshot;
  const rows = [...slugs].flatMap((slug) => state.rows.get(slug) ?? []);
  const assessed = await assessRows(side.suite, rows, {
    commit: tip,
    seals: parseSeals((await readFiles(snapshot, [layout.seals]))(layout.seals), layout.seals),
    hasFolder: (slug) => hasSpec(snapshot, slug),
    reportFiles: (slug) => reports.get(slug) ?? [],
    idOf: (path) => tree.get(path)?.id,
    read(path, blob) {
      const entry = tree.get(path);
      if (entry) checkFileSize(entry.size, path);
      return entry && blob(entry.id);
    },
  });
  return new Map(assessed.map(({ standing }) => [standing.slug, standing]));
}
