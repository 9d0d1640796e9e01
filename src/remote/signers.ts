// Named executors: reads from git what src/core/rules/signers.ts decides on.

import type { Signer } from "../core/formats/assurance.ts";
import { groupReportFiles } from "../core/formats/layout.ts";
import { parseSigners, type Role } from "../core/formats/signers.ts";
import type { Run } from "../core/rules/runs.ts";
import {
  isUnsigned,
  type LastWrite,
  type Signature,
  type Trust,
  traceTrust,
  type Unsigned,
  whoSigned,
} from "../core/rules/signers.ts";
import { fetchTip } from "../git/checkout.ts";
import { createCommit } from "../git/commit.ts";
import { commitsNotIn, isReachable, logEveryWrite, logVersions } from "../git/history.ts";
import { readObjects, resolveIds } from "../git/objects.ts";
import { GitFailure, gitAnswer } from "../git/run.ts";
import { readSignatures } from "../git/signatures.ts";
import { readSuiteFile, type Suite } from "../suite/locate.ts";
import { FileError, refused } from "../util/errors.ts";
import { shellWord } from "../util/text.ts";
import { readFiles, type Snapshot } from "./snapshot.ts";

/** A clone's own configuration is the one place that no executor can push to. */
const approvalKey = ({ name }: Suite) => `ft.${name}.approvedSigners`;

export const describeDoubt = (suite: Suite, commit: string) => ({
  cause: `${suite.layout.signers} was changed in ${commit.slice(0, 10)}, and no leader has signed or approved that`,
  nextStep: `If the list is right as it is there, run \`git config --add ${shellWord(approvalKey(suite))} ${commit}\``,
});

/** Nothing, if that version names no leader to ask for. An old version that is invalid accepts no key. */
async function verify(suite: Suite, commits: string[], list: string, role: Role): Promise<Map<string, Signature>> {
  try {
    const lines = parseSigners((await readObjects(suite, [list])).get(list) ?? Buffer.alloc(0), "")[role];
    return lines ? await readSignatures(suite, commits, lines) : new Map();
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return readSignatures(suite, commits, "");
  }
}

async function linesAtTip(snapshot: Snapshot, role: Role): Promise<string | undefined> {
  const { signers } = snapshot.layout;
  const bytes = (await readFiles(snapshot, [signers]))(signers);
  return bytes && parseSigners(bytes, signers)[role];
}

export async function readTrust(suite: Suite, tip: string): Promise<Trust> {
  const commits = await logVersions(suite, tip, suite.layout.signers);
  const approvals = commits.length > 1 && (await gitAnswer(suite, ["config", "--get-all", approvalKey(suite)]));
  return traceTrust({
    commits,
    approved: new Set(approvals ? approvals.split("\n") : []),
    descendsFrom: (commit, ancestor) => isReachable(suite, ancestor, commit),
    isSignedByLeader: async (commit, list) =>
      Boolean((await verify(suite, [commit], list, "leader")).get(commit)?.name),
  });
}

/** Each commit's signature, by the list that was in force for it. Those from a time with no list are left out. */
export async function signaturesInForce(suite: Suite, { versions }: Trust, commits: string[], role: Role) {
  const found = new Map<string, Signature>();
  let later = [...new Set(commits)];
  for (const [index, next] of [...versions, undefined].entries()) {
    const since = next ? await commitsNotIn(suite, later, next.commit) : [];
    const [own, list] = [later.filter((commit) => !since.includes(commit)), versions[index - 1]?.id];
    if (list) for (const [commit, signature] of await verify(suite, own, list, role)) found.set(commit, signature);
    later = since;
  }
  return found;
}

/** A forced push could replace even the first list. The leader's own clone still knows the true one. */
async function refuseUnknownList({ side: { suite }, tip, layout }: Snapshot): Promise<void> {
  const own = readSuiteFile(suite, layout.signers) && (await logVersions(suite, "HEAD", layout.signers));
  const commit = own?.findLast(({ isNew }) => isNew)?.commit;
  if (!commit || (await isReachable(suite, commit, tip))) return;
  throw refused(
    `the remote branch lacks ${commit.slice(0, 10)}, which changed ${layout.signers} in this clone`,
    "Push it. If you have done so, someone has rewritten the branch's history.",
  );
}

async function loadTrust(snapshot: Snapshot): Promise<Trust | undefined> {
  const { side, tip, tree, layout } = snapshot;
  const { suite, checkout } = side;
  if (checkout.unshared) return undefined;
  if (checkout.shallow && (tree.has(layout.signers) || readSuiteFile(suite, layout.signers)))
    await fetchTip(checkout, { unshallow: true });
  const [trust] = await Promise.all([readTrust(suite, tip), refuseUnknownList(snapshot)]);
  if (trust.doubted) {
    const { cause, nextStep } = describeDoubt(suite, trust.doubted);
    throw refused(cause, `Look at it with \`git show\`, and restore it if it is not yours. ${nextStep}.`);
  }
  return (await linesAtTip(snapshot, "executor")) ? trust : undefined;
}

