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

/** Holds each run's evidence to the list that could be trusted when it was delivered. */
export async function auditSignatures(suite: Suite, tip: string, runs: RowAtEndOfRun[]) {
  const trust = await readTrust(suite, tip);
  const ofList: Finding[] = [];
  if (trust.doubted) {
    const { cause, nextStep } = describeDoubt(suite, trust.doubted);
    ofList.push({ kind: "signers-changed", commit: trust.doubted, message: `${cause}. ${nextStep}` });
  }
  const delivered = trust.versions.length ? runs.map((row) => ({ row, writes: writesOf(row, suite) })) : [];
  const commits = delivered.flatMap(({ writes }) => writes.map(({ commit }) => commit));
  const signatures = await signaturesInForce(suite, trust, commits);
  const ofRuns = new Map<RowAtEndOfRun, Finding[]>();
  for (const { row, writes } of delivered) {
    const found = whoSigned(writes, signatures);
    if (isUnsigned(found))
      ofRuns.set(row, [{ kind: "unsigned-evidence", commit: found.commit, slug: row.slug, message: found.problem }]);
  }
  return { ofList, ofRuns };
}
