import { parseCriteria } from "../suite/criteria.ts";
import { parseRaw } from "../suite/evidence.ts";
import { groupReportFiles, type Layout } from "../suite/layout.ts";
import { holdSameCriteria, type Seals } from "../suite/seals.ts";
import { parseSpec } from "../suite/spec.ts";
import { readText } from "../suite/text.ts";
import { parseVerdict } from "../suite/verdict.ts";
import { FileError, FtError } from "../support/errors.ts";
import { noRemarks, type Remarks } from "./finding.ts";
import { contradictionIn, regrade } from "./regrade.ts";
import { criteriaIn, evidenceIn, type Files, type Hearing } from "./trail.ts";

export interface Archive {
  layout: Layout;
  seals: Seals;
  blobs: ReadonlyMap<string, Buffer>;
}

/** A verdict to give again. `today` is set for the one that stands, which must also be about today's files. */
export interface Appeal {
  slug: string;
  hearing: Hearing;
  today?: Files | undefined;
}

const isBlobId = (id: unknown): id is string => typeof id === "string" && /^[0-9a-f]{40,64}$/.test(id);

/** The blobs of spec and criteria: as the record names them, or else as they were at the verdict's commit. */
function judgedIds({ slug, hearing: { record, judged } }: Appeal, layout: Layout) {
  return {
    spec: [record?.spec, judged.get(layout.spec(slug))?.id].find(isBlobId),
    criteria: [record?.criteria, criteriaIn(judged, slug, layout)?.id].find(isBlobId),
  };
}

export function blobsFor(appeal: Appeal, layout: Layout): string[] {
  const { slug, hearing, today } = appeal;
  const evidence = evidenceIn(hearing.judged, layout).map((path) => hearing.judged.get(path)?.id);
  const current = today && criteriaIn(today, slug, layout)?.id;
  const { spec, criteria } = judgedIds(appeal, layout);
  return [spec, criteria, current, hearing.verdict.id, hearing.sealedPart, ...evidence].filter(isBlobId);
}

/** Sealed bytes are opened in memory. */
async function open({ blobs }: Archive, id: string | undefined, file: string): Promise<Buffer> {
  const bytes = blobs.get(id ?? "");
  if (!bytes) throw new FileError(file, undefined, "is not in this history as it was judged", "");
  if (!/^\W*(age-encryption\.org|BEGIN AGE ENCRYPTED FILE)/.test(bytes.toString("latin1", 0, 40))) return bytes;
  return (await import("../seal/cipher.ts")).decrypt(bytes, file);
}

/** The commit that made the verdict stale, and what it changed. seals.json is believed only where texts cannot be read. */
async function findStaleness(appeal: Appeal, archive: Archive) {
  const { slug, hearing, today } = appeal;
  const { layout, seals } = archive;
  if (!today) return undefined;
  const judged = judgedIds(appeal, layout);
  const spec = today.get(layout.spec(slug));
  if (spec?.id !== judged.spec) return { what: "spec", commit: spec?.commit ?? hearing.commit };
  const criteria = criteriaIn(today, slug, layout);
  if (criteria?.id === judged.criteria) return undefined;
  const textOf = async (id: string | undefined) => readText(await open(archive, id, ""), "");
  const same = await Promise.all([textOf(judged.criteria), textOf(criteria?.id)]).then(
    ([then, now]) => then === now,
    (error) => {
      if (!(error instanceof FtError)) throw error;
      // A verdict written by hand got its record when it was sealed.
      const named = (hearing.record ?? hearing.latestRecord)?.criteria;
      return holdSameCriteria(seals, slug, named ?? judged.criteria ?? "", criteria?.id ?? "");
    },
  );
  const removal = today.get(layout.criteria(slug)) ?? today.get(layout.sealedCriteria(slug));
  return same ? undefined : { what: "criteria", commit: (criteria ?? removal ?? hearing).commit };
}

function readRaws({ slug, hearing }: Appeal, { layout, blobs }: Archive) {
  const { judged, delivered, record } = hearing;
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

async function giveAgain(appeal: Appeal, archive: Archive, criteriaId: string | undefined) {
  const { slug, hearing } = appeal;
  const { layout } = archive;
  const openVerdict = async (id: string | undefined, file: string) => parseVerdict(await open(archive, id, file), file);
  const shown = await openVerdict(hearing.verdict.id, layout.verdict(slug));
  const evidence = contradictionIn(shown, hearing) ?? readRaws(appeal, archive);
  if (typeof evidence === "string") return { mismatch: evidence, onTrust: [] };
  const spec = parseSpec(await open(archive, judgedIds(appeal, layout).spec, layout.spec(slug)), layout.spec(slug));
  const file = criteriaIn(hearing.judged, slug, layout)?.path ?? layout.criteria(slug);
  return regrade(slug, hearing, shown, {
    ...evidence,
    ids: spec.assertions.map(({ id }) => id),
    criteria: parseCriteria(await open(archive, criteriaId, file), file),
    whole: shown.record?.sealed ? await openVerdict(hearing.sealedPart, layout.sealedVerdict(slug)) : shown,
  });
}

/** Whether a verdict is still about today's files, and whether it follows from those that it judged. */
export async function rehear(appeal: Appeal, archive: Archive): Promise<Remarks> {
  const { slug, hearing, today } = appeal;
  const { commit } = hearing.verdict;
  const remarks = noRemarks();
  const stale = await findStaleness(appeal, archive);
  if (stale) {
    const message = `the ${stale.what} changed after the verdict`;
    remarks.findings.push({ kind: "stale-verdict", commit: stale.commit, slug, message });
  }
  // Today's copy of the same text is the one that a new leader's key opens.
  const current = today && !stale ? criteriaIn(today, slug, archive.layout)?.id : undefined;
  try {
    const { mismatch, onTrust } = await giveAgain(
      appeal,
      archive,
      current ?? judgedIds(appeal, archive.layout).criteria,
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
