import { isFinal, type Status } from "../suite/state.ts";
import type { Gap } from "./finding.ts";
import { type Move, newHandoff } from "./move.ts";
import { isEvidence, type Trail } from "./trail.ts";

/** The subjects that squash merges are commonly given. */
const SQUASH_SUBJECT = /\(#\d+\)$|^Merged PR \d+|\bsquash/i;

/** Any row may go back to pending, or leave the table. */
export const isLegal = (from: Status | undefined, to: Status | undefined) =>
  from === to || !to || to === "pending" || (from === "pending" && to === "done") || (from === "done" && isFinal(to));

function looksSquashed({ slug, status: was }: Trail, move: Move): boolean {
  const { layout, before, after, changes } = move;
  const row = after.rows.get(slug);
  const verdict = changes.find(({ path }) => path === layout.verdict(slug))?.after;
  const delivers = changes.some(({ path, after }) => after && isEvidence(path, layout));
  if (newHandoff(move)?.rows.includes(slug)) return true;
  const evidenceCommit = move.recordIn(verdict)?.evidenceCommit;
  if (delivers && evidenceCommit && !move.isInHistory(evidenceCommit)) return true;
  const redated = isFinal(was) && was === row?.status && row?.updated !== before?.rows.get(slug)?.updated;
  const holdsSeveralMoves = !isLegal(was, row?.status) || redated || (verdict && (delivers || move.code.length > 0));
  return Boolean(holdsSeveralMoves) && SQUASH_SUBJECT.test(move.subject);
}

function looksRenamed({ status: was, slug }: Trail, { before, after }: Move): boolean {
  const status = after.rows.get(slug)?.status;
  return !was && [...(before?.rows ?? [])].some(([old, row]) => row.status === status && !after.rows.has(old));
}

/** Why history cannot show how the row got to where this commit has it, if it cannot. */
export function whyUnseen(trail: Trail, move: Move): Pick<Gap, "kind" | "message"> | undefined {
  const status = move.after.rows.get(trail.slug)?.status;
  if (!status || status === "pending") return undefined;
  const unknown = "so the order of handoff, evidence and verdict is unknown";
  if (move.atBoundary) return { kind: "shallow", message: `it is ${status} where this clone begins, ${unknown}` };
  if (!move.before) return { kind: "adopted", message: `it was ${status} in the suite's first commit, ${unknown}` };
  if (looksSquashed(trail, move))
    return { kind: "squashed", message: `its run was squashed into one commit, ${unknown}` };
  if (looksRenamed(trail, move)) return { kind: "adopted", message: `it got this name when ${status}, ${unknown}` };
  return undefined;
}
