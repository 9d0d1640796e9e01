import { isObjectId } from "../../core/formats/blob.ts";
import { parseSeals } from "../../core/formats/seals.ts";
import { parseState } from "../../core/formats/state.ts";
import { chooseSlugs, meansAll } from "../../core/rules/choose-slugs.ts";
import { mayBeOut } from "../../core/rules/freeze.ts";
import { findChangedInput } from "../../core/rules/standing.ts";
import { type GraphCommit, resolveCommit } from "../../git/history.ts";
import { listTree, readObjects, resolveIds } from "../../git/objects.ts";
import { indexTree } from "../../remote/snapshot.ts";
import { filesInCommit } from "../../remote/status.ts";
import { readStateFile, type Suite } from "../../suite/locate.ts";
import { applyRule, readChanges } from "../../suite/status.ts";
import { environmentFailed, FileError, invalid, unlessInvalid } from "../../util/errors.ts";
import { closeRun, frozenNames, midRunEdits, rewrittenEvidence } from "./close-run.ts";
import { type Finding, type Gap, joinRemarks, noRemarks, type Remarks } from "./finding.ts";
import { readHistory } from "./read-history.ts";
import type { JudgedRun } from "./recheck.ts";
import { blobsFor, configName, recheck } from "./recheck.ts";
import type { AuditFiles, RowAtEndOfRun, RowHistory, StateAtCommit } from "./row-history.ts";
import { isSetAside } from "./row-history.ts";
import { auditSignatures } from "./signatures.ts";
import { type SuiteHistory, walkHistory } from "./walk.ts";

export interface AuditRequest {
  words: string[];
  /** Passes over this commit and all before it. */
  since?: string | undefined;
  /** Holds every past run to the rules, superseded or not. */
  strict?: boolean | undefined;
}

export interface Audit extends Remarks {
  tip: string;
  commits: number;
  /** Breaches in runs that a later, sound run has replaced. */
  superseded: Finding[];
}

/** Oldest first. The last is the one that stands. */
const runsOf = (history: RowHistory): RowAtEndOfRun[] => [...history.earlier, history];

/** The runs whose verdicts are to be given again. */
const judgedRuns = (history: RowHistory, strict: boolean) =>
  (strict ? runsOf(history) : [history]).filter((row): row is JudgedRun => row.run.given !== undefined);

async function auditRow(history: RowHistory, table: StateAtCommit, stored: AuditFiles, tip: string, strict: boolean) {
  const { slug, status, run } = history;
  const runs = runsOf(history);
  const out = mayBeOut(history, table);
  const all = runs.map((row) => closeRun(row, stored, row === history));
  for (const [index, row] of runs.entries()) all[index]?.findings.push(...(stored.unsigned.get(row) ?? []));
  const underWay = status === "done" ? !run.answered : run.turn?.certain && out;
  if (underWay) all.at(-1)?.findings.push(...midRunEdits(history, stored, tip));
  for (const row of judgedRuns(history, strict)) {
    const closed = out && !isSetAside(row.run);
    const again = closed ? noRemarks() : await recheck(row, stored, row === history);
    const message = "the row is handed over, so its criteria stay closed";
    if (closed) again.unchecked.push({ kind: "handed-over", commit: row.run.given.commit, slug, message });
    all[runs.indexOf(row)] = joinRemarks([all[runs.indexOf(row)] as Remarks, again]);
  }
  if (strict) return { ...joinRemarks(all), superseded: [] };
  const isSound = ({ findings }: Remarks, index: number) =>
    runs[index]?.run.given && findings.every(({ kind }) => kind === "stale-verdict");
  const standing = history.status ? Math.max(0, all.findLastIndex(isSound)) : all.length;
  return {
    ...(all.at(-1) as Remarks),
    findings: joinRemarks(all.slice(standing)).findings,
    superseded: joinRemarks(all.slice(0, standing)).findings,
  };
}

/** The standing verdicts whose fixtures, script or ft.yaml have changed, going by each record as it was first written. */
async function findChangedInputs(suite: Suite, tip: string, { seals, blobs }: AuditFiles, rows: JudgedRun[]) {
  const { layout } = suite;
  const [tree, history] = await Promise.all([
    listTree(suite, tip, suite.name, layout.reports),
    readChanges(suite, tip),
  ]);
  const source = {
    ...filesInCommit(tip, tree, indexTree(tree, layout), seals),
    history,
    blobs,
    hasFolder: () => true,
    reportFiles: () => [],
  };
  const findings = await applyRule(suite, source, rows, ({ slug, run: { given } }, view): Finding[] => {
    const path = unlessInvalid(() => findChangedInput(view, slug, given.record, given.commit));
    const commit = (path && history.lastChangeOf(layout.file(path))) || given.commit;
    return path ? [{ kind: "stale-verdict", commit, slug, message: `${path} changed after the verdict` }] : [];
  });
  return findings.flat();
}

