import { isEnvelope, type Provenance, parseRaw, type Raws } from "../../core/formats/evidence.ts";
import type { Layout, ReportFile } from "../../core/formats/layout.ts";
import { parseReport, type Report } from "../../core/formats/report.ts";
import { parseSpec, type Spec } from "../../core/formats/spec.ts";
import { type Criteria, parseCriteria } from "../../core/grading/criteria.ts";
import { describeProblems } from "../../core/grading/grade.ts";
import { whyForeign } from "../../core/rules/admission.ts";
import { type Changes, frozenPaths } from "../../core/rules/freeze.ts";
import type { Run } from "../../core/rules/runs.ts";
import { differOutside, isReachable } from "../../git/history.ts";
import { type History, loadChanges } from "../../remote/history.ts";
import { criteriaPathOf, type Files, type Snapshot } from "../../remote/snapshot.ts";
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
  /** A verdict newer than the evidence exists. On a `done` row it can only say that the row is blocked. */
  answered: boolean;
  result:
    | { kind: "open"; proof: PushProof }
    | { kind: "edited"; paths: string }
    | { kind: "incomplete"; reason: string };
}

function editedMidRun(
  { layout, tree }: Snapshot,
  changes: Changes,
  slug: string,
  { handoff, turn }: Run,
  sealed: boolean,
): string[] {
  const byHistory = () => (turn ? changes.editedSince(turn, slug, sealed ? [layout.recipients] : []) : []);
  if (!handoff) return byHistory();
  const differing = frozenPaths(layout, [slug], sealed).filter((path) => tree.get(path)?.id !== handoff.frozen[path]);
  // The record decides. History only narrows a folder down to its files, where it can.
  return differing.flatMap((path) => {
    const inside = byHistory().filter((file) => file.startsWith(`${path}/`));
    return inside.length ? inside : path;
  });
}

function admit(snapshot: Snapshot, changes: Changes, slug: string, run: Run): GateResult {
  const { layout, tree } = snapshot;
  const files = snapshot.reports.get(slug) ?? [];
  const fresh = files.flatMap((file) => {
    const written = changes.writtenIn(file.path, run);
    return written ? [{ ...file, ...written }] : [];
  });
  const evidence = fresh.filter(({ kind }) => kind !== "verdict").sort((a, b) => a.age - b.age);
  const [newest] = evidence;
  const answered = fresh.some(({ kind, age }) => kind === "verdict" && age <= (newest?.age ?? age));
  const gate = (result: GateResult["result"]): GateResult => ({
    slug,
    run,
    evidenceCommit: newest?.commit,
    answered,
    result,
  });

  const sealed = tree.has(layout.sealedCriteria(slug));
  const edited = editedMidRun(snapshot, changes, slug, run, sealed);
  if (edited.length) return gate({ kind: "edited", paths: listed(edited, 4) });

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

/** Takes the `done` rows among `slugs` to the gate. It looks at names and blob ids, and opens no file. */
export async function checkGate(
  snapshot: Snapshot,
  history: History,
  slugs: string[],
): Promise<Map<string, GateResult>> {
  const done = slugs.filter((slug) => snapshot.state.rows.get(slug)?.status === "done");
  const changes = await loadChanges(snapshot, history, done);
  return new Map(done.map((slug) => [slug, admit(snapshot, changes, slug, history.bySlug.get(slug) ?? {})]));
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

export const deliveryPaths = (layout: Layout, { slug, result }: GateResult): string[] => [
  layout.spec(slug),
  ...(result.kind === "open"
    ? [layout.report(slug), result.proof.criteriaPath, ...result.proof.raws.map(({ path }) => path)]
    : []),
];

/** Reads what the executor pushed, or says why no verdict can rest on it. */
export function readDelivery(
  { layout, state }: Snapshot,
  { slug, run, result }: GateResult,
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