const trusts = new WeakMap<Snapshot, Promise<Trust | undefined>>();

/** For the leader's moves. Undefined where the suite names no executors. Throws if its list cannot be trusted. */
export function requireTrust(snapshot: Snapshot): Promise<Trust | undefined> {
  if (!trusts.has(snapshot)) trusts.set(snapshot, loadTrust(snapshot));
  return trusts.get(snapshot) as Promise<Trust | undefined>;
}

/** Who wrote these reports of each row, or why that is no listed key. Empty where the suite has no list. */
export async function findSigners(snapshot: Snapshot, evidence: Map<string, string[]>, role: Role) {
  const found = new Map<string, Signer | Unsigned | undefined>();
  const trust = evidence.size ? await requireTrust(snapshot) : undefined;
  if (!trust) return found;
  const { side, tip, tree, layout, state } = snapshot;
  const last = new Map<string, LastWrite & { age: number }>();
  for (const [age, { id, changes }] of (await logEveryWrite(side.suite, tip, layout.reports)).entries())
    for (const { path, after } of changes)
      if (!last.has(path)) last.set(path, { path, commit: id, age, isAltered: after !== tree.get(path)?.id });
  const everWritten = groupReportFiles(last.keys(), layout, state.rows);
  const rows = [...evidence].map(([slug, paths]) => {
    // A file that no commit wrote was put there by a merge.
    const given = paths.map((path) => last.get(path) ?? { path, commit: tip, age: 0, isAltered: true });
    const oldest = Math.max(...given.map(({ age }) => age));
    const removed = (everWritten.get(slug) ?? []).filter(({ path, kind }) => kind !== "verdict" && !tree.has(path));
    const since = removed.flatMap(({ path }) => last.get(path) ?? []).filter(({ age }) => age <= oldest);
    return { slug, writes: role === "executor" ? [...given, ...since] : given };
  });
  // What a merge has altered is of today, however old the file is.
  const dated = (write: LastWrite) => (write.isAltered ? { ...write, commit: tip } : write);
  const commits = rows.flatMap(({ writes }) => writes.map((write) => dated(write).commit));
  const signatures = await signaturesInForce(side.suite, trust, commits, role);
  for (const { slug, writes } of rows) found.set(slug, whoSigned(writes.map(dated), signatures, role));
  return found;
}

/** Where a leader is named: why each run's handoff is not that leader's, by the commit that gave the turn. */
export async function findForgedHandoffs(snapshot: Snapshot, runs: Run[]): Promise<Map<Run["turn"], string>> {
  const { side, layout } = snapshot;
  const forged = new Map<Run["turn"], string>();
  const lines = runs.length > 0 && (await linesAtTip(snapshot, "leader"));
  if (!lines) return forged;
  for (const { turn, handoff } of new Map(runs.map((run) => [run.turn, run])).values()) {
    const [write] = turn && handoff ? await logEveryWrite(side.suite, turn, layout.handoff) : [];
    if (!write) {
      forged.set(turn, "no handoff was recorded, and the suite's leader signs each one");
      continue;
    }
    const [id] = (await resolveIds(side.suite, [`${turn}:${layout.handoff}`], new Set())).values();
    const last = { path: layout.handoff, commit: write.id, isAltered: write.changes[0]?.after !== id };
    const found = whoSigned([last], await readSignatures(side.suite, [write.id], lines), "leader");
    if (isUnsigned(found)) forged.set(turn, found.problem);
  }
  return forged;
}

/** Whether this side must sign its move. It signs a trial commit, so that a wrong key shows before any work is pushed. */
export async function requireListedKey(snapshot: Snapshot, role: Role): Promise<boolean> {
  const { side, tip, layout } = snapshot;
  const lines = await linesAtTip(snapshot, role);
  if (!lines) return false;
  const refuse = (cause: string) =>
    refused(
      `${layout.signers} names who may ${role === "leader" ? "lead" : "deliver evidence"}, and ${cause}`,
      "Name a listed key with `git config user.signingKey <its file>`, or ask a leader to list yours.",
    );
  const trial = await createCommit(side.checkout, tip, { message: "trial", files: new Map(), signed: true }).catch(
    (error) => {
      throw error instanceof GitFailure ? refuse(`git cannot sign here with an SSH key: ${error.detail}`) : error;
    },
  );
  const { name, key } = (await readSignatures(side.checkout, [trial], lines)).get(trial) ?? {};
  if (!name) throw refuse(`this clone signs with ${key ?? "a key"}, which is no listed ${role}'s`);
  return true;
}
