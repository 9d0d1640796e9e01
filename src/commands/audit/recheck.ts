import { isEnvelope, parseRaw, type Raws } from "../../core/formats/evidence.ts";
import { groupReportFiles, type Layout } from "../../core/formats/layout.ts";
import { holdSameCriteria, type Seals } from "../../core/formats/seals.ts";
import { parseSpec } from "../../core/formats/spec.ts";
import { readText } from "../../core/formats/text.ts";
import { type Assertion, outcomeOf, parseVerdict, type Verdict } from "../../core/formats/verdict.ts";
import { type Criteria, parseCriteria } from "../../core/grading/criteria.ts";
import { grade } from "../../core/grading/grade.ts";
import { reviewRuling } from "../../core/grading/rulings.ts";
import { whyForeign } from "../../core/rules/admission.ts";
import { decrypt } from "../../suite/keys.ts";
import type { Context } from "../../util/context.ts";
import { FileError, FtError } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";
import { noRemarks, type Remarks } from "./finding.ts";
import { criteriaIn, evidenceIn, type FileVersions, type GivenVerdict } from "./row-history.ts";

/** A given's files, opened. */
export interface OpenedFiles {
  ids: string[];
  criteria: Criteria;
  raws: Raws;
  reportText: string;
  /** The sealed part, where there is one. */
  whole: Verdict;
}

export interface Regraded {
  /** Why the status does not follow. It names IDs only, since a failed check's note quotes the check. */
  mismatch?: string;
  /** Prose IDs that a person ruled on, with no citation to check. */
  onTrust: string[];
}

/** What can be said with no criteria at hand. */
export function contradictionIn({ assertions, record }: Verdict, { status }: GivenVerdict): string | undefined {
  const other = [outcomeOf(assertions), record?.outcome].find((outcome) => outcome && outcome !== status);
  return other && `the row is ${status}, but its verdict amounts to ${other}`;
}

