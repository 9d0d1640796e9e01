import type { Files, Snapshot } from "../exchange/snapshot.ts";
import { whyForeign } from "../protocol/provenance.ts";
import type { Provenance } from "../suite/envelope.ts";
import { isEnvelope, parseRaw, type Raws } from "../suite/evidence.ts";
import type { Layout } from "../suite/layout.ts";
import { parseReport, type Report } from "../suite/report.ts";
import { parseSpec, type Spec } from "../suite/spec.ts";
import { FileError } from "../support/errors.ts";
import { describeProblems } from "../verify/grade.ts";
import type { Passage, PushProof } from "./gate.ts";

export interface Delivery {
  proof: PushProof;
  spec: Spec;
  ids: string[];
  raws: Raws;
  report: Report;
  /** Absent for evidence made by hand. */
  provenance: Provenance | undefined;
}

export interface Unusable {
  ids: string[];
  unusable: string;
}

export const deliveryPaths = (layout: Layout, { slug, result }: Passage): string[] => [
  layout.spec(slug),
  ...(result.kind === "open"
    ? [layout.report(slug), result.proof.criteriaPath, ...result.proof.raws.map(({ path }) => path)]
    : []),
];

/** Reads what the executor pushed, or says why no verdict can rest on it. */
export function readDelivery(
  { layout, state }: Snapshot,
  { slug, run, result }: Passage,
  files: Files,
): Delivery | Unusable {
  let ids: string[] = [];
  try {
    const specBytes = files(layout.spec(slug));
    if (!specBytes) return { ids, unusable: `${layout.spec(slug)} does not exist` };
    const spec = parseSpec(specBytes, layout.spec(slug));
    ids = spec.assertions.map(({ id }) => id);
    if (result.kind !== "open") return { ids, unusable: result.kind === "edited" ? result.paths : result.reason };

    const { proof } = result;
    const raws = new Map(proof.raws.map(({ rawName, path }) => [rawName, parseRaw(files(path) as Buffer, path)]));
    const envelopes = [...raws.values()].filter(isEnvelope);
    const blocked = envelopes.find(({ run }) => run.status === "blocked");
    if (blocked) return { ids, unusable: `the run was blocked: ${describeProblems(blocked.run.problems)}` };
    const report = parseReport(files(layout.report(slug)) as Buffer, layout.report(slug), ids);
    const foreign = whyForeign(slug, run, raws, report, state.rows);
    return foreign ? { ids, unusable: foreign } : { proof, spec, ids, raws, report, provenance: envelopes[0]?.ft };
  } catch (error) {
    if (error instanceof FileError) return { ids, unusable: error.message };
    throw error;
  }
}
