import type { Signer } from "../../core/formats/assurance.ts";
import type { Provenance } from "../../core/formats/evidence.ts";
import type { Layout, ReportFile } from "../../core/formats/layout.ts";
import { parseSpec, type Spec } from "../../core/formats/spec.ts";
import { isFinal } from "../../core/formats/state.ts";
import { type Criteria, parseCriteria } from "../../core/grading/criteria.ts";
import type { Admitted } from "../../core/rules/admission.ts";
import { admitEvidence } from "../../core/rules/admission.ts";
import type { Changes } from "../../core/rules/changes.ts";
import type { Run } from "../../core/rules/runs.ts";
import { isUnsigned } from "../../core/rules/signers.ts";
import { differOutside, isReachable } from "../../git/history.ts";
import { editsAtTip, findRewritten, type History, loadChanges } from "../../remote/history.ts";
import { findForgedHandoffs, findSigners } from "../../remote/signers.ts";
import { criteriaPathOf, type Files, type Snapshot } from "../../remote/snapshot.ts";
import { checkApplicability, type NotApplicable } from "../../suite/applicability.ts";
import { decrypt } from "../../suite/keys.ts";
import type { Context } from "../../util/context.ts";
import { FileError } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";

declare const passed: unique symbol;

/** The remote branch holds this run's evidence and a `done` row. Only the gate makes one. */
export interface PushProof {
  readonly [passed]: true;
  readonly criteriaPath: string;
  readonly raws: ReportFile[];
}

export interface GateResult {
  slug: string;
  run: Run;
  /** The last commit of this run that wrote a raw file or the report. */
  evidenceCommit: string | undefined;
  signer?: Signer | undefined;
  result:
    | { kind: "open"; proof: PushProof }
    | { kind: "edited"; paths: string }
    | { kind: "rewritten"; reason: string }
    | { kind: "unsigned"; reason: string }
    | { kind: "incomplete"; reason: string };
}

function checkRow(snapshot: Snapshot, changes: Changes, gone: Set<string>, slug: string, run: Run): GateResult {
  const { layout, tree } = snapshot;
  const files = snapshot.reports.get(slug) ?? [];
  const fresh = files.flatMap((file) => {
    const written = changes.writtenIn(file.path, run);
    return written ? [{ ...file, ...written }] : [];
  });
  const evidence = fresh.filter(({ kind }) => kind !== "verdict").sort((a, b) => a.age - b.age);
  const [newest] = evidence;
  const gate = (result: GateResult["result"]): GateResult => ({
    slug,
    run,
    evidenceCommit: newest?.commit,
    result,
  });

  const sealed = tree.has(layout.sealedCriteria(slug));
  const edited = editsAtTip(snapshot, changes, slug, run);
  if (edited.length) return gate({ kind: "edited", paths: listed(edited, 4) });

  if (gone.has(run.handoff?.commit ?? "")) {
    return gate({
      kind: "rewritten",
      reason: `the tested commit ${run.handoff?.commit} is not on the branch any more`,
    });
  }

  const lacking = (["raw", "report"] as const).find((kind) => !evidence.some((file) => file.kind === kind));
  if (lacking) {
    const leftOver = files.find(({ kind }) => kind === lacking);
    const reason = leftOver
      ? `${leftOver.path} is left from an earlier run; this run delivered none`
      : `${layout[lacking](slug)} was not pushed`;
    return gate({ kind: "incomplete", reason });
  }
  const criteriaPath = criteriaPathOf(snapshot, slug);
  if (!criteriaPath) return gate({ kind: "incomplete", reason: `${layout.criteria(slug)} does not exist` });
  if (sealed && tree.has(layout.criteria(slug))) {
    return gate({ kind: "incomplete", reason: "the criteria exist both sealed and in clear; run `ft seal`" });
  }
  const raws: ReportFile[] = evidence.filter(({ kind }) => kind === "raw");
  return gate({ kind: "open", proof: { criteriaPath, raws } as PushProof });
}

