import { whyForeign } from "../protocol/provenance.ts";
import { type Assertion, outcomeOf } from "../suite/assertion.ts";
import type { Criteria } from "../suite/criteria.ts";
import { isEnvelope, type Raws } from "../suite/evidence.ts";
import type { Verdict } from "../suite/verdict.ts";
import { listed } from "../support/words.ts";
import { grade } from "../verify/grade.ts";
import { reviewRuling } from "../verify/rulings.ts";
import type { Hearing } from "./trail.ts";

/** A hearing's files, opened. */
export interface Dossier {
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
export function contradictionIn({ assertions, record }: Verdict, { status }: Hearing): string | undefined {
  const other = [outcomeOf(assertions), record?.outcome].find((outcome) => outcome && outcome !== status);
  return other && `the row is ${status}, but its verdict amounts to ${other}`;
}

/** Runs the checks and the citations again, and compares each ID with the verdict as `shown`. */
export function regrade(slug: string, hearing: Hearing, shown: Verdict, dossier: Dossier): Regraded {
  const { ids, criteria, raws, reportText, whole } = dossier;
  const { handoff, record, status } = hearing;
  const foreign = handoff && whyForeign(slug, { handoff }, raws, {});
  if (foreign) return { mismatch: foreign, onTrust: [] };

  // The verdict's own word comes last: another tier would skip the IDs that fail.
  const ran = [...raws.values()].find(isEnvelope)?.ft;
  const setting = {
    tier: handoff?.tier ?? ran?.tier ?? record?.tier ?? "scripted",
    backend: handoff?.backend ?? ran?.backend ?? record?.backend,
  };
  const given = whole.record?.rulings;
  const rulings = (Array.isArray(given) ? given : [])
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
