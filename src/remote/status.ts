import type { Seals } from "../core/formats/seals.ts";
import { parseSeals } from "../core/formats/seals.ts";
import { checkFileSize } from "../core/formats/text.ts";
import type { FilesUnder } from "../core/rules/inputs.ts";
import type { Standing, SuiteView } from "../core/rules/standing.ts";
import { assess } from "../core/rules/standing.ts";
import type { Tree } from "../git/objects.ts";
import type { FileSource } from "../suite/status.ts";
import { applyRule } from "../suite/status.ts";
import type { Snapshot } from "./snapshot.ts";
import { hasSpec, readFiles } from "./snapshot.ts";
/** The suite's files as one commit holds them. */
export function filesInCommit(commit: string, tree: Tree, filesUnder: FilesUnder, seals: Seals) {
  return {
    commit,
    seals,
    listFiles: () => filesUnder,
    idOf: (path: string) => tree.get(path)?.id,
    read(path: string, blob: SuiteView["blob"]) {
      const entry = tree.get(path);
      if (entry) checkFileSize(entry.size, path);
      return entry && blob(entry.id);
    },
  };
}

/** These rows as the remote branch has them. */
export async function readStandings(snapshot: Snapshot, slugs: Iterable<string>): Promise<Map<string, Standing>> {
  const { layout, tree, state, side, tip, reports, filesUnder } = snapshot;
  const seals = parseSeals((await readFiles(snapshot, [layout.seals]))(layout.seals), layout.seals);
  const source: FileSource = {
    ...filesInCommit(tip, tree, filesUnder, seals),
    hasFolder: (slug) => hasSpec(snapshot, slug),
    reportFiles: (slug) => reports.get(slug) ?? [],
  };
  const rows = [...slugs].flatMap((slug) => state.rows.get(slug) ?? []);
  const assessed = await applyRule(side.suite, source, rows, assess);
  return new Map(assessed.map(({ standing }) => [standing.slug, standing]));
}
