import { amended } from "../../core/formats/handoff.ts";
import { frozenFor } from "../../core/formats/layout.ts";
import { isFinal, type Status } from "../../core/formats/state.ts";
import { notApplicableIn } from "../../core/formats/verdict.ts";
import { openHandoff } from "../../core/rules/runs.ts";
import { listed } from "../../util/text.ts";
import { type FindingKind, type Gap, joinRemarks } from "./finding.ts";
import {
  evidenceIn,
  isEvidence,
  isSetAside,
  newHandoff,
  newRun,
  type RowCommit,
  type RowHistory,
  type RunHistory,
} from "./row-history.ts";

/** The subjects that squash merges are commonly given. */
const SQUASH_SUBJECT = /\(#\d+\)$|^Merged PR \d+|\bsquash/i;

/** Any row may go back to pending, or leave the table. */
export const isLegal = (from: Status | undefined, to: Status | undefined) =>
  from === to || !to || to === "pending" || (from === "pending" && to === "done") || (from === "done" && isFinal(to));

function looksSquashed({ slug, status: was }: RowHistory, move: RowCommit): boolean {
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

function looksRenamed({ status: was, slug }: RowHistory, { before, after }: RowCommit): boolean {
  const status = after.rows.get(slug)?.status;
  return !was && [...(before?.rows ?? [])].some(([old, row]) => row.status === status && !after.rows.has(old));
}

/** Why history cannot show how the row got to where this commit has it, if it cannot. */
export function whyUnseen(history: RowHistory, move: RowCommit): Pick<Gap, "kind" | "message"> | undefined {
  const status = move.after.rows.get(history.slug)?.status;
  if (!status || status === "pending") return undefined;
  const unknown = "so the order of handoff, evidence and verdict is unknown";
  if (move.atBoundary) return { kind: "shallow", message: `it is ${status} where this clone begins, ${unknown}` };
  if (!move.before) return { kind: "adopted", message: `it was ${status} in the suite's first commit, ${unknown}` };
  if (looksSquashed(history, move))
    return { kind: "squashed", message: `its run was squashed into one commit, ${unknown}` };
  if (looksRenamed(history, move)) return { kind: "adopted", message: `it got this name when ${status}, ${unknown}` };
  return undefined;
}

// Each rule reads the row's history as it was (`old`) and writes to a copy (`next`).

function report(next: RowHistory, { commit }: RowCommit, kind: FindingKind, message: string): void {
  next.run.remarks.findings.push({ kind, commit, slug: next.slug, message });
}

function beginRun({ slug, status, files, run, earlier }: RowHistory, next: RowHistory): void {
  if (status) next.earlier = [...earlier, { slug, status, files, run }];
  next.run = newRun();
}

function turnGiven(old: RowHistory, { slug }: RowHistory, move: RowCommit): RunHistory["turn"] {
  const { before, after, commit } = move;
  const recorded = newHandoff(move);
  if (recorded) return recorded.rows.includes(slug) ? { commit, certain: true, handoff: recorded } : undefined;
  if (after.holder !== "executor" || (before?.holder === "executor" && old.status === "pending")) return undefined;
  return { commit, certain: after.pending === 1, handoff: undefined };
}

function trackFreeze(old: RowHistory, next: RowHistory, move: RowCommit): void {
  const { run } = next;
  const { layout } = move;
  const turn = next.status === "pending" && turnGiven(old, next, move);
  if (turn) {
    Object.assign(run, { turn, edits: new Map() });
    next.moves = { commit: move.commit, before: old.moves };
    return;
  }
  if (!run.turn || (run.given && !isSetAside(run))) return;
  const { handoff } = run.turn;
  if (handoff && handoff.id === move.after.handoff?.id)
    run.turn = { ...run.turn, handoff: amended(handoff, move.after.handoff) };
  const edits = new Map(run.edits);
  for (const { path, before, after, commit } of move.changes) {
    if (!frozenFor(path, layout) && path !== layout.recipients) continue;
    const original = edits.has(path) ? edits.get(path)?.original : before;
    if (original === after) edits.delete(path);
    else edits.set(path, { id: after, commit, original });
  }
  run.edits = edits;
}

function checkTransition(old: RowHistory, next: RowHistory, move: RowCommit): void {
  if (move.before && newHandoff(move)?.rows.includes(next.slug) && openHandoff(next.slug, move.before))
    report(next, move, "illegal-transition", "its handoff was replaced while the executor held the turn");
  if (!isLegal(old.status, next.status)) {
    const how = old.status ? `went from ${old.status} to ${next.status}` : `was added as ${next.status}`;
    report(next, move, "illegal-transition", `the row ${how}`);
  } else if (old.status === "done" && isFinal(next.status)) {
    const outOfTurn = move.before?.holder === "executor" && move.after.holder === "executor";
    if (outOfTurn) report(next, move, "illegal-transition", "the row was judged while the executor held the turn");
  }
}

function checkVerdict(old: RowHistory, next: RowHistory, move: RowCommit): void {
  const { layout, changes, code } = move;
  const { run, slug } = next;
  const change = changes.find(({ path }) => path === layout.verdict(slug));
  // Sealing and unsealing rewrite a verdict that was there, and say nothing new.
  const resealed =
    old.status !== "done" && change?.before && changes.some(({ path }) => path === layout.sealedVerdict(slug));
  const written = Boolean(change?.after) && !resealed;
  const delivered = changes.filter(({ path, after }) => after && isEvidence(path, layout)).map(({ path }) => path);
  const hadEvidence = run.unseen ? evidenceIn(old.files, layout).length > 0 : run.delivered.size > 0;
  const becomesFinal = isFinal(next.status) && !run.finalAt;
  if (delivered.length) Object.assign(run, { delivered: new Set([...run.delivered, ...delivered]), answered: false });

  const early = (why: string) => report(next, move, "verdict-before-evidence", why);
  // On a done row, a verdict may rightly say that no evidence came.
  const mayBeBlocked = old.status === "done" && next.status === "done";
  if (written && !run.given && !mayBeBlocked) {
    if (delivered.length) early("the verdict came in the same commit as its evidence");
    else if (!hadEvidence) early("the verdict was committed before any evidence of this run");
    else if (next.status === "pending") early("the verdict was committed before the row was done");
  } else if (becomesFinal && !written && next.files.get(layout.verdict(slug))?.id) {
    if (!hadEvidence || !run.answered) early(`the row became ${next.status} on a verdict older than its evidence`);
  }
  if (written) run.answered = true;
  if ((written || becomesFinal) && code.length) {
    report(next, move, "code-with-verdict", `the verdict's commit also changes ${listed(code, 4)}`);
  }
}

function recordVerdict(next: RowHistory, move: RowCommit): void {
  const { run, slug, status, files } = next;
  const { layout, commit } = move;
  if (isFinal(status)) run.finalAt ??= commit;
  else if (status !== "done" || !run.answered) return;
  const verdict = files.get(layout.verdict(slug));
  if (!status || !verdict?.id) return;
  const latestRecord = move.recordIn(verdict.id);
  if (status === "done" && !notApplicableIn(latestRecord)) return;
  const latest = { status, verdict, latestRecord, sealedPart: files.get(layout.sealedVerdict(slug))?.id };
  if (run.given) {
    run.given = { ...run.given, ...latest };
    return;
  }
  const delivered = run.unseen ? undefined : run.delivered;
  run.given = { ...latest, commit, judged: files, record: latestRecord, delivered, edits: run.edits };
  if (!run.turn && !run.unseen) {
    const message = "no commit gave the executor the turn, so there was no freeze to check";
    run.remarks.notes.push({ kind: "no-handoff", commit, slug, message });
  }
}

function hasLapsed({ run, slug, status, files }: RowHistory, { layout, changes, recordIn }: RowCommit): boolean {
  if (status !== "done" || changes.some(({ path }) => isEvidence(path, layout))) return true;
  const { id } = files.get(layout.verdict(slug)) ?? {};
  return id !== run.given?.verdict.id && notApplicableIn(recordIn(id)) !== notApplicableIn(run.given?.record);
}

/** The row's history after one more commit. */
export function advance(old: RowHistory, move: RowCommit): RowHistory {
  const { slug } = old;
  const { layout, commit, changes } = move;
  const status = move.after.rows.get(slug)?.status;
  const files = new Map(old.files);
  const tracked = [layout.spec(slug), layout.criteria(slug), layout.sealedCriteria(slug)];
  const reports = changes.filter(({ path }) => path.startsWith(`${layout.reports}/`));
  for (const change of [...reports, ...changes.filter(({ path }) => tracked.includes(path))]) {
    files.set(change.path, { id: change.after, commit: change.commit });
  }
  const next: RowHistory = { ...old, status, files, run: { ...old.run, remarks: joinRemarks([old.run.remarks]) } };
  if (status !== old.status || reports.length) next.moves = { commit, before: old.moves };

  const unseen = whyUnseen(old, move);
  const startsOver =
    status !== old.status && (!status || status === "pending" || (isFinal(old.status) && !isFinal(status)));
  if (unseen || startsOver) beginRun(old, next);
  if (isSetAside(next.run) && hasLapsed(next, move)) next.run.given = undefined;
  if (unseen) {
    Object.assign(next.run, { unseen: true, answered: Boolean(files.get(layout.verdict(slug))?.id) });
    next.run.remarks.unchecked.push({ ...unseen, commit, slug });
  } else if (status) {
    trackFreeze(old, next, move);
    checkTransition(old, next, move);
    // In the suite's first commit, reports beside a pending row are left-overs, not a delivery. In the oldest commit
    // of a shallow clone, they may be this run's evidence.
    if (move.before) checkVerdict(old, next, move);
    else if (move.atBoundary) next.run.delivered = new Set(evidenceIn(files, layout));
  }
  recordVerdict(next, move);
  return next;
}