/** Runs the checks and the citations again, and compares each ID with the verdict as `shown`. */
export function regrade(slug: string, given: GivenVerdict, shown: Verdict, opened: OpenedFiles): Regraded {
  const { ids, criteria, raws, reportText, whole } = opened;
  const { handoff, record, status } = given;
  const foreign = handoff && whyForeign(slug, { handoff }, raws, {});
  if (foreign) return { mismatch: foreign, onTrust: [] };

  // The verdict's own word comes last: another tier would skip the IDs that fail.
  const ran = [...raws.values()].find(isEnvelope)?.ft;
  const setting = {
    tier: handoff?.tier ?? ran?.tier ?? record?.tier ?? "scripted",
    backend: handoff?.backend ?? ran?.backend ?? record?.backend,
  };
  const stored = whole.record?.rulings;
  const rulings = (Array.isArray(stored) ? stored : [])
    .map((ruling) => reviewRuling(ruling, { criteria, raws, reportText, setting }))
    .filter((ruling) => typeof ruling !== "string");
  const graded = grade({ ids, criteria, raws, claims: new Map(), setting, rulings });

  const written = new Map(shown.assertions.map(({ id, status }) => [id, status]));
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

export interface AuditFiles {
  context: Context;
  layout: Layout;
  seals: Seals;
  blobs: ReadonlyMap<string, Buffer>;
}

/** A verdict to give again. `today` is set for the one that stands, which must also be about today's files. */
export interface Recheck {
  slug: string;
  given: GivenVerdict;
  today?: FileVersions | undefined;
}

const isBlobId = (id: unknown): id is string => typeof id === "string" && /^[0-9a-f]{40,64}$/.test(id);

/** The blobs of spec and criteria: as the record names them, or else as they were at the verdict's commit. */
function judgedIds({ slug, given: { record, judged } }: Recheck, layout: Layout) {
  return {
    spec: [record?.spec, judged.get(layout.spec(slug))?.id].find(isBlobId),
    criteria: [record?.criteria, criteriaIn(judged, slug, layout)?.id].find(isBlobId),
  };
}

export function blobsFor(request: Recheck, layout: Layout): string[] {
  const { slug, given, today } = request;
  const evidence = evidenceIn(given.judged, layout).map((path) => given.judged.get(path)?.id);
  const current = today && criteriaIn(today, slug, layout)?.id;
  const { spec, criteria } = judgedIds(request, layout);
  return [spec, criteria, current, given.verdict.id, given.sealedPart, ...evidence].filter(isBlobId);
}

/** Sealed bytes are opened in memory. */
async function open({ blobs, context }: AuditFiles, id: string | undefined, file: string): Promise<Buffer> {
  const bytes = blobs.get(id ?? "");
  if (!bytes) throw new FileError(file, undefined, "is not in this history as it was judged", "");
  if (!/^\W*(age-encryption\.org|BEGIN AGE ENCRYPTED FILE)/.test(bytes.toString("latin1", 0, 40))) return bytes;
  return decrypt(context, bytes, file);
}

/** The commit that made the verdict stale, and what it changed. seals.json is believed only where texts cannot be read. */
async function findStaleness(request: Recheck, stored: AuditFiles) {
  const { slug, given, today } = request;
  const { layout, seals } = stored;
  if (!today) return undefined;
  const judged = judgedIds(request, layout);
  const spec = today.get(layout.spec(slug));
  if (spec?.id !== judged.spec) return { what: "spec", commit: spec?.commit ?? given.commit };
  const criteria = criteriaIn(today, slug, layout);
  if (criteria?.id === judged.criteria) return undefined;
  const textOf = async (id: string | undefined) => readText(await open(stored, id, ""), "");
  const same = await Promise.all([textOf(judged.criteria), textOf(criteria?.id)]).then(
    ([then, now]) => then === now,
    (error) => {
      if (!(error instanceof FtError)) throw error;
      // A verdict written by hand got its record when it was sealed.
      const named = (given.record ?? given.latestRecord)?.criteria;
      return holdSameCriteria(seals, slug, named ?? judged.criteria ?? "", criteria?.id ?? "");
    },
  );
  const removal = today.get(layout.criteria(slug)) ?? today.get(layout.sealedCriteria(slug));
  return same ? undefined : { what: "criteria", commit: (criteria ?? removal ?? given).commit };
}

function readRaws({ slug, given }: Recheck, { layout, blobs }: AuditFiles) {
  const { judged, delivered, record } = given;
  // ft passes over what an earlier run left behind. A person reads whatever is there.
  const paths = evidenceIn(judged, layout).filter((path) => !record || !delivered || delivered.has(path));
  const files = groupReportFiles(paths, layout, new Set([slug])).get(slug) ?? [];
  const bytesOf = (path: string) => blobs.get(judged.get(path)?.id ?? "") ?? Buffer.alloc(0);
  try {
    const raws = files.filter(({ kind }) => kind === "raw");
    return {
      raws: new Map(raws.map(({ path, rawName }) => [rawName, parseRaw(bytesOf(path), path)])),
      reportText: readText(bytesOf(layout.report(slug)), layout.report(slug)),
    };
  } catch (error) {
    if (error instanceof FileError) return `the verdict rests on unusable evidence: ${error.file}`;
    throw error;
  }
}

async function judgeAgain(request: Recheck, stored: AuditFiles, criteriaId: string | undefined) {
  const { slug, given } = request;
  const { layout } = stored;
  const openVerdict = async (id: string | undefined, file: string) => parseVerdict(await open(stored, id, file), file);
  const shown = await openVerdict(given.verdict.id, layout.verdict(slug));
  const evidence = contradictionIn(shown, given) ?? readRaws(request, stored);
  if (typeof evidence === "string") return { mismatch: evidence, onTrust: [] };
  const spec = parseSpec(await open(stored, judgedIds(request, layout).spec, layout.spec(slug)), layout.spec(slug));
  const file = criteriaIn(given.judged, slug, layout)?.path ?? layout.criteria(slug);
  return regrade(slug, given, shown, {
    ...evidence,
    ids: spec.assertions.map(({ id }) => id),
    criteria: parseCriteria(await open(stored, criteriaId, file), file),
    whole: shown.record?.sealed ? await openVerdict(given.sealedPart, layout.sealedVerdict(slug)) : shown,
  });
}

/** Whether a verdict is still about today's files, and whether it follows from those that it judged. */
export async function recheck(request: Recheck, stored: AuditFiles): Promise<Remarks> {
  const { slug, given, today } = request;
  const { commit } = given.verdict;
  const remarks = noRemarks();
  const stale = await findStaleness(request, stored);
  if (stale) {
    const message = `the ${stale.what} changed after the verdict`;
    remarks.findings.push({ kind: "stale-verdict", commit: stale.commit, slug, message });
  }
  // Today's copy of the same text is the one that a new leader's key opens.
  const current = today && !stale ? criteriaIn(today, slug, stored.layout)?.id : undefined;
  try {
    const { mismatch, onTrust } = await judgeAgain(
      request,
      stored,
      current ?? judgedIds(request, stored.layout).criteria,
    );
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
