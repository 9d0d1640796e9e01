import { parseSeals } from "../../core/formats/seals.ts";
import { parseState } from "../../core/formats/state.ts";
import { chooseSlugs, meansAll } from "../../core/rules/choose-slugs.ts";
import { type GraphCommit, resolveCommit } from "../../git/history.ts";
import { readObjects } from "../../git/objects.ts";
import { readStateFile, type Suite } from "../../suite/locate.ts";
import { environmentFailed, FileError, invalid } from "../../util/errors.ts";
import { closeAtTip, isOut } from "./close-run.ts";
import { type Finding, type Gap, joinRemarks, noRemarks, type Remarks } from "./finding.ts";
import { readHistory } from "./read-history.ts";
import { type AuditFiles, blobsFor, type Recheck, recheck } from "./recheck.ts";
import type { RowHistory, StateAtCommit } from "./row-history.ts";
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

/** The verdicts to give again, by the position of their run. The last run is the one that stands. */
function rechecksOf({ slug, earlier, run, files }: RowHistory, strict: boolean): (Recheck | undefined)[] {
  const past = earlier.map(({ given }) => (strict && given ? { slug, given } : undefined));
  return [...past, run.given && { slug, given: run.given, today: files }];
}

async function auditRow(history: RowHistory, table: StateAtCommit, stored: AuditFiles, strict: boolean) {
  const { slug } = history;
  const runs = [...history.earlier, { given: history.run.given, remarks: closeAtTip(history, table, stored.layout) }];
  const all: Remarks[] = [];
  for (const [index, request] of rechecksOf(history, strict).entries()) {
    const again = request && !isOut(history, table) ? await recheck(request, stored) : noRemarks();
    if (request && isOut(history, table)) {
      const message = "the row is handed over, so its criteria stay closed";
      again.unchecked.push({ kind: "handed-over", commit: request.given.commit, slug, message });
    }
    all.push(joinRemarks([runs[index]?.remarks ?? noRemarks(), again]));
  }
  if (strict) return { ...joinRemarks(all), superseded: [] };
  const isSound = ({ findings }: Remarks, index: number) =>
    runs[index]?.given && findings.every(({ kind }) => kind === "stale-verdict");
  const standing = history.status ? Math.max(0, all.findLastIndex(isSound)) : all.length;
  return {
    ...(all.at(-1) as Remarks),
    findings: joinRemarks(all.slice(standing)).findings,
    superseded: joinRemarks(all.slice(0, standing)).findings,
  };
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
  const suiteHistory = await readHistory(suite, tip);
  const passedOver = await commitsBefore(suite, suiteHistory.commits, since);
  const { table, histories } = walkHistory(suiteHistory);
  const rows = [...histories.values()].filter(({ status, earlier }) => status || earlier.length);
  const chosen = new Set(
    chooseSlugs(
      words,
      rows.map(({ slug }) => slug),
    ),
  );
  const audited = rows.filter(({ slug }) => meansAll(words) || chosen.has(slug));

  const [stateName, sealsName] = [`${tip}:${layout.state}`, `${tip}:${layout.seals}`];
  const requests = audited.flatMap((history) => (table && !isOut(history, table) ? rechecksOf(history, strict) : []));
  const wanted = requests.flatMap((request) => (request ? blobsFor(request, layout) : []));
  const blobs = await readObjects(suite, [stateName, sealsName, ...wanted]);
  const state = blobs.get(stateName);
  parseState(state ?? readStateFile(suite), layout.state);
  if (!state || !table) throw new FileError(layout.state, undefined, "is not committed", "Commit the suite first.");
  const stored = { context: suite.context, layout, blobs, seals: parseSeals(blobs.get(sealsName), layout.seals) };

  const results = [];
  for (const history of audited) results.push(await auditRow(history, table, stored, strict));
  const { findings, unchecked, notes } = joinRemarks(results);
  const order = new Map(suiteHistory.commits.map(({ id }, index) => [id, index]));
  const inOrder = <T extends { commit: string }>(remarks: T[]) =>
    remarks
      .filter(({ commit }) => !passedOver.has(commit))
      .sort((a, b) => (order.get(a.commit) ?? 0) - (order.get(b.commit) ?? 0));
  return {
    tip,
    commits: suiteHistory.commits.length - passedOver.size,
    findings: inOrder(findings),
    superseded: inOrder(results.flatMap(({ superseded }) => superseded)),
    unchecked: inOrder([...describeBoundaries(suiteHistory), ...unchecked]),
    notes: inOrder(notes),
  };
}
