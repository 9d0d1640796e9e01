import type { GraphCommit } from "../git/graph.ts";
import type { FileChange } from "../git/history.ts";
import { frozenFor, groupReportFiles, type Layout } from "../suite/layout.ts";
import { advance } from "./advance.ts";
import type { Change, Move, Table } from "./move.ts";
import { type Moves, newTrail, type Trail } from "./trail.ts";

/** A history with its files already read, so that the rules need no git. */
export interface Chronicle extends Pick<Move, "layout" | "recordIn"> {
  /** Parents first; the last is the tip. */
  commits: GraphCommit[];
  shallow: boolean;
  /** The files outside the suite that a commit changed, for those that touch a verdict or the table. */
  code: ReadonlyMap<string, string[]>;
  /** The table after these changes. An unreadable version, such as one with conflict markers, is no move. */
  tableAfter(before: Table | undefined, changes: FileChange[]): Table | undefined;
}

/** The suite at one commit. */
export interface Ledger {
  table: Table | undefined;
  trails: ReadonlyMap<string, Trail>;
}

const EMPTY: Ledger = { table: undefined, trails: new Map() };

/** Sorts changes by the row that they concern. Those under `true` concern every row. */
function sortChanges(changes: Change[], layout: Layout, rows: Table["rows"]): Map<string | boolean, Change[]> {
  const owners = new Map<string, string>();
  for (const [slug, files] of groupReportFiles(
    changes.map(({ path }) => path),
    layout,
    rows,
  )) {
    for (const { path } of files) owners.set(path, slug);
  }
  const sorted = new Map<string | boolean, Change[]>();
  for (const change of changes) {
    const owner = owners.get(change.path) ?? (change.path === layout.recipients || frozenFor(change.path, layout));
    if (owner) sorted.set(owner, [...(sorted.get(owner) ?? []), change]);
  }
  return sorted;
}

function isAheadOf(moves: Moves | undefined, other: Moves | undefined): boolean {
  for (let move = moves; move; move = move.before) if (move.before === other) return true;
  return false;
}

interface Side {
  ledger: Ledger;
  sorted: Map<string | boolean, Change[]>;
}

/**
 * A merge continues each row from the parent that has played it furthest, or, where both have played, from the one
 * whose outcome it kept. So a merge that brings back an older OK is judged as the move that it is.
 */
function sideToFollow(sides: Side[], slug: string, table: Table, layout: Layout): Side {
  const movesOf = ({ ledger }: Side) => ledger.trails.get(slug)?.moves;
  const leading = sides.filter((side) => !sides.some((other) => isAheadOf(movesOf(other), movesOf(side))));
  const isKept = ({ ledger, sorted }: Side) =>
    ledger.trails.get(slug)?.status === table.rows.get(slug)?.status &&
    !sorted.get(slug)?.some(({ path }) => path.startsWith(`${layout.reports}/`));
  return leading.find(isKept) ?? (leading[0] as Side);
}

const NO_TABLE: Table = { holder: "leading", rows: new Map(), pending: 0, handoff: undefined };

/** Plays the whole graph, and returns the suite at its tip. */
export function replay(chronicle: Chronicle): Ledger {
  const { commits, layout, recordIn } = chronicle;
  const ledgers = new Map<string, Ledger>();
  const lastChild = new Map(commits.flatMap(({ id, parents }) => parents.map((parent) => [parent, id] as const)));
  const played = new Set<string>();
  const isInHistory = (commit: string) => played.has(commit);
  const authors = new Map<string, string>();

  function play({ id, subject, parents, changes }: GraphCommit): Ledger {
    const from = parents.length ? parents.map((parent) => ledgers.get(parent) ?? EMPTY) : [EMPTY];
    const first = from[0] as Ledger;
    if (!changes.some((list) => list.length) && from.every((ledger) => ledger === first)) return first;
    const table = chronicle.tableAfter(first.table, changes[0] ?? []);
    const after = table ?? NO_TABLE;
    const sides = from.map((ledger, index) => {
      const authored = (changes[index] ?? []).map((change) => {
        const key = `${change.path} ${change.after}`;
        if (parents.length < 2) authors.set(key, id);
        return { ...change, commit: authors.get(key) ?? id };
      });
      return { ledger, sorted: sortChanges(authored, layout, after.rows) };
    });
    const named = sides.flatMap(({ ledger, sorted }) => [...ledger.trails.keys(), ...sorted.keys()]);
    const common = { commit: id, subject, layout, after, recordIn, isInHistory, code: chronicle.code.get(id) ?? [] };
    const atBoundary = chronicle.shallow && !parents.length;
    const trails = new Map<string, Trail>();
    for (const slug of new Set([...after.rows.keys(), ...named.filter((name) => typeof name === "string")])) {
      const { ledger, sorted } = sides[1] ? sideToFollow(sides, slug, after, layout) : (sides[0] as Side);
      const trail = ledger.trails.get(slug) ?? newTrail(slug);
      const changes = [...(sorted.get(slug) ?? []), ...(sorted.get(true) ?? [])];
      const before = ledger.table;
      const [was, now] = [before?.rows.get(slug), after.rows.get(slug)];
      const sameTurn = before?.holder === after.holder && before.handoff?.id === after.handoff?.id;
      const untouched = !changes.length && sameTurn && was?.status === now?.status && was?.updated === now?.updated;
      trails.set(slug, untouched ? trail : advance(trail, { ...common, before, changes, atBoundary }));
    }
    return { table, trails };
  }

  let ledger = EMPTY;
  for (const commit of commits) {
    ledger = play(commit);
    ledgers.set(commit.id, ledger);
    played.add(commit.id);
    for (const parent of commit.parents) if (lastChild.get(parent) === commit.id) ledgers.delete(parent);
  }
  return ledger;
}
