import { statSync } from "node:fs";
import { join } from "node:path";
import { blobId } from "../../core/formats/blob.ts";
import { parseHandoff } from "../../core/formats/handoff.ts";
import type { Changes } from "../../core/rules/changes.ts";
import type { Run } from "../../core/rules/runs.ts";
import { isReachable } from "../../git/history.ts";
import type { History } from "../../remote/history.ts";
import type { Side, Snapshot } from "../../remote/snapshot.ts";
import { readSuiteFile } from "../../suite/locate.ts";
import { refused } from "../../util/errors.ts";
import { readIfPresent, writeAtomically } from "../../util/files.ts";
import { listed } from "../../util/text.ts";
import type { Submission } from "./deliver.ts";

/**
 * Returns a test of whether a row's artifacts were made for an earlier handoff. Artifacts made by hand may name none,
 * so the test goes by which commits the executor has pulled.
 */
export async function findOutdated(
  { side }: Snapshot,
  history: History,
  slugs: string[],
): Promise<(slug: string, hasOldFiles: boolean) => boolean> {
  const runs = slugs.map((slug) => history.bySlug.get(slug));
  const lacking = new Set<string | undefined>();
  for (const commit of new Set(runs.flatMap((run) => [run?.opened ?? [], run?.handoff?.commit ?? []].flat()))) {
    if (!(await isReachable(side.checkout, commit, "HEAD"))) lacking.add(commit);
  }
  const bytes = readSuiteFile(side.suite, side.suite.layout.handoff);
  const pulled = bytes && parseHandoff(bytes, side.suite.layout.handoff);
  return (slug, hasOldFiles) => {
    const run = history.bySlug.get(slug);
    // The executor has not pulled the commit that opened this run. Its artifacts still count if it has the code that
    // was handed over, and the row has neither old files nor an earlier handoff in its checkout.
    return (
      lacking.has(run?.opened) &&
      (hasOldFiles || !run?.handoff || lacking.has(run.handoff.commit) || Boolean(pulled?.rows.includes(slug)))
    );
  };
}

export function refuseLeftOvers(
  { tree, tip }: Snapshot,
  changes: Changes,
  run: Run,
  { slug, files }: Submission,
  unmodified: Map<string, string>,
): void {
  const isLeftOver = ([path, bytes]: [string, Buffer]) =>
    tree.get(path)?.id === (unmodified.get(path) ?? blobId(bytes, tip)) && !changes.writtenIn(path, run);
  const leftOver = [...files].filter(isLeftOver).map(([path]) => path);
  if (leftOver.length) {
    const nextStep = `Remove what this run did not write. If it wrote the same bytes, have the leader run \`ft rerun ${slug}\`.`;
    throw refused(`${listed(leftOver)}: unchanged since before the handoff, so left from an earlier run`, nextStep);
  }
}

const listOf = ({ checkout }: Side) => join(checkout.gitDir, "ft", "superseded");

/** By time, not by content: a new run may well write the same bytes. */
const stampOf = ({ suite }: Side, path: string) => `${statSync(join(suite.root, path)).mtimeMs} ${path}`;

const readList = (side: Side) => readIfPresent(listOf(side))?.toString().split("\n") ?? [];

/**
 * Notes artifacts that were refused for answering an old handoff. After a pull the checkout holds the new handoff, and
 * without this note they would pass for its answer.
 */
export function rememberSuperseded(side: Side, paths: string[]): void {
  writeAtomically(
    listOf(side),
    [...new Set([...readList(side), ...paths.map((path) => stampOf(side, path))])].join("\n"),
  );
}

export const wasSuperseded = (side: Side, path: string) => readList(side).includes(stampOf(side, path));
