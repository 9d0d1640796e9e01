import { isObjectId, sameText } from "../../core/formats/blob.ts";
import { parseConfig } from "../../core/formats/config.ts";
import type { Layout } from "../../core/formats/layout.ts";
import { groupReportFiles } from "../../core/formats/layout.ts";
import { isAssignedId, parseSpec, type Spec } from "../../core/formats/spec.ts";
import type { Assertion, Verdict } from "../../core/formats/verdict.ts";
import { outcomeOf, parseVerdict, publicAssertions } from "../../core/formats/verdict.ts";
import type { Criteria } from "../../core/grading/criteria.ts";
import { parseCriteria } from "../../core/grading/criteria.ts";
import { idsToJudge } from "../../core/grading/grade.ts";
import { reviewRuling } from "../../core/grading/rulings.ts";
import { gradeRun } from "../../core/grading/strict.ts";
import { withPauses } from "../../core/grading/time-limit.ts";
import type { Admitted, SetAside } from "../../core/rules/admission.ts";
import { admitEvidence, settingFrom } from "../../core/rules/admission.ts";
import { withDifferences } from "../../core/rules/reproduction.ts";
import type { Judged } from "../../core/rules/standing.ts";
import { isUnchanged, otherOutcome, whatChanged } from "../../core/rules/standing.ts";
import { checkApplicability } from "../../suite/applicability.ts";
import { decrypt } from "../../suite/keys.ts";
import { FileError, FtError } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { listed } from "../../util/text.ts";
import type { Finding, Remarks } from "./finding.ts";
import { noRemarks } from "./finding.ts";
import type { AuditFiles, GivenVerdict, RowAtEndOfRun } from "./row-history.ts";
import { criteriaIn, evidenceIn, filesIn, isSetAside } from "./row-history.ts";
export type JudgedRun = RowAtEndOfRun & { run: { given: GivenVerdict } };

interface Regraded {
  /** Why the status does not follow. It names IDs only, since a failed check's note quotes the check. */
  mismatch?: string;
  /** Prose IDs that a person ruled on, with no citation to check. */
  onTrust: string[];
}

/** A verdict's files, opened. */
interface OpenedFiles extends Admitted {
  ids: string[];
  spec: Spec;
  criteria: Criteria;
  /** The sealed part, where there is one. */
  whole: Verdict;
}

/** Git's name for ft.yaml as it was when the verdict was given. */
export const configName = ({ run }: JudgedRun, layout: Layout) => `${run.given.commit}:${layout.config}`;

/** Runs the checks and the citations again, and compares each ID with the verdict as `shown`. */
async function regrade(
  row: JudgedRun,
  shown: Verdict,
  opened: OpenedFiles,
  { blobs, layout, context }: AuditFiles,
): Promise<Regraded> {
  const { run } = row;
  const { ids, spec, criteria, raws, report, provenance, whole } = opened;
  const { record, status } = run.given;
  const setting = settingFrom(run.turn?.handoff, provenance, record);
  const stored = whole.record?.rulings;
  const { signal } = context;
  const rulings = await withPauses(raws, signal, () =>
    (Array.isArray(stored) ? stored : [])
      .map((ruling) => reviewRuling(ruling, { criteria, raws, reportText: report.text, setting }))
      .filter((ruling) => typeof ruling !== "string"),
  );
  const readConfig = async () => parseConfig(blobs.get(configName(row, layout)), layout.config);
  const fromEvidence = await gradeRun(
    { ids, criteria, raws, claims: new Map(), setting, rulings },
    spec,
    readConfig,
    signal,
  );
  // The leader's own run is not stored. What the record says of it can only take an OK away.
  const differences = whole.record?.reproduction?.differences;
  const assertions = withDifferences(
    fromEvidence.assertions,
    Array.isArray(differences) ? differences.filter(isRecord) : [],
  );

  const written = new Map(shown.assertions.map(({ id, status }) => [id, status]));
  const isRenumbered = shown.record?.sealed && !shown.assertions.some(({ id }) => isAssignedId(id));
  const graded = isRenumbered ? publicAssertions(assertions) : assertions;
  // Only ft's own verdicts name the commit of their evidence, and only they must cite it.
  const byHand = !record?.evidenceCommit;
  const onTrust = graded
    .filter(({ id, status }) => byHand && status === "UNRULED" && written.has(id))
    .map(({ id }) => id);
  const decided = graded.map((one): Assertion => {
    return onTrust.includes(one.id) ? { ...one, status: written.get(one.id) as Assertion["status"] } : one;
  });
  // A FAIL stands whatever is left unruled, and a person may leave out what was skipped or not reached.
  const mayBeAbsent = ({ status: own }: Assertion) => own === "SKIPPED" || (byHand && status === "FAIL");
  const differing = decided
    .filter((one) => (written.has(one.id) ? written.get(one.id) !== one.status : !mayBeAbsent(one)))
    .map(({ id, status }) => {
      if (!written.has(id)) return `the verdict does not cover ${id}`;
      const found = status === "UNRULED" ? "no ruling with a true citation" : status;
      return `${id} is ${written.get(id)} in the verdict, but the evidence gives ${found}`;
    });
  const outcome = outcomeOf(decided);
  if (differing.length) return { mismatch: listed(differing, 4), onTrust };
  return outcome === status
    ? { onTrust }
    : { mismatch: `the row is ${status}, but the evidence gives ${outcome}`, onTrust };
}

