import type { Layout } from "../../core/formats/layout.ts";
import { editedMidRun, frozenPaths } from "../../core/rules/freeze.ts";
import { isUnchanged } from "../../core/rules/standing.ts";
import { listed } from "../../util/text.ts";
import type { Finding, FindingKind, Remarks } from "./finding.ts";
import { joinRemarks } from "./finding.ts";
import type { AuditFiles, RowAtEndOfRun, Version } from "./row-history.ts";
import { evidenceIn, filesIn, isEvidence } from "./row-history.ts";

/** One finding for each commit that wrote any of these files. */
function byCommit(kind: FindingKind, slug: string, commits: [path: string, commit: string][], what: string): Finding[] {
  return [...new Set(commits.map(([, commit]) => commit))].map((commit) => {
    const paths = commits.filter(([, own]) => own === commit).map(([path]) => path);
    return { kind, commit, slug, message: `${listed(paths, 4)} ${what}` };
  });
}

/** The freeze holds until the verdict. For a run that is still under way, it is checked at the tip. */
const endOfFreeze = ({ run }: RowAtEndOfRun, tip: string) => run.given?.commit ?? tip;

/** The `commit:path` names whose ids the freeze needs, each with the id that the handoff recorded. */
export function frozenNames(row: RowAtEndOfRun, layout: Layout, tip: string) {
  const frozen = row.run.turn?.handoff?.frozen;
  return frozen
    ? frozenPaths(layout, [row.slug]).map((path) => ({ name: `${endOfFreeze(row, tip)}:${path}`, id: frozen[path] }))
    : [];
}

export function midRunEdits(row: RowAtEndOfRun, { layout, ids }: AuditFiles, tip: string): Finding[] {
  const { slug, run } = row;
  const { turn, given } = run;
  const { edits } = given ?? run;
  if (!turn) return [];
  const edited = editedMidRun(slug, {
    layout,
    handoff: turn.handoff,
    idOf: (path) => ids.get(`${endOfFreeze(row, tip)}:${path}`),
    sealed: Boolean((given?.judged ?? row.files).get(layout.sealedCriteria(slug))?.id),
    changed: () => [...edits.keys()],
  });
  // A rebase can put the edit before the handoff, whose commit is then the one to name.
  const commits = edited.map((path): [string, string] => [path, (edits.get(path) ?? turn).commit]);
  return byCommit("edited-mid-run", slug, commits, "changed after the handoff");
}

/** The evidence whose blob is no longer the one that was judged, with that one's id. */
export const rewrittenEvidence = ({ files, run: { given } }: RowAtEndOfRun, layout: Layout) =>
  [...files]
    .map(([path, version]) => ({ path, ...version, judged: given?.judged.get(path)?.id }))
    .filter(({ path, id, judged }) => given && isEvidence(path, layout) && id !== judged);

/**
 * The findings that need the whole run, such as a missing verdict. Removed reports count only in the row's last run,
 * since every rerun begins by removing them.
 */
export function closeRun(row: RowAtEndOfRun, stored: AuditFiles, isLast: boolean): Remarks {
  const { slug, status, files, run } = row;
  const { layout } = stored;
  const remarks = joinRemarks([run.remarks]);
  const noVerdict = (commit: string, rest: string) =>
    remarks.findings.push({ kind: "no-verdict", commit, slug, message: `the row is ${status}${rest}` });
  const hasEvidence = evidenceIn(files, layout).length > 0;
  if (!run.given) {
    // Reports are often cleared before a squash or an adoption, and the row is then already listed as not checked.
    if (run.finalAt && (hasEvidence || !run.unseen)) noVerdict(run.finalAt, " with no verdict");
    return remarks;
  }

  const verdict = files.get(layout.verdict(slug)) as Version;
  const cleared = !verdict.id && !hasEvidence;
  const changed = rewrittenEvidence(row, layout)
    .filter(({ path, id, judged }) => (id ? !isUnchanged(filesIn(files, stored), path, judged) : isLast && !cleared))
    .map(({ path, commit }): [string, string] => [path, commit]);
  remarks.findings.push(...midRunEdits(row, stored, run.given.commit));
  remarks.findings.push(...byCommit("evidence-changed", slug, changed, "changed after the verdict"));
  if (isLast && cleared) {
    const message = "its reports were cleared; history has them";
    remarks.notes.push({ kind: "reports-cleared", commit: verdict.commit, slug, message });
  } else if (isLast && !verdict.id) noVerdict(verdict.commit, ", but its verdict was removed");
  return remarks;
}
