import { FileError } from "../../util/errors.ts";
import { type Assurance, assuranceIn } from "../formats/assurance.ts";
import { blobIdWithLineEnds, sameText } from "../formats/blob.ts";
import { withoutActions } from "../formats/format-verdict.ts";
import type { Layout, ReportFile } from "../formats/layout.ts";
import { idsOfSameCriteria, type Seals } from "../formats/seals.ts";
import type { Spec } from "../formats/spec.ts";
import { parseSpec } from "../formats/spec.ts";
import type { Row, Status } from "../formats/state.ts";
import { readText } from "../formats/text.ts";
import type { VerdictRecord } from "../formats/verdict.ts";
import {
  type AgentFacts,
  type Assertion,
  agentFactsIn,
  causeIn,
  notApplicableIn,
  outcomeOf,
  parseVerdict,
  type Verdict,
  warningsIn,
} from "../formats/verdict.ts";
import type { Changes } from "./changes.ts";
import type { FilesUnder } from "./inputs.ts";
import { digestOf, inputsOf, meaningOf } from "./inputs.ts";

/** A row, and what its stored verdict is worth today. */
export interface Standing extends AgentFacts, Assurance {
  slug: string;
  status: Status;
  updated: string;
  /** Spec, criteria, fixtures, script or ft.yaml changed since the verdict. */
  stale?: true;
  /** `done`, with a verdict that could not decide. */
  blocked?: true;
  /** `done` and settled: why the scenario was set aside. Absent once that is stale. */
  notApplicable?: string;
  /** Final, but no verdict bears that out. */
  unsupported?: true;
  missingFolder?: true;
  /** The code differs from the tested commit. */
  codeChanged?: true;
  notes: string[];
  assertions?: Assertion[];
  cause?: string;
  warnings?: string[];
}

/** A suite's files at one moment: in the working tree, in a commit, or in a kept run. */
export interface SuiteFiles {
  layout: Layout;
  seals: Seals;
  /** The file's blob id: SHA-1 or SHA-256, whichever the id `like` is. */
  idOf(path: string, like: string): string | undefined;
  read(path: string): Buffer | undefined;
  /** An earlier version of a file, if git still has it. */
  blob(id: string): Buffer | undefined;
}

export interface SuiteView extends SuiteFiles {
  hasFolder(slug: string): boolean;
  reportFiles(slug: string): ReportFile[];
  filesUnder: FilesUnder;
  /** False where a path is surely absent, which is quicker to learn than its files. */
  mayHold?(path: string): boolean;
  /** Every change to the suite up to this moment, where there is a history. */
  history(): Changes | undefined;
}

/** The blob ids of what a verdict judged. Undefined for a file that did not exist then. */
export interface Judged {
  spec: string | undefined;
  criteria: string | undefined;
}

/** Whether the file still says what the blob `id` said. A change of line ends alone is no change. */
export function isUnchanged(files: SuiteFiles, path: string, id: string | undefined): boolean {
  const today = files.idOf(path, id ?? "");
  if (today === id || today === undefined || id === undefined) return today === id;
  const bytes = files.read(path);
  // Hashing comes first, since a shallow clone or a kept run may lack the old blob.
  const isRespelt = bytes && ["\n", "\r\n", "\r"].some((end) => blobIdWithLineEnds(bytes, end, id) === id);
  return isRespelt || sameText(bytes, files.blob(id));
}

/** What has changed since it was judged, and so makes the verdict stale. */
export function whatChanged(files: SuiteFiles, slug: string, judged: Judged): keyof Judged | undefined {
  const { layout, seals } = files;
  if (!isUnchanged(files, layout.spec(slug), judged.spec)) return "spec";
  const ids = judged.criteria === undefined ? [] : idsOfSameCriteria(seals, slug, judged.criteria);
  const exists = (path: string) => files.idOf(path, judged.criteria ?? "") !== undefined;
  const paths = [layout.criteria(slug), layout.sealedCriteria(slug)].filter(exists);
  const isJudged = (path: string) => ids.some((id) => isUnchanged(files, path, id));
  return (paths.length ? paths.every(isJudged) : !ids.length) ? undefined : "criteria";
}

/** What a verdict's table or record says in place of the row's status, if either says something else. */
export const otherOutcome = ({ assertions, record }: Verdict, status: Status) =>
  [outcomeOf(assertions), record?.outcome].find((outcome) => outcome && outcome !== status);