/** The blobs of spec and criteria: as the record names them, or else as they were at the verdict's commit. */
function judgedIds({ slug, run }: JudgedRun, layout: Layout): Judged {
  const { record, judged } = run.given;
  return {
    spec: [record?.spec, judged.get(layout.spec(slug))?.id].find(isObjectId),
    criteria: [record?.criteria, criteriaIn(judged, slug, layout)?.id].find(isObjectId),
  };
}

export function blobsFor(row: JudgedRun, layout: Layout): (string | undefined)[] {
  const { judged, verdict, sealedPart } = row.run.given;
  const evidence = evidenceIn(judged, layout).map((path) => judged.get(path)?.id);
  const today = [layout.spec, layout.criteria, layout.sealedCriteria].map((file) => row.files.get(file(row.slug))?.id);
  if (isSetAside(row.run)) return [judgedIds(row, layout).spec, today[0], verdict.id, ...evidence];
  return [...Object.values(judgedIds(row, layout)), ...today, verdict.id, sealedPart, ...evidence];
}

/** Sealed bytes are opened in memory. */
async function open({ blobs, context }: AuditFiles, id: string | undefined, file: string): Promise<Buffer> {
  const bytes = blobs.get(id ?? "");
  if (!bytes) throw new FileError(file, undefined, "is not in this history as it was judged", "");
  if (!/^\W*(age-encryption\.org|BEGIN AGE ENCRYPTED FILE)/.test(bytes.toString("latin1", 0, 40))) return bytes;
  return decrypt(context, bytes, file);
}

/** seals.json could be forged, so the judged criteria are also compared with today's wherever both can be opened. */
async function textsDiffer(stored: AuditFiles, judged: string | undefined, today: string | undefined) {
  try {
    return judged !== today && !sameText(await open(stored, judged, ""), await open(stored, today, ""));
  } catch (error) {
    if (error instanceof FtError) return false;
    throw error;
  }
}

async function findStaleness(row: JudgedRun, stored: AuditFiles): Promise<Finding | undefined> {
  const { slug, files, run } = row;
  const { layout } = stored;
  const judged = judgedIds(row, layout);
  if (isSetAside(run)) {
    const { commit } = files.get(layout.spec(slug)) ?? run.given;
    if (isUnchanged(filesIn(files, stored), layout.spec(slug), judged.spec)) return undefined;
    return { kind: "stale-verdict", commit, slug, message: "the spec changed after the verdict" };
  }
  const today = criteriaIn(files, slug, layout);
  // A verdict written by hand gets its record when it is sealed, and that record names the sealed blob.
  const criteria = (run.given.record ?? run.given.latestRecord)?.criteria ?? judged.criteria;
  const what =
    whatChanged(filesIn(files, stored), slug, { ...judged, criteria }) ??
    ((await textsDiffer(stored, judged.criteria, today?.id)) ? "criteria" : undefined);
  if (!what) return undefined;
  const removal = files.get(layout.criteria(slug)) ?? files.get(layout.sealedCriteria(slug));
  const { commit } = (what === "spec" ? files.get(layout.spec(slug)) : (today ?? removal)) ?? run.given;
  return { kind: "stale-verdict", commit, slug, message: `the ${what} changed after the verdict` };
}

