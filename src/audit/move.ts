import type { FileChange } from "../git/history.ts";
import type { Handoff } from "../suite/handoff.ts";
import type { Layout } from "../suite/layout.ts";
import type { Holder, Status } from "../suite/state.ts";
import type { VerdictRecord } from "../suite/verdict.ts";

/** STATE.md and handoff.json at one commit. */
export interface Table {
  holder: Holder;
  rows: ReadonlyMap<string, { status: Status; updated: string }>;
  /** How many rows are pending. */
  pending: number;
  handoff: Handoff | undefined;
}

/** A change, with the commit that made it. Across a merge, that is a commit of the other side. */
export type Change = FileChange & { commit: string };

/** What one commit did to one row, against one parent. */
export interface Move {
  commit: string;
  subject: string;
  layout: Layout;
  /** Undefined before the suite existed. */
  before: Table | undefined;
  after: Table;
  /** To the row's own files, and to those that every scenario shares. */
  changes: Change[];
  /** Files outside the suite that the commit changed along with it. */
  code: string[];
  /** The commit is where a shallow clone ends. */
  atBoundary: boolean;
  recordIn(verdictBlob: string | undefined): VerdictRecord | undefined;
  isInHistory(commit: string): boolean;
}

/** The handoff that this commit recorded, if it recorded one. */
export const newHandoff = ({ before, after }: Pick<Move, "before" | "after">) =>
  after.handoff?.id !== before?.handoff?.id ? after.handoff : undefined;
