// What `ft verdict` answers for a row that has its verdict already.
import { assuranceIn } from "../../core/formats/assurance.ts";
import { describeNotApplicable, summariseWithCause } from "../../core/formats/format-verdict.ts";
import { isFinal } from "../../core/formats/state.ts";
import { agentFactsIn } from "../../core/formats/verdict.ts";
import { OUTCOME_EXIT, type RowResult } from "../../core/rules/mark.ts";
import { withDifferences } from "../../core/rules/reproduction.ts";
import { isUnsigned } from "../../core/rules/signers.ts";
import type { Standing } from "../../core/rules/standing.ts";
import { findSigners } from "../../remote/signers.ts";
import type { Snapshot } from "../../remote/snapshot.ts";
import { readStandings } from "../../remote/status.ts";
import { ftCommand } from "../../suite/locate.ts";
import { EXIT } from "../../util/errors.ts";
import { type GateResult, isSealed, proofOfFinal } from "./gate.ts";
import type { Reproduced } from "./reproduce.ts";

export const standsAsOk = ({ status, stale, unsupported }: Standing) => status === "OK" && !stale && !unsupported;

/** A stored OK counts only while its verdict bears it out, and nothing that the verdict rests on has changed. */
export function storedResult({ side }: Snapshot, standing: Standing): RowResult {
  const { slug, status, stale, unsupported, notApplicable, notes, assertions, cause, warnings } = standing;
  const outcome = status as "OK" | "FAIL";
  if (!stale && !unsupported) {
    return {
      slug,
      status,
      assertions,
      cause,
      warnings,
      exitCode: notApplicable ? EXIT.undecided : OUTCOME_EXIT[outcome],
      message: notApplicable ? describeNotApplicable(notApplicable) : summariseWithCause(assertions ?? [], outcome),
      notApplicable,
      ...agentFactsIn(standing),
      ...assuranceIn(standing),
    };
  }
  const said = status === "done" ? "It was not applicable" : `The row says ${status}`;
  const message = `${said}, but: ${notes.join("; ")}. Run \`${ftCommand(side.suite, "rerun", slug)}\`.`;
  return { slug, status, stale, assertions, exitCode: status === "FAIL" ? EXIT.failed : EXIT.undecided, message };
}

/**
 * The rows that their stored verdicts answer for. A row that was set aside is judged anew wherever a `done` row
 * would be. But its freeze ended with its verdict, so a later edit or handoff is no reason to refuse it.
 */
export async function readStored(snapshot: Snapshot, slugs: string[], gated: Map<string, GateResult>) {
  const { state, tree, layout } = snapshot;
  const mayBeStored = (slug: string) => {
    const status = state.rows.get(slug)?.status;
    const wouldBeJudged = ["open", "incomplete"].includes(gated.get(slug)?.result.kind ?? "");
    return isFinal(status) || (status === "done" && !wouldBeJudged && tree.has(layout.verdict(slug)));
  };
  const standings = await readSignedStandings(snapshot, slugs.filter(mayBeStored));
  return new Map([...standings].filter(([, row]) => isFinal(row.status) || row.notApplicable || row.stale));
}

/** Whoever can push can write an OK, or set a row aside. So the files of such a row are held to the suite's signers. */
export async function readSignedStandings(snapshot: Snapshot, slugs: string[]): Promise<Map<string, Standing>> {
  const standings = await readStandings(snapshot, slugs);
  const passing = [...standings.values()].filter((standing) => standsAsOk(standing) || standing.notApplicable);
  const verdictOf = (slug: string) => [snapshot.layout.verdict(slug)];
  const evidenceOf = (slug: string) => {
    const paths = (snapshot.reports.get(slug) ?? []).filter(({ kind }) => kind !== "verdict").map(({ path }) => path);
    return paths.length ? paths : verdictOf(slug);
  };
  const each = (pathsOf: typeof verdictOf) => new Map(passing.map(({ slug }) => [slug, pathsOf(slug)]));
  const executors = await findSigners(snapshot, each(evidenceOf), "executor");
  const leaders = await findSigners(snapshot, each(verdictOf), "leader");
  for (const standing of passing) {
    const signer = executors.get(standing.slug);
    const unsigned = [signer, leaders.get(standing.slug)].find(isUnsigned);
    if (unsigned) Object.assign(standing, { unsupported: true, notApplicable: undefined, notes: [unsigned.problem] });
    else if (signer) Object.assign(standing, { signer });
  }
  return standings;
}

/** A final verdict is not written again, so only the answer tells of the leader's run. */
export function withReproduction(snapshot: Snapshot, row: RowResult, own: Reproduced, showSealed = false): RowResult {
  const { result, differences } = own.record;
  if (result === "same" || result === "impossible") return { ...row, reproduction: own.record };
  const isHidden = !showSealed && isSealed(proofOfFinal(snapshot, row.slug)?.criteriaPath ?? "");
  const assertions = withDifferences(row.assertions ?? [], differences ?? [], isHidden ? [] : own.assertions);
  const rerun = `Run \`${ftCommand(snapshot.side.suite, "rerun", row.slug)}\`.`;
  const found = result === "blocked" ? `was blocked: ${own.cause}` : `differs. ${rerun}`;
  return {
    ...row,
    assertions,
    reproduction: own.record,
    exitCode: EXIT.undecided,
    message: `The row says OK, but the leader's own run ${found}`,
  };
}