/** A diagnosis that is added to a verdict does not make it a new one. */
const sameJudgement = (one: Buffer | undefined, other: Buffer | undefined) =>
  one && other && withoutActions(readText(one, "")) === withoutActions(readText(other, ""));

/** The commit that wrote today's verdict, if one has. */
function commitOfVerdict(view: SuiteView, slug: string): string | undefined {
  const file = view.layout.verdict(slug);
  let commit: string | undefined;
  for (const write of view.history()?.writesOf(file) ?? []) {
    if (
      !write.after ||
      !(isUnchanged(view, file, write.after) || sameJudgement(view.read(file), view.blob(write.after)))
    )
      break;
    commit = write.commit;
  }
  return commit;
}

/** Gives each file's id at the commit that wrote today's verdict. */
function idsWhenJudged(view: SuiteView, slug: string): ((path: string) => string | undefined) | undefined {
  const commit = commitOfVerdict(view, slug);
  return commit === undefined ? undefined : (path) => view.history()?.idAt(commit, path);
}

function readSpec(view: SuiteView, slug: string): Spec | undefined {
  const bytes = view.read(view.layout.spec(slug));
  return bytes && parseSpec(bytes, view.layout.spec(slug));
}

/** A verdict that is written by hand, or by an older ft, lists no inputs. History shows what they were. */
function inputsByHistory(view: SuiteView, slug: string, record: VerdictRecord | undefined, judgedAt?: string) {
  const { layout } = view;
  const [history, spec] = [view.history(), readSpec(view, slug)];
  const commit = [record?.evidenceCommit, judgedAt].find((id) => id && history?.has(id)) ?? commitOfVerdict(view, slug);
  if (!history || !spec || !commit) return undefined;
  return inputsOf(slug, spec, record ?? {}, {
    layout,
    idOf: (path) => history.idAt(commit, path),
    filesUnder: (path) => history.filesAt(commit, path),
    readLink: ({ id }) => view.blob(id),
    config: view.read(layout.config),
  });
}

/** The fixture, script or ft.yaml, by its path from the suite's folder, whose change makes the verdict stale. */
export function findChangedInput(view: SuiteView, slug: string, record: VerdictRecord | undefined, judgedAt?: string) {
  const { layout } = view;
  const { yaml = {}, fixtures = {} } = record?.inputs ?? inputsByHistory(view, slug, record, judgedAt) ?? {};
  const isStillAbsent = (folder: string) => fixtures[folder] === null && view.mayHold?.(layout.file(folder)) === false;
  const saysTheSame = (name: string, id: string | undefined) => {
    if (isUnchanged(view, layout.file(name), id)) return true;
    const meaning = (bytes: Buffer | undefined) =>
      meaningOf(name, bytes, record ?? {}, Boolean(readSpec(view, slug)?.steps));
    const [then, now] = [id && view.blob(id), meaning(view.read(layout.file(name)))];
    return (!id || Boolean(then)) && now !== undefined && now === meaning(then || undefined);
  };
  // A fixture's bytes are what the system is given, so there even line ends count.
  return (
    Object.keys(fixtures).find(
      (folder) => !isStillAbsent(folder) && digestOf(view.filesUnder, layout, folder) !== fixtures[folder],
    ) ?? Object.keys(yaml).find((name) => !saysTheSame(name, yaml[name] ?? undefined))
  );
}

/** A verdict written by hand names no blobs, so its IDs and its place in history must tell whether it is stale. */
function whatChangedByHand(view: SuiteView, slug: string, { assertions }: Verdict): string | undefined {
  const { layout } = view;
  try {
    const added = readSpec(view, slug)?.assertions.find(({ id }) => !assertions.some((judged) => judged.id === id));
    if (added) return `spec (${added.id} is new)`;
  } catch (error) {
    if (error instanceof FileError) return "spec (now invalid)";
    throw error;
  }
  const idOf = idsWhenJudged(view, slug);
  const criteria = idOf && (idOf(layout.sealedCriteria(slug)) ?? idOf(layout.criteria(slug)));
  return idOf && whatChanged(view, slug, { spec: idOf(layout.spec(slug)), criteria });
}