function admitJudged({ slug, run }: JudgedRun, ids: string[], stored: AuditFiles): Admitted | SetAside | string {
  const { layout } = stored;
  const { judged, delivered, record } = run.given;
  // ft passes over what an earlier run left behind. A person reads whatever is there.
  const paths = evidenceIn(judged, layout).filter((path) => !record || !delivered || delivered.has(path));
  const rawFiles =
    groupReportFiles(paths, layout, new Set([slug]))
      .get(slug)
      ?.filter(({ kind }) => kind === "raw") ?? [];
  const handoff = run.turn?.handoff;
  const asked = run.turn && { handoff, reclaimed: handoff?.void?.includes(slug) };
  const { read } = filesIn(judged, stored);
  return admitEvidence({ layout, slug, ids, run: asked, rawFiles, read, anyReport: !record?.evidenceCommit });
}

async function judgeAgain(row: JudgedRun, stored: AuditFiles, criteriaId: string | undefined): Promise<Regraded> {
  const { slug } = row;
  const { given } = row.run;
  const { layout } = stored;
  const read = async <T>(parse: (bytes: Buffer, file: string) => T, id: string | undefined, file: string) =>
    parse(await open(stored, id, file), file);
  const shown = await read(parseVerdict, given.verdict.id, layout.verdict(slug));
  const other = !isSetAside(row.run) && otherOutcome(shown, given.status);
  if (other) return { mismatch: `the row is ${given.status}, but its verdict amounts to ${other}`, onTrust: [] };
  const spec = await read(parseSpec, judgedIds(row, layout).spec, layout.spec(slug));
  const ids = spec.assertions.map(({ id }) => id);
  const evidence = admitJudged(row, ids, stored);
  const config = { bytes: stored.blobs.get(configName(row, layout)), file: layout.config };
  const admitted =
    typeof evidence === "string"
      ? evidence
      : await checkApplicability(evidence, { spec, config, handoff: row.run.turn?.handoff });
  if (typeof admitted === "string")
    return { mismatch: `the verdict rests on unusable evidence: ${admitted}`, onTrust: [] };
  if ("notApplicable" in admitted) {
    const mismatch = `the row is ${given.status}, but the scenario was not applicable: ${admitted.notApplicable}`;
    return isSetAside(row.run) ? { onTrust: [] } : { mismatch, onTrust: [] };
  }
  const [named, ran] = [shown.record?.testedCommit, admitted.provenance?.commit];
  if (named && ran && named !== ran)
    return { mismatch: "the verdict names another tested commit than its evidence does", onTrust: [] };
  if (isSetAside(row.run)) return { mismatch: "the verdict sets aside a scenario that was run", onTrust: [] };
  const criteria = await read(
    parseCriteria,
    criteriaId,
    criteriaIn(given.judged, slug, layout)?.path ?? layout.criteria(slug),
  );
  const whole = shown.record?.sealed ? await read(parseVerdict, given.sealedPart, layout.sealedVerdict(slug)) : shown;
  return regrade(row, shown, { ...admitted, ids: idsToJudge(spec, criteria), spec, criteria, whole }, stored);
}

/** Whether a verdict follows from the files that it judged and, in the row's last run, is still about today's. */
export async function recheck(row: JudgedRun, stored: AuditFiles, isLast: boolean): Promise<Remarks> {
  const { slug, files, run } = row;
  const { commit } = run.given.verdict;
  const remarks = noRemarks();
  const stale = isLast && (await findStaleness(row, stored));
  if (stale) remarks.findings.push(stale);
  // Today's copy of the same text is the one that a new leader's key opens.
  const current = isLast && !stale ? criteriaIn(files, slug, stored.layout)?.id : undefined;
  try {
    const { mismatch, onTrust } = await judgeAgain(row, stored, current ?? judgedIds(row, stored.layout).criteria);
    if (mismatch) remarks.findings.push({ kind: "status-mismatch", commit, slug, message: mismatch });
    if (onTrust.length) {
      const message = `ruled by hand, with no citation to check again: ${onTrust.join(", ")}`;
      remarks.notes.push({ kind: "ruled-by-hand", commit, slug, message });
    }
  } catch (error) {
    if (!(error instanceof FtError)) throw error;
    const kind = error instanceof FileError ? "unreadable" : "no-key";
    remarks.unchecked.push({ kind, commit, slug, message: `its checks were not run again: ${error.message}` });
  }
  return remarks;
}
