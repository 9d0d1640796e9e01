import { type GraphCommit, resolveCommit } from "../git/graph.ts";
import { readObjects } from "../git/objects.ts";
import { chooseSlugs, meansAll } from "../suite/choose-slugs.ts";
import { readStateFile, type Suite } from "../suite/locate.ts";
import { parseSeals } from "../suite/seals.ts";
import { parseState } from "../suite/state.ts";
import { environmentFailed, FileError, invalid } from "../support/errors.ts";
import { closeAtTip, isOut } from "./close-run.ts";
import { type Finding, type Gap, joinRemarks, noRemarks, type Remarks } from "./finding.ts";
import type { Table } from "./move.ts";
import { readChronicle } from "./read-chronicle.ts";
import { type Appeal, type Archive, blobsFor, rehear } from "./rehear.ts";
import { type Chronicle, replay } from "./replay.ts";
import type { Trail } from "./trail.ts";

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
function appealsOf({ slug, earlier, run, files }: Trail, strict: boolean): (Appeal | undefined)[] {
  const past = earlier.map(({ hearing }) => (strict && hearing ? { slug, hearing } : undefined));
  return [...past, run.hearing && { slug, hearing: run.hearing, today: files }];
}

async function auditRow(trail: Trail, table: Table, archive: Archive, strict: boolean) {
  const { slug } = trail;
  const runs = [...trail.earlier, { hearing: trail.run.hearing, remarks: closeAtTip(trail, table, archive.layout) }];
  const all: Remarks[] = [];
  for (const [index, appeal] of appealsOf(trail, strict).entries()) {
    const again = appeal && !isOut(trail, table) ? await rehear(appeal, archive) : noRemarks();
    if (appeal && isOut(trail, table)) {
      const message = "the row is handed over, so its criteria stay closed";
      again.unchecked.push({ kind: "handed-over", commit: appeal.hearing.commit, slug, message });
    }
    all.push(joinRemarks([runs[index]?.remarks ?? noRemarks(), again]));
  }
  if (strict) return { ...joinRemarks(all), superseded: [] };
  const isSound = ({ findings }: Remarks, index: number) =>
    runs[index]?.hearing && findings.every(({ kind }) => kind === "stale-verdict");
  const standing = trail.status ? Math.max(0, all.findLastIndex(isSound)) : all.length;
  return {
    ...(all.at(-1) as Remarks),
    findings: joinRemarks(all.slice(standing)).findings,
    superseded: joinRemarks(all.slice(0, standing)).findings,
  };
}

/** The commits up to and including `since`. */
async function commitsBefore({ root }: Suite, commits: GraphCommit[], since: string | undefined): Promise<Set<string>> {
  if (since === undefined) return new Set();
  const start = await resolveCommit(root, since);
  if (!start || !commits.some(({ id }) => id === start)) {
    throw invalid(`--since ${since} is not a commit in this branch's history`, "Name one that `git log` shows.");
  }
  const before = new Set([start]);
  for (const { id, parents } of commits.toReversed())
    if (before.has(id)) for (const parent of parents) before.add(parent);
  return before;
}

function describeBoundaries({ shallow, commits }: Chronicle): Gap[] {
  const message = "this clone is shallow, so nothing before this commit is known; run `git fetch --unshallow`";
  const boundaries = shallow ? commits.filter(({ parents }) => !parents.length) : [];
  return boundaries.map(({ id }) => ({ kind: "shallow", commit: id, message }));
}

/** `ft audit`: the history of HEAD. It fetches nothing, and reads no working file. */
export async function auditSuite(suite: Suite, { words, since, strict = false }: AuditRequest): Promise<Audit> {
  const { root, layout } = suite;
  const tip = suite.inRepository ? await resolveCommit(root, "HEAD") : undefined;
  if (!tip) throw environmentFailed(`${root} has no git history to audit`, "Commit the suite first.");
  const chronicle = await readChronicle(suite, tip);
  const passedOver = await commitsBefore(suite, chronicle.commits, since);
  const { table, trails } = replay(chronicle);
  const rows = [...trails.values()].filter(({ status, earlier }) => status || earlier.length);
  const chosen = new Set(
    chooseSlugs(
      words,
      rows.map(({ slug }) => slug),
    ),
  );
  const audited = rows.filter(({ slug }) => meansAll(words) || chosen.has(slug));

  const [stateName, sealsName] = [`${tip}:${layout.state}`, `${tip}:${layout.seals}`];
  const appeals = audited.flatMap((trail) => (table && !isOut(trail, table) ? appealsOf(trail, strict) : []));
  const wanted = appeals.flatMap((appeal) => (appeal ? blobsFor(appeal, layout) : []));
  const blobs = await readObjects(root, [stateName, sealsName, ...wanted]);
  const state = blobs.get(stateName);
  parseState(state ?? readStateFile(suite), layout.state);
  if (!state || !table) throw new FileError(layout.state, undefined, "is not committed", "Commit the suite first.");
  const archive = { layout, blobs, seals: parseSeals(blobs.get(sealsName), layout.seals) };

  const results = [];
  for (const trail of audited) results.push(await auditRow(trail, table, archive, strict));
  const { findings, unchecked, notes } = joinRemarks(results);
  const order = new Map(chronicle.commits.map(({ id }, index) => [id, index]));
  const inOrder = <T extends { commit: string }>(remarks: T[]) =>
    remarks
      .filter(({ commit }) => !passedOver.has(commit))
      .sort((a, b) => (order.get(a.commit) ?? 0) - (order.get(b.commit) ?? 0));
  return {
    tip,
    commits: chronicle.commits.length - passedOver.size,
    findings: inOrder(findings),
    superseded: inOrder(results.flatMap(({ superseded }) => superseded)),
    unchecked: inOrder([...describeBoundaries(chronicle), ...unchecked]),
    notes: inOrder(notes),
  };
}
