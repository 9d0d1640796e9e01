import { isUnsigned, whoSigned } from "../../core/rules/signers.ts";
import { describeDoubt, readTrust, signaturesInForce } from "../../remote/signers.ts";
import type { Suite } from "../../suite/locate.ts";
import type { Finding } from "./finding.ts";
import { isEvidence, type RowAtEndOfRun } from "./row-history.ts";

/** The last change to each file that the run delivered. A final row with no evidence has only its verdict to show. */
function writesOf({ slug, files, run }: RowAtEndOfRun, { layout }: Suite) {
  const all = [...(run.given?.judged ?? files)].map(([path, version]) => ({ path, ...version }));
  const writes = all.filter(({ path, id }) => isEvidence(path, layout) && (run.unseen ? id : run.delivered.has(path)));
  return writes.length || run.given?.status !== "OK" ? writes : all.filter(({ path }) => path === layout.verdict(slug));
}

/** The handoff and the verdict, each by itself, since two leaders may have made them. */
const movesOf = ({ slug, run: { turn, given } }: RowAtEndOfRun, { layout }: Suite) => [
  ...(turn && (turn.handoff || given)
    ? [[{ path: turn.handoff ? layout.handoff : layout.state, commit: turn.commit }]]
    : []),
  ...(given ? [[{ path: layout.verdict(slug), commit: given.verdict.commit }]] : []),
];

const CHECKS = [
  ["executor", "unsigned-evidence", (row: RowAtEndOfRun, suite: Suite) => [writesOf(row, suite)]],
  ["leader", "unsigned-move", movesOf],
] as const;

/** Holds each move of each run to the list that could be trusted when it was made. */
export async function auditSignatures(suite: Suite, tip: string, runs: RowAtEndOfRun[]) {
  const trust = await readTrust(suite, tip);
  const ofList: Finding[] = [];
  if (trust.doubted) {
    const { cause, nextStep } = describeDoubt(suite, trust.doubted);
    ofList.push({ kind: "signers-changed", commit: trust.doubted, message: `${cause}. ${nextStep}` });
  }
  const ofRuns = new Map<RowAtEndOfRun, Finding[]>();
  for (const [role, kind, groupsOf] of trust.versions.length ? CHECKS : []) {
    const groups = runs.flatMap((row) => groupsOf(row, suite).map((writes) => ({ row, writes })));
    const commits = groups.flatMap(({ writes }) => writes.map(({ commit }) => commit));
    const signatures = await signaturesInForce(suite, trust, commits, role);
    for (const { row, writes } of groups) {
      const found = whoSigned(writes, signatures, role);
      if (!isUnsigned(found)) continue;
      ofRuns.set(row, [
        ...(ofRuns.get(row) ?? []),
        { kind, commit: found.commit, slug: row.slug, message: found.problem },
      ]);
    }
  }
  return { ofList, ofRuns };
}