/** Checks, for each `done` row among `slugs`, whether its criteria may be opened. It looks at names and blob ids, and opens no file. */
export async function checkGate(
  snapshot: Snapshot,
  history: History,
  slugs: string[],
): Promise<Map<string, GateResult>> {
  const done = slugs.filter((slug) => snapshot.state.rows.get(slug)?.status === "done");
  const handoffs = done.map((slug) => history.bySlug.get(slug)?.handoff);
  const [changes, gone] = await Promise.all([loadChanges(snapshot, history, done), findRewritten(snapshot, handoffs)]);
  const gates = done.map((slug) => checkRow(snapshot, changes, gone, slug, history.bySlug.get(slug) ?? {}));
  const delivered = gates.flatMap(({ slug, result }): [string, string[]][] =>
    result.kind === "open" ? [[slug, evidencePaths(snapshot.layout, slug, result.proof)]] : [],
  );
  const signers = await findSigners(snapshot, new Map(delivered), "executor");
  const forged = await findForgedHandoffs(
    snapshot,
    gates.filter(({ slug }) => signers.has(slug)).map(({ run }) => run),
  );
  return new Map(
    gates.map((gate): [string, GateResult] => {
      const signer = signers.get(gate.slug);
      const refuse = (reason: string): GateResult => ({ ...gate, result: { kind: "unsigned", reason } });
      if (isUnsigned(signer)) return [gate.slug, refuse(signer.problem)];
      const problem = signers.has(gate.slug) && forged.get(gate.run.turn);
      return [gate.slug, problem ? refuse(problem) : { ...gate, signer }];
    }),
  );
}

export const evidencePaths = (layout: Layout, slug: string, { raws }: PushProof) => [
  ...raws.map(({ path }) => path),
  layout.report(slug),
];

/** A final row is out of the executor's hands, so its criteria may be opened again. */
export function proofOfFinal(snapshot: Snapshot, slug: string): PushProof | undefined {
  const criteriaPath = isFinal(snapshot.state.rows.get(slug)?.status) && criteriaPathOf(snapshot, slug);
  const raws: ReportFile[] = [];
  return criteriaPath ? ({ criteriaPath, raws } as PushProof) : undefined;
}

export const isSealed = (path: string) => path.endsWith(".age");

/** The only way from a verdict to `expected.md`. Sealed criteria are opened in memory. An error quotes none of them. */
export async function openCriteria(
  context: Context,
  { criteriaPath }: PushProof,
  files: Files,
): Promise<Criteria | FileError> {
  try {
    const stored = files(criteriaPath) as Buffer;
    return parseCriteria(isSealed(criteriaPath) ? await decrypt(context, stored, criteriaPath) : stored, criteriaPath);
  } catch (error) {
    if (error instanceof FileError) return error;
    throw error;
  }
}

export interface Delivery extends Admitted {
  proof: PushProof;
  spec: Spec;
  ids: string[];
}

export interface Unusable {
  ids: string[];
  unusable: string;
  /** Where the evidence does answer the handoff. */
  provenance?: Provenance | undefined;
}

export interface SetAsideDelivery extends NotApplicable {
  ids: string[];
  provenance: Provenance | undefined;
}

export const deliveryPaths = (layout: Layout, { slug, result }: GateResult): string[] => [
  layout.spec(slug),
  ...(result.kind === "open" ? [result.proof.criteriaPath, ...evidencePaths(layout, slug, result.proof)] : []),
];

/** Reads what the executor pushed, or says why no verdict can rest on it. */
export async function readDelivery(
  { layout, state }: Snapshot,
  { slug, run, result }: GateResult,
  files: Files,
): Promise<Delivery | SetAsideDelivery | Unusable> {
  let ids: string[] = [];
  try {
    const specBytes = files(layout.spec(slug));
    if (!specBytes) return { ids, unusable: `${layout.spec(slug)} does not exist` };
    const spec = parseSpec(specBytes, layout.spec(slug));
    ids = spec.assertions.map(({ id }) => id);
    if (result.kind !== "open") return { ids, unusable: result.kind === "edited" ? result.paths : result.reason };

    const { proof } = result;
    const admitted = admitEvidence({ layout, slug, ids, run, rows: state.rows, rawFiles: proof.raws, read: files });
    if (typeof admitted === "string") return { ids, unusable: admitted };
    const { provenance } = admitted;
    const config = { bytes: files(layout.config), file: layout.config };
    const checked = await checkApplicability(admitted, { spec, config, handoff: run.handoff });
    if (typeof checked === "string") return { ids, provenance, unusable: checked };
    return "notApplicable" in checked ? { ...checked, ids, provenance } : { ...checked, proof, spec, ids };
  } catch (error) {
    if (error instanceof FileError) return { ids, unusable: error.message };
    throw error;
  }
}

// Reports of one handoff name the same commit or two, so git is asked once for each.
const answers = new Map<string, Promise<boolean>>();

/** Whether the commit that a report names comes before the handed-over one, and differs from it outside the suite. */
export function isOlderCode({ side }: Snapshot, reported: string, handedOver: string): Promise<boolean> {
  const { suite } = side;
  const ask = async () =>
    !handedOver.startsWith(reported) &&
    (await isReachable(suite, handedOver, handedOver)) &&
    (await isReachable(suite, reported, handedOver)) &&
    (await differOutside(suite, [reported], suite.name, handedOver)).size > 0;
  const key = `${reported} ${handedOver}`;
  const answer = answers.get(key) ?? ask();
  answers.set(key, answer);
  return answer;
}
