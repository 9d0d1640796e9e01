import type { Layout } from "../../core/formats/layout.ts";
import { listed } from "../../util/text.ts";
import { type Finding, joinRemarks, type Remarks } from "./finding.ts";
import { evidenceIn, isEvidence, type RowHistory, type StateAtCommit, type Version } from "./row-history.ts";

/** One finding for each commit among the versions. */
function byCommit(versions: [string, Version][], say: (paths: string) => Omit<Finding, "commit">): Finding[] {
  return [...new Set(versions.map(([, { commit }]) => commit))].map((commit) => {
    const paths = versions.filter(([, version]) => version.commit === commit).map(([path]) => path);
    return { ...say(listed(paths, 4)), commit };
  });
}

export const midRunEdits = ({ slug, run }: RowHistory) =>
  byCommit([...run.edits], (paths) => ({
    kind: "edited-mid-run",
    slug,
    message: `${paths} changed after the handoff`,
  }));

/** What only the end of a run shows. A removal counts at the tip alone: before a rerun it is housekeeping. */
export function closeRun(history: RowHistory, layout: Layout, { atTip = false } = {}): Remarks {
  const { slug, status, files, run } = history;
  const { given, finalAt } = run;
  const remarks = joinRemarks([run.remarks]);
  if (!finalAt) return remarks;
  const evidence = evidenceIn(files, layout);
  if (!given) {
    // Reports are often cleared before a squash or an adoption, and the row is then already listed as not checked.
    if (run.unseen && !evidence.length) return remarks;
    remarks.findings.push({
      kind: "no-verdict",
      commit: finalAt,
      slug,
      message: `the row is ${status} with no verdict`,
    });
    return remarks;
  }

  const verdict = files.get(layout.verdict(slug)) as Version;
  const cleared = !verdict.id && !evidence.length;
  const changed = [...files].filter(
    ([path, { id }]) => isEvidence(path, layout) && id !== given.judged.get(path)?.id && (id || (atTip && !cleared)),
  );
  remarks.findings.push(
    ...byCommit(changed, (paths) => ({
      kind: "evidence-changed",
      slug,
      message: `${paths} changed after the verdict`,
    })),
  );
  const { commit } = verdict;
  if (atTip && cleared) {
    remarks.notes.push({
      kind: "reports-cleared",
      commit,
      slug,
      message: "its reports were cleared; history has them",
    });
  } else if (atTip && !verdict.id) {
    remarks.findings.push({
      kind: "no-verdict",
      commit,
      slug,
      message: `the row is ${status}, but its verdict was removed`,
    });
  }
  return remarks;
}

/** Whether the row is, or may be, in the executor's hands. */
export function isOut({ slug, status }: RowHistory, { holder, handoff }: StateAtCommit): boolean {
  if (holder === "executor") return status === "pending" || status === "done";
  return status === "pending" && Boolean(handoff?.rows.includes(slug) && !handoff.void?.includes(slug));
}

/** The run that stands at the tip. One still under way can already have been edited. */
export function closeAtTip(history: RowHistory, table: StateAtCommit, layout: Layout): Remarks {
  const { status, run } = history;
  const remarks = closeRun(history, layout, { atTip: true });
  const underWay = status === "done" ? !run.answered : run.turn?.certain && isOut(history, table);
  if (underWay) remarks.findings.push(...midRunEdits(history));
  return remarks;
}
