import { frozenFor, type Layout } from "../formats/layout.ts";
import type { StoredFile } from "./inputs.ts";
import { overlaps } from "./inputs.ts";
import type { Run } from "./runs.ts";

export interface FileChange {
  path: string;
  /** Afterwards. */
  mode: string;
  /** Blob ids; undefined where the file is absent. */
  before: string | undefined;
  after: string | undefined;
}

export interface LoggedCommit {
  id: string;
  merges: boolean;
  changes: FileChange[];
}

interface Write extends FileChange {
  /** Commits from the tip: 0 is the newest. */
  age: number;
  commit: string;
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** What a stretch of history did to the suite's files. It compares blob ids and reads nothing. */
export class Changes {
  private readonly ages = new Map<string, number>();
  private readonly merges = new Set<string>();
  private readonly writes = new Map<string, Write[]>();
  /** The changed paths by the scenario that they belong to, or under `true` those that all share. */
  private readonly paths = new Map<string | boolean, string[]>();

  /** `commits` is newest first. */
  constructor(
    commits: LoggedCommit[],
    private readonly layout: Layout,
  ) {
    for (const [age, { id, merges, changes }] of commits.entries()) {
      this.ages.set(id, age);
      if (merges) this.merges.add(id);
      for (const change of changes) {
        const { path } = change;
        if (!this.writes.has(path)) append(this.paths, path === layout.recipients || frozenFor(path, layout), path);
        append(this.writes, path, { ...change, age, commit: id });
      }
    }
  }

  /** Newest first. */
  writesOf(path: string): Write[] {
    return this.writes.get(path) ?? [];
  }

  private since(path: string, commit: string | undefined, inclusive: boolean): Write[] {
    const start = this.ages.get(commit ?? "") ?? Number.POSITIVE_INFINITY;
    return this.writesOf(path).filter(({ age }) => age < start || (inclusive && age === start));
  }

  has(commit: string): boolean {
    return this.ages.has(commit);
  }

  private writeAt(commit: string, path: string): Write | undefined {
    return this.writesOf(path)[this.since(path, commit, false).length];
  }

  /** The file's blob id at that commit. It is found only if this history goes back far enough to include its write. */
  idAt(commit: string, path: string): string | undefined {
    return this.writeAt(commit, path)?.after;
  }

  /** Every path that ever was at or under this one. */
  private pathsUnder(folder: string): string[] {
    return (this.paths.get(frozenFor(folder, this.layout)) ?? []).filter((path) => overlaps(path, folder));
  }

  filesAt(commit: string, folder: string): StoredFile[] {
    const writes = this.pathsUnder(folder).map((path) => this.writeAt(commit, path));
    return writes.flatMap((write) => (write?.after ? [{ path: write.path, mode: write.mode, id: write.after }] : []));
  }

  /** The last commit that changed anything at or under this path. */
  lastChangeOf(folder: string): string | undefined {
    const writes = this.pathsUnder(folder).flatMap((path) => this.writesOf(path)[0] ?? []);
    return writes.sort((a, b) => a.age - b.age)[0]?.commit;
  }

  /**
   * The scenario's files, and the shared ones, that differ from what they were at `turn`. If `turn` is a merge, its own
   * changes count too: on the merged branch they may have come after the turn.
   */
  changedSince(turn: string, slug: string): string[] {
    return [true, slug]
      .flatMap((owner) => this.paths.get(owner) ?? [])
      .filter((path) => {
        const writes = this.since(path, turn, this.merges.has(turn));
        return writes[0]?.after !== writes.at(-1)?.before;
      });
  }

  /**
   * The last write to a file during this run. A file without one is left from an earlier run.
   * ft's own handoff commit writes no report, so a report in that commit was squashed or merged into it later.
   */
  writtenIn(path: string, run: Run): Write | undefined {
    return this.since(path, run.opened, Boolean(run.handoff))[0];
  }
}
