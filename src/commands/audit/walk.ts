import { frozenFor, groupReportFiles, type Layout } from "../../core/formats/layout.ts";
import type { FileChange } from "../../core/rules/changes.ts";
import type { GraphCommit } from "../../git/history.ts";
import { advance } from "./advance.ts";
import {
  type AuthoredChange,
  type CommitChain,
  newRowHistory,
  type RowCommit,
  type RowHistory,
  type StateAtCommit,
} from "./row-history.ts";

/** A history with its files already read, so that the rules need no git. */
export interface SuiteHistory extends Pick<RowCommit, "layout" | "recordIn"> {
  /** Parents first; the last is the tip. */
  commits: GraphCommit[];
  shallow: boolean;
  /** The files outside the suite that a commit changed, for those that touch a verdict or the table. */
  code: ReadonlyMap<string, string[]>;
  /** The table after these changes. An unreadable version, such as one with conflict markers, is no move. */
  tableAfter(before: StateAtCommit | undefined, changes: FileChange[]): StateAtCommit | undefined;
}

/** The suite at one commit. */
export interface SuiteAtCommit {
  table: StateAtCommit | undefined;
  histories: ReadonlyMap<string, RowHistory>;
}

const EMPTY: SuiteAtCommit = { table: undefined, histories: new Map() };

/** Sorts changes by the row that they concern. Those under `true` concern every row. */
function sortChanges(
  changes: AuthoredChange[],
  layout: Layout,
  rows: StateAtCommit["rows"],
): Map<string | boolean, AuthoredChange[]> {
  const owners = new Map<string, string>();
  for (const [slug, files] of groupReportFiles(
    changes.map(({ path }) => path),
    layout,
    rows,
  )) {
    for (const { path } of files) owners.set(path, slug);
  }
  const sorted = new Map<string | boolean, AuthoredChange[]>();
  for (const change of changes) {
    const owner = owners.get(change.path) ?? (change.path === layout.recipients || frozenFor(change.path, layout));
    if (owner) sorted.set(owner, [...(sorted.get(owner) ?? []), change]);
  }
  return sorted;
}

function isAheadOf(moves: CommitChain | undefined, other: CommitChain | undefined): boolean {
  for (let move = moves; move; move = move.before) if (move.before === other) return true;
  return false;
}

interface Parent {
  suite: SuiteAtCommit;
  sorted: Map<string | boolean, AuthoredChange[]>;
}

/**
 * A merge continues each row from the parent that has played it furthest, or, where both have played, from the one
 * whose outcome it kept. So a merge that brings back an older OK is judged as the move that it is.
 */
function parentToFollow(candidates: Parent[], slug: string, table: StateAtCommit, layout: Layout): Parent {
  const movesOf = ({ suite }: Parent) => suite.histories.get(slug)?.moves;
  const leading = candidates.filter(
    (parent) => !candidates.some((other) => isAheadOf(movesOf(other), movesOf(parent))),
  );
  const isKept = ({ suite, sorted }: Parent) =>
    suite.histories.get(slug)?.status === table.rows.get(slug)?.status &&
    !sorted.get(slug)?.some(({ path }) => path.startsWith(`${layout.reports}/`));
  return leading.find(isKept) ?? (leading[0] as Parent);
}

const NO_TABLE: StateAtCommit = { holder: "leading", rows: new Map(), pending: 0, handoff: undefined };

/** Plays the whole graph, and returns the suite at its tip. */
export function walkHistory(log: SuiteHistory): SuiteAtCommit {
  const { commits, layout, recordIn } = log;
  const byCommit = new Map<string, SuiteAtCommit>();
  const lastChild = new Map(commits.flatMap(({ id, parents }) => parents.map((parent) => [parent, id] as const)));
  const played = new Set<string>();
  const isInHistory = (commit: string) => played.has(commit);
  const authors = new Map<string, string>();

  function play({ id, subject, parents, changes }: GraphCommit): SuiteAtCommit {
    const from = parents.length ? parents.map((parent) => byCommit.get(parent) ?? EMPTY) : [EMPTY];
    const first = from[0] as SuiteAtCommit;
    if (!changes.some((list) => list.length) && from.every((suite) => suite === first)) return first;
    const table = log.tableAfter(first.table, changes[0] ?? []);
    const after = table ?? NO_TABLE;
    const candidates = from.map((suite, index) => {
      const authored = (changes[index] ?? []).map((change) => {
        const key = `${change.path} ${change.after}`;
        if (parents.length < 2) authors.set(key, id);
        return { ...change, commit: authors.get(key) ?? id };
      });
      return { suite, sorted: sortChanges(authored, layout, after.rows) };
    });
    const named = candidates.flatMap(({ suite, sorted }) => [...suite.histories.keys(), ...sorted.keys()]);
    const common = { commit: id, subject, layout, after, recordIn, isInHistory, code: log.code.get(id) ?? [] };
    const atBoundary = log.shallow && !parents.length;
    const histories = new Map<string, RowHistory>();
    for (const slug of new Set([...after.rows.keys(), ...named.filter((name) => typeof name === "string")])) {
      const { suite, sorted } = candidates[1]
        ? parentToFollow(candidates, slug, after, layout)
        : (candidates[0] as Parent);
      const history = suite.histories.get(slug) ?? newRowHistory(slug);
      const changes = [...(sorted.get(slug) ?? []), ...(sorted.get(true) ?? [])];
      const before = suite.table;
      const [was, now] = [before?.rows.get(slug), after.rows.get(slug)];
      const sameTurn = before?.holder === after.holder && before.handoff?.id === after.handoff?.id;
      const untouched = !changes.length && sameTurn && was?.status === now?.status && was?.updated === now?.updated;
      histories.set(slug, untouched ? history : advance(history, { ...common, before, changes, atBoundary }));
    }
    return { table, histories };
  }

  let suite = EMPTY;
  for (const commit of commits) {
    suite = play(commit);
    byCommit.set(commit.id, suite);
    played.add(commit.id);
    for (const parent of commit.parents) if (lastChild.get(parent) === commit.id) byCommit.delete(parent);
  }
  return suite;
}
