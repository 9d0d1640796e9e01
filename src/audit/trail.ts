import type { Handoff } from "../suite/handoff.ts";
import type { Layout } from "../suite/layout.ts";
import type { Status } from "../suite/state.ts";
import type { VerdictRecord } from "../suite/verdict.ts";
import { noRemarks, type Remarks } from "./finding.ts";

/** A file's blob, and the commit that wrote it. Without an id, the commit that removed it. */
export interface Version {
  id: string | undefined;
  commit: string;
}

export type Files = ReadonlyMap<string, Version>;

/** A verdict on a final row, with all that is needed to give it again. */
export interface Hearing {
  commit: string;
  status: Status;
  /** The scenario's files when the verdict was given. */
  judged: Files;
  /** As first written. Later versions may not change what it says was judged. */
  record: VerdictRecord | undefined;
  latestRecord: VerdictRecord | undefined;
  /** The latest version of the verdict, and of its sealed part. */
  verdict: Version;
  sealedPart: string | undefined;
  /** The evidence that this run delivered. Unknown where the run was not seen. */
  delivered: ReadonlySet<string> | undefined;
  handoff: Handoff | undefined;
}

/** One pass of a row from pending to final. */
export interface Run {
  /** Absent until a commit gives the executor the turn. `certain` if it can only have been given for this row. */
  turn?: { certain: boolean; handoff: Handoff | undefined } | undefined;
  /** Frozen files that differ from the handoff's, with the blob that they had then. */
  edits: ReadonlyMap<string, Version & { original: string | undefined }>;
  delivered: ReadonlySet<string>;
  /** A verdict was written since the last evidence. */
  answered: boolean;
  /** Part of it lies outside the history at hand. */
  unseen?: true;
  /** The commit that made the row final. */
  finalAt?: string;
  hearing?: Hearing;
  remarks: Remarks;
}

/** A chain of the commits that moved a row, newest first. It tells which side of a merge is ahead. */
export interface Moves {
  commit: string;
  before: Moves | undefined;
}

/** All that history says of one row up to a commit. Never changed in place, since branches share it. */
export interface Trail {
  slug: string;
  status: Status | undefined;
  /** Spec, criteria and reports. */
  files: Files;
  run: Run;
  /** Oldest first. */
  earlier: readonly Pick<Run, "hearing" | "remarks">[];
  moves: Moves | undefined;
}

export const newRun = (): Run => ({ edits: new Map(), delivered: new Set(), answered: false, remarks: noRemarks() });

export function newTrail(slug: string): Trail {
  return { slug, status: undefined, files: new Map(), run: newRun(), earlier: [], moves: undefined };
}

export const isEvidence = (path: string, layout: Layout) =>
  path.startsWith(`${layout.reports}/`) && /\.(raw\.json|report\.md)$/.test(path);

export const evidenceIn = (files: Files, layout: Layout) =>
  [...files].filter(([path, { id }]) => id && isEvidence(path, layout)).map(([path]) => path);

export function criteriaIn(files: Files, slug: string, layout: Layout): (Version & { path: string }) | undefined {
  const path = [layout.sealedCriteria(slug), layout.criteria(slug)].find((path) => files.get(path)?.id);
  return path ? { path, ...(files.get(path) as Version) } : undefined;
}