/** A blocked verdict lapses when new evidence comes, since that can be judged. */
function isBlocked(view: SuiteView, slug: string, verdict: Verdict): boolean {
  if (outcomeOf(verdict.assertions) !== "BLOCKED") return false;
  const idOf = idsWhenJudged(view, slug);
  const evidence = view.reportFiles(slug).filter(({ kind }) => kind !== "verdict");
  return !idOf || evidence.every(({ path }) => isUnchanged(view, path, idOf(path)));
}

function whyStale(view: SuiteView, slug: string, verdict: Verdict): string | undefined {
  const { record } = verdict;
  const changed = record
    ? whatChanged(view, slug, { spec: record.spec ?? "", criteria: record.criteria ?? "" })
    : whatChangedByHand(view, slug, verdict);
  return changed ? `the ${changed}` : findChangedInput(view, slug, record);
}

const evidenceChanged = (view: SuiteView, slug: string, record: VerdictRecord | undefined) =>
  Object.entries(record?.raws ?? {}).some(([name, id]) => !isUnchanged(view, view.layout.raw(slug, name), id));

/** A scenario is set aside by its spec and ft.yaml, so an edit to its criteria leaves that standing. */
const whyNoLongerSetAside = (view: SuiteView, slug: string, record: VerdictRecord) =>
  isUnchanged(view, view.layout.spec(slug), record.spec ?? "") ? findChangedInput(view, slug, record) : "the spec";

type Doubt = [flag: "stale" | "blocked" | "unsupported" | "missingFolder", note: string];

function* doubtsAboutFinal(
  view: SuiteView,
  slug: string,
  status: Status,
  verdict: Verdict,
  withSuite: boolean,
): Generator<Doubt> {
  const { record } = verdict;
  const other = otherOutcome(verdict, status);
  if (other) yield ["unsupported", `its verdict says ${other}`];
  const what = withSuite && whyStale(view, slug, verdict);
  if (what) yield ["stale", `stale: ${what} changed since the verdict`];
  if (evidenceChanged(view, slug, record)) yield ["unsupported", "the evidence changed since the verdict"];
}

export type RowState = Pick<Row, "slug" | "status" | "updated">;

export interface Assessed {
  standing: Standing;
  testedCommit?: string | null | undefined;
}

/**
 * The one rule for what a stored verdict is worth. Every command that shows or trusts one asks here.
 * Without `withSuite`, as for a kept run that is read away from its project, only the verdict and evidence are looked at.
 */
export function assess({ slug, status, updated }: RowState, view: SuiteView, { withSuite = true } = {}): Assessed {
  const standing: Standing = { slug, status, updated, notes: [] };
  const doubt = ([flag, note]: Doubt) => {
    standing[flag] = true;
    standing.notes.push(note);
  };
  if (!view.hasFolder(slug)) doubt(["missingFolder", "no folder"]);
  if (status === "pending") return { standing };
  try {
    const file = view.layout.verdict(slug);
    const bytes = view.read(file);
    const verdict = bytes && parseVerdict(bytes, file);
    if (!verdict && status !== "done") doubt(["unsupported", "no verdict"]);
    if (!verdict || (status === "done" && !isBlocked(view, slug, verdict))) return { standing };
    const { record } = verdict;
    const notApplicable = status === "done" && notApplicableIn(record);
    if (notApplicable && evidenceChanged(view, slug, record)) return { standing };
    Object.assign(standing, { assertions: verdict.assertions }, agentFactsIn(record), assuranceIn(record));
    if (notApplicable && record) {
      const what = withSuite && whyNoLongerSetAside(view, slug, record);
      if (what) doubt(["stale", `stale: ${what} changed since it was set aside`]);
      else Object.assign(standing, { notApplicable, notes: [...standing.notes, `not applicable: ${notApplicable}`] });
      return { standing };
    }
    const cause = causeIn(record);
    if (cause) standing.cause = cause;
    if (record?.warnings) {
      standing.warnings = warningsIn(record);
      standing.notes.push("its verdict has a warning");
    }
    if (status === "done") doubt(["blocked", "blocked: see its verdict"]);
    else for (const one of doubtsAboutFinal(view, slug, status, verdict, withSuite)) doubt(one);
    return { standing, testedCommit: record?.testedCommit };
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    doubt(["unsupported", error.message]);
    return { standing };
  }
}
