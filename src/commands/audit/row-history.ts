import type { Handoff } from "../../core/formats/handoff.ts";
import type { Layout } from "../../core/formats/layout.ts";
import type { Seals } from "../../core/formats/seals.ts";
import type { Holder, Status } from "../../core/formats/state.ts";
import type { VerdictRecord } from "../../core/formats/verdict.ts";
import type { FileChange } from "../../core/rules/changes.ts";
import type { SuiteFiles } from "../../core/rules/standing.ts";
import type { Context } from "../../util/context.ts";
import { type Finding, noRemarks, type Remarks } from "./finding.ts";

/** STATE.md and handoff.json at one commit. */
export interface StateAtCommit {
  holder: Holder;
  rows: ReadonlyMap<string, { status: Status; updated: string }>;
  /** How many rows are pending. */
  pending: number;
  handoff: Handoff | undefined;
}

/** A change, with the commit that made it. Across a merge, that is a commit of the other side. */
export type AuthoredChange = FileChange & { commit: string };

/** What one commit did to one row, against one parent. */
export interface RowCommit {
  commit: string;
  subject: string;
  layout: Layout;
  /** Undefined before the suite existed. */
  before: StateAtCommit | undefined;
  after: StateAtCommit;
  /** To the row's own files, and to those that every scenario shares. */
  changes: AuthoredChange[];
  /** Files outside the suite that the commit changed along with it. */
  code: string[];
  /** The commit is where a shallow clone ends. */
  atBoundary: boolean;
  recordIn(verdictBlob: string | undefined): VerdictRecord | undefined;
  isInHistory(commit: string): boolean;
}

/** The handoff that this commit recorded, if it recorded one. */
export const newHandoff = ({ before, after }: Pick<RowCommit, "before" | "after">) =>
  after.handoff?.id !== before?.handoff?.id ? after.handoff : undefined;

/** A file's blob, and the commit that wrote it. Without an id, the commit that removed it. */
export interface Version {
  id: string | undefined;
  commit: string;
}

export type FileVersions = ReadonlyMap<string, Version>;

/** A verdict on a final row, or one that set a `done` row aside, with all that is needed to give it again. */
export interface GivenVerdict {
  commit: string;
  status: Status;
  /** The scenario's files when the verdict was given. */
  judged: FileVersions;
  /** As first written. Later versions may not change what it says was judged. */
  record: VerdictRecord | undefined;
  latestRecord: VerdictRecord | undefined;
  /** The latest version of the verdict, and of its sealed part. */
  verdict: Version;
  sealedPart: string | undefined;
  /** The evidence that this run delivered. Unknown where the run was not seen. */
  delivered: ReadonlySet<string> | undefined;
  /** The run's edits up to the verdict. */
  edits: RunHistory["edits"];
}

/** Unlike a final verdict, this one lapses when new evidence or another verdict comes, and the run then goes on. */
export const isSetAside = ({ given }: RunHistory) => given?.status === "done";

/** One pass of a row from pending to final. */
export interface RunHistory {
  /** Absent until a commit gives the executor the turn. `certain` if it can only have been given for this row. */
  turn?: { commit: string; certain: boolean; handoff: Handoff | undefined } | undefined;
  /** The scenario's and the shared files that differ from what they were at the turn, with their blob then. */
  edits: ReadonlyMap<string, Version & { original: string | undefined }>;
  delivered: ReadonlySet<string>;
  /** A verdict was written since the last evidence. */
  answered: boolean;
  /** Part of it lies outside the history at hand. */
  unseen?: true;
  /** The commit that made the row final. */
  finalAt?: string;
  given?: GivenVerdict;
  remarks: Remarks;
}

/** A chain of the commits that moved a row, newest first. It tells which side of a merge is ahead. */
export interface CommitChain {
  commit: string;
  before: CommitChain | undefined;
}

/** All that history says of one row up to a commit. Never changed in place, since branches share it. */
export interface RowHistory {
  slug: string;
  status: Status | undefined;
  /** Spec, criteria and reports. */
  files: FileVersions;
  run: RunHistory;
  /** Oldest first. */
  earlier: readonly RowAtEndOfRun[];
  moves: CommitChain | undefined;
}

export type RowAtEndOfRun = Pick<RowHistory, "slug" | "status" | "files" | "run">;

export const newRun = (): RunHistory => ({
  edits: new Map(),
  delivered: new Set(),
  answered: false,
  remarks: noRemarks(),
});

export function newRowHistory(slug: string): RowHistory {
  return { slug, status: undefined, files: new Map(), run: newRun(), earlier: [], moves: undefined };
}

/** What the audit has read from git for the runs that it checks. */
export interface AuditFiles {
  context: Context;
  layout: Layout;
  seals: Seals;
  blobs: ReadonlyMap<string, Buffer>;
  /** The git id of a file or folder, by `commit:path`. */
  ids: ReadonlyMap<string, string>;
  /** The runs with a move that no listed key signed. */
  unsigned: ReadonlyMap<RowAtEndOfRun, Finding[]>;
}

export const filesIn = (files: FileVersions, { layout, seals, blobs }: AuditFiles): SuiteFiles => ({
  layout,
  seals,
  idOf: (path) => files.get(path)?.id,
  read: (path) => blobs.get(files.get(path)?.id ?? ""),
  blob: (id) => blobs.get(id),
});

export const isEvidence = (path: string, layout: Layout) =>
  path.startsWith(`${layout.reports}/`) && /\.(raw\.json|report\.md)$/.test(path);

export const evidenceIn = (files: FileVersions, layout: Layout) =>
  [...files].filter(([path, { id }]) => id && isEvidence(path, layout)).map(([path]) => path);

export function criteriaIn(
  files: FileVersions,
  slug: string,
  layout: Layout,
): (Version & { path: string }) | undefined {
  const path = [layout.sealedCriteria(slug), layout.criteria(slug)].find((path) => files.get(path)?.id);
  return path ? { path, ...(files.get(path) as Version) } : undefined;
}
