import { frozenFor } from "../suite/layout.ts";
import { isFinal } from "../suite/state.ts";
import { listed } from "../support/words.ts";
import { closeRun, midRunEdits } from "./close-run.ts";
import { type FindingKind, joinRemarks } from "./finding.ts";
import { isLegal, whyUnseen } from "./folded.ts";
import { type Move, newHandoff } from "./move.ts";
import { criteriaIn, evidenceIn, isEvidence, newRun, type Run, type Trail } from "./trail.ts";

// Each rule reads the trail as it was (`old`) and writes to a copy (`next`).

function report(next: Trail, { commit }: Move, kind: FindingKind, message: string): void {
  next.run.remarks.findings.push({ kind, commit, slug: next.slug, message });
}

function beginRun(old: Trail, next: Trail, { layout }: Move): void {
  if (old.status) next.earlier = [...old.earlier, { hearing: old.run.hearing, remarks: closeRun(old, layout) }];
  next.run = newRun();
}

function turnGiven(old: Trail, { slug }: Trail, move: Move): Run["turn"] {
  const { before, after } = move;
  const recorded = newHandoff(move);
  if (recorded) return recorded.rows.includes(slug) ? { certain: true, handoff: recorded } : undefined;
  if (after.holder !== "executor" || (before?.holder === "executor" && old.status === "pending")) return undefined;
  return { certain: after.pending === 1, handoff: undefined };
}

function trackFreeze(old: Trail, next: Trail, move: Move): void {
  const { run, slug } = next;
  const { layout } = move;
  const turn = next.status === "pending" && turnGiven(old, next, move);
  if (turn) {
    Object.assign(run, { turn, edits: new Map() });
    next.moves = { commit: move.commit, before: old.moves };
    return;
  }
  if (!run.turn || run.hearing) return;
  // Whoever adds a key in the middle of a run is given the verdict's sealed notes.
  const keysMatter = criteriaIn(old.files, slug, layout)?.path === layout.sealedCriteria(slug);
  const edits = new Map(run.edits);
  for (const { path, before, after, commit } of move.changes) {
    if (!frozenFor(path, layout) && !(keysMatter && path === layout.recipients)) continue;
    const original = edits.has(path) ? edits.get(path)?.original : before;
    if (original === after) edits.delete(path);
    else edits.set(path, { id: after, commit, original });
  }
  run.edits = edits;
}

function checkTransition(old: Trail, next: Trail, move: Move): void {
  if (!isLegal(old.status, next.status)) {
    const how = old.status ? `went from ${old.status} to ${next.status}` : `was added as ${next.status}`;
    report(next, move, "illegal-transition", `the row ${how}`);
  } else if (old.status === "done" && isFinal(next.status)) {
    const outOfTurn = move.before?.holder === "executor" && move.after.holder === "executor";
    if (outOfTurn) report(next, move, "illegal-transition", "the row was judged while the executor held the turn");
  }
}

function checkVerdict(old: Trail, next: Trail, move: Move): void {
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
  if (written && !run.hearing && !mayBeBlocked) {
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

function recordHearing(next: Trail, move: Move): void {
  const { run, slug, status, files } = next;
  const { layout, commit } = move;
  if (!status || !isFinal(status)) return;
  run.finalAt ??= commit;
  const verdict = files.get(layout.verdict(slug));
  if (!verdict?.id) return;
  const latestRecord = move.recordIn(verdict.id);
  const latest = { status, verdict, latestRecord, sealedPart: files.get(layout.sealedVerdict(slug))?.id };
  if (run.hearing) {
    run.hearing = { ...run.hearing, ...latest };
    return;
  }
  const delivered = run.unseen ? undefined : run.delivered;
  const handoff = run.turn?.handoff;
  run.hearing = { ...latest, commit, judged: files, record: latestRecord, delivered, handoff };
  run.remarks.findings.push(...midRunEdits(next));
  if (!run.turn && !run.unseen) {
    const message = "no commit gave the executor the turn, so there was no freeze to check";
    run.remarks.notes.push({ kind: "no-handoff", commit, slug, message });
  }
}

/** The row's trail after one more commit. */
export function advance(old: Trail, move: Move): Trail {
  const { slug } = old;
  const { layout, commit, changes } = move;
  const status = move.after.rows.get(slug)?.status;
  const files = new Map(old.files);
  const tracked = [layout.spec(slug), layout.criteria(slug), layout.sealedCriteria(slug)];
  const reports = changes.filter(({ path }) => path.startsWith(`${layout.reports}/`));
  for (const change of [...reports, ...changes.filter(({ path }) => tracked.includes(path))]) {
    files.set(change.path, { id: change.after, commit: change.commit });
  }
  const next: Trail = { ...old, status, files, run: { ...old.run, remarks: joinRemarks([old.run.remarks]) } };
  if (status !== old.status || reports.length) next.moves = { commit, before: old.moves };

  const unseen = whyUnseen(old, move);
  const startsOver =
    status !== old.status && (!status || status === "pending" || (isFinal(old.status) && !isFinal(status)));
  if (unseen || startsOver) beginRun(old, next, move);
  if (unseen) {
    Object.assign(next.run, { unseen: true, answered: Boolean(files.get(layout.verdict(slug))?.id) });
    next.run.remarks.unchecked.push({ ...unseen, commit, slug });
  } else if (status) {
    trackFreeze(old, next, move);
    checkTransition(old, next, move);
    // Where history begins, reports beside a pending row are not moves. Past a shallow end they may be this run's.
    if (move.before) checkVerdict(old, next, move);
    else if (move.atBoundary) next.run.delivered = new Set(evidenceIn(files, layout));
  }
  recordHearing(next, move);
  return next;
}
