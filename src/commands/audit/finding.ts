export type FindingKind =
  | "verdict-before-evidence"
  | "edited-mid-run"
  | "code-with-verdict"
  | "illegal-transition"
  | "evidence-changed"
  | "unsigned-evidence"
  | "unsigned-move"
  | "signers-changed"
  | "no-verdict"
  | "stale-verdict"
  | "status-mismatch";

/** Why something could not be checked. */
export type GapKind = "shallow" | "squashed" | "adopted" | "no-key" | "handed-over" | "unreadable";

/** What is within the rules, but rests on someone's word. */
export type NoteKind = "reports-cleared" | "ruled-by-hand" | "no-handoff";

/** It names commits, files and IDs, never a criterion's text. */
interface Remark<Kind> {
  kind: Kind;
  commit: string;
  /** Absent when it concerns the whole history. */
  slug?: string;
  message: string;
}

export type Finding = Remark<FindingKind>;
export type Gap = Remark<GapKind>;
export type Note = Remark<NoteKind>;

export interface Remarks {
  findings: Finding[];
  unchecked: Gap[];
  notes: Note[];
}

export const noRemarks = (): Remarks => ({ findings: [], unchecked: [], notes: [] });

export const joinRemarks = (all: Remarks[]): Remarks => ({
  findings: all.flatMap(({ findings }) => findings),
  unchecked: all.flatMap(({ unchecked }) => unchecked),
  notes: all.flatMap(({ notes }) => notes),
});
