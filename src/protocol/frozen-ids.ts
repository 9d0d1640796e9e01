import type { Layout } from "../suite/layout.ts";

/** Git ids by path, of files and of folders. */
type Ids = { get(path: string): { id: string } | undefined };

/** What is frozen during a scenario's run. The recipients count only where they decide who reads the notes. */
export const frozenPaths = (layout: Layout, slugs: readonly string[], sealed: boolean) => [
  layout.config,
  layout.fixtures,
  ...(sealed ? [layout.recipients] : []),
  ...slugs.map(layout.scenario),
];

/** Recorded in the handoff, so that no merge, rebase or revert can hide an edit. */
export const frozenIds = (tree: Ids, layout: Layout, slugs: readonly string[]): Record<string, string | undefined> =>
  Object.fromEntries(frozenPaths(layout, slugs, true).map((path) => [path, tree.get(path)?.id]));