/** The commits up to and including `since`. */
async function commitsBefore(suite: Suite, commits: GraphCommit[], since: string | undefined): Promise<Set<string>> {
  if (since === undefined) return new Set();
  const start = await resolveCommit(suite, since);
  if (!start || !commits.some(({ id }) => id === start)) {
    throw invalid(`--since ${since} is not a commit in this branch's history`, "Name one that `git log` shows.");
  }
  const before = new Set([start]);
  for (const { id, parents } of commits.toReversed())
    if (before.has(id)) for (const parent of parents) before.add(parent);
  return before;
}

function describeBoundaries({ shallow, commits }: SuiteHistory): Gap[] {
  const message = "this clone is shallow, so nothing before this commit is known; run `git fetch --unshallow`";
  const boundaries = shallow ? commits.filter(({ parents }) => !parents.length) : [];
  return boundaries.map(({ id }) => ({ kind: "shallow", commit: id, message }));
}

/** `ft audit`: the history of HEAD. It fetches nothing, and reads no working file. */
export async function auditSuite(suite: Suite, { words, since, strict = false }: AuditRequest): Promise<Audit> {
  const { root, layout } = suite;
  const tip = suite.inRepository ? await resolveCommit(suite, "HEAD") : undefined;
  if (!tip) throw environmentFailed(`${root} has no git history to audit`, "Commit the suite first.");
  const log = await readHistory(suite, tip);
  const passedOver = await commitsBefore(suite, log.commits, since);
  const { table, histories } = walkHistory(log);
  const rows = [...histories.values()].filter(({ status, earlier }) => status || earlier.length);
  const chosen = new Set(
    chooseSlugs(
      words,
      rows.map(({ slug }) => slug),
    ),
  );
  const audited = rows.filter(({ slug }) => meansAll(words) || chosen.has(slug));

  const [stateName, sealsName] = [`${tip}:${layout.state}`, `${tip}:${layout.seals}`];
  const runs = audited.flatMap(runsOf);
  const judged = audited.flatMap((history) =>
    judgedRuns(history, strict).filter(({ run }) => isSetAside(run) || (table && !mayBeOut(history, table))),
  );
  const wanted = [
    ...judged.flatMap((row) => blobsFor(row, layout)),
    ...runs.flatMap((row) => rewrittenEvidence(row, layout)).flatMap(({ id, judged }) => [id, judged]),
  ];
  const configs = new Set(judged.map((row) => configName(row, layout)));
  const frozen = runs.flatMap((row) => frozenNames(row, layout, tip));
  const [blobs, ids] = await Promise.all([
    readObjects(suite, [stateName, sealsName, ...configs, ...wanted.filter(isObjectId)]),
    resolveIds(
      suite,
      frozen.map(({ name }) => name),
      new Set(frozen.flatMap(({ name, id }) => (id ? [name] : []))),
    ),
  ]);
  const state = blobs.get(stateName);
  parseState(state ?? readStateFile(suite), layout.state);
  if (!state || !table) throw new FileError(layout.state, undefined, "is not committed", "Commit the suite first.");
  const { ofList, ofRuns: unsigned } = await auditSignatures(suite, tip, runs);
  const seals = parseSeals(blobs.get(sealsName), layout.seals);
  const stored = { context: suite.context, layout, blobs, ids, seals, unsigned };

  const results = [];
  for (const history of audited) results.push(await auditRow(history, table, stored, tip, strict));
  const { findings, unchecked, notes } = joinRemarks(results);
  const stale = new Set(findings.filter(({ kind }) => kind === "stale-verdict").map(({ slug }) => slug));
  const standing = audited.filter((row) => row.status && !stale.has(row.slug)).flatMap((row) => judgedRuns(row, false));
  findings.push(...(await findChangedInputs(suite, tip, stored, standing)));
  const order = new Map(log.commits.map(({ id }, index) => [id, index]));
  const inOrder = <T extends { commit: string }>(remarks: T[]) =>
    remarks
      .filter(({ commit }) => !passedOver.has(commit))
      .sort((a, b) => (order.get(a.commit) ?? 0) - (order.get(b.commit) ?? 0));
  return {
    tip,
    commits: log.commits.length - passedOver.size,
    // The list is doubted today, however long ago it was changed.
    findings: [...ofList, ...inOrder(findings)],
    superseded: inOrder(results.flatMap(({ superseded }) => superseded)),
    unchecked: inOrder([...describeBoundaries(log), ...unchecked]),
    notes: inOrder(notes),
  };
}
