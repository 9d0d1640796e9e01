import { frozenFor, type Layout } from "../formats/layout.ts";
import type { Run } from "./runs.ts";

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

interface Commit {
  id: string;
  merges: boolean;
  changes: { path: string; before: string | undefined; after: string | undefined }[];
}

interface Touch {
  /** Commits from the tip: 0 is the newest. */
  age: number;
  commit: string;
  before: string | undefined;
  after: string | undefined;
}

/** What happened to the suite's files since the oldest open run began. It compares blob ids and reads nothing. */
export class Changes {
  private readonly ages = new Map<string, number>();
  private readonly merges = new Set<string>();
  private readonly touches = new Map<string, Touch[]>();
  /** The touched paths that are frozen for one slug, or under `true` for all. */
  private readonly frozen = new Map<string | boolean, string[]>();

  /** `commits` is newest first, and includes those at which the runs began. */
  constructor(commits: Commit[], layout: Layout) {
    for (const [age, { id, merges, changes }] of commits.entries()) {
      this.ages.set(id, age);
      if (merges) this.merges.add(id);
      for (const { path, before, after } of changes) {
        const known = this.touches.get(path);
        if (!known) this.listFor(frozenFor(path, layout)).push(path);
        this.touches.set(path, [...(known ?? []), { age, commit: id, before, after }]);
      }
    }
  }

  private listFor(owner: string | boolean): string[] {
    const paths = this.frozen.get(owner) ?? [];
    this.frozen.set(owner, paths);
    return paths;
  }

  private since(path: string, commit: string | undefined, inclusive: boolean): Touch[] {
    const start = this.ages.get(commit ?? "") ?? Number.POSITIVE_INFINITY;
    return (this.touches.get(path) ?? []).filter(({ age }) => age < start || (inclusive && age === start));
  }

  /** The frozen files that differ from what they were at `turn`. What came with it in a merge may have come after it. */
  editedSince(turn: string, slug: string, alsoFrozen: string[]): string[] {
    return [...this.listFor(true), ...this.listFor(slug), ...alsoFrozen].filter((path) => {
      const touches = this.since(path, turn, this.merges.has(turn));
      return touches[0]?.after !== touches.at(-1)?.before;
    });
  }

  /**
   * The last change to a file during this run. A file without one is left from an earlier run.
   * ft's handoff writes no report, so one that a squash or merge folded into it came afterwards.
   */
  writtenIn(path: string, run: Run): Pick<Touch, "age" | "commit"> | undefined {
    return this.since(path, run.opened, Boolean(run.handoff))[0];
  }
}
