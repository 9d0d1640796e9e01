import { logChanges } from "../git/history.ts";
import type { Suite } from "../suite/locate.ts";
import { markStale, type Reading } from "./standing.ts";

/** Marks the hand-written verdicts whose spec or criteria were changed by a later commit, or are among `uncommitted`. */
export async function markStaleByHistory(
  suite: Suite,
  commit: string,
  readings: Reading[],
  uncommitted: string[] = [],
) {
  const { layout } = suite;
  const lastChange = new Map(uncommitted.map((path) => [path, -1]));
  for (const [age, { changes }] of (await logChanges(suite.root, [commit], [suite.name])).entries()) {
    for (const { path } of changes) if (!lastChange.has(path)) lastChange.set(path, age);
  }
  for (const { standing, byHand } of readings) {
    const { slug } = standing;
    const judgedAt = lastChange.get(layout.verdict(slug));
    if (!byHand || judgedAt === undefined) continue;
    const isNewer = (path: string) => (lastChange.get(path) ?? judgedAt) < judgedAt;
    if (isNewer(layout.spec(slug))) markStale(standing, "the spec");
    else if (isNewer(layout.criteria(slug)) || isNewer(layout.sealedCriteria(slug)))
      markStale(standing, "the criteria");
  }
}
