import { isEnvelope, parseRaw } from "../../core/formats/evidence.ts";
import { appliesIn } from "../../core/formats/settings.ts";
import { withSnapshots } from "../../core/formats/snapshot-fences.ts";
import { editText } from "../../core/formats/text.ts";
import { type Criteria, parseCriteria, snapshotChecksOf } from "../../core/grading/criteria.ts";
import { describeProblems } from "../../core/grading/grade.ts";
import { type Change, changesSince, describeLost, takeSnapshot } from "../../core/grading/snapshot.ts";
import { withTokens } from "../../core/grading/tokens.ts";
import { meansAll } from "../../core/rules/choose-slugs.ts";
import { decrypt } from "../../suite/keys.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { invalid, refused } from "../../util/errors.ts";
import { rewriteFile } from "../../util/files.ts";
import { runTrial, type TrialRequest } from "../local-run/trial.ts";
import { isEdited, openDraft, readDraft } from "../seal/drafts.ts";
import { sealSuite } from "../seal/seal-suite.ts";
import { readSealState, type SealState, whyFrozen } from "../seal/sealing.ts";

export interface AcceptedSnapshot {
  name: string;
  action: "unchanged" | "added" | "updated" | "removed";
  changes: Change[];
  /** What is stored now, for one that was added. */
  value?: unknown;
}

export interface Accepted {
  slug: string;
  snapshots: AcceptedSnapshot[];
  /** Why nothing of this scenario was written. */
  problem?: string;
}

interface Opened {
  slug: string;
  file: string;
  /** The file as it is on disk, and its text in clear. */
  stored: Buffer;
  bytes: Buffer;
  criteria: Criteria;
}

/** Undefined for a scenario that has no snapshot. */
async function open(sealState: SealState, slug: string): Promise<Opened | undefined> {
  const { suite } = sealState;
  const frozen = whyFrozen(sealState, slug);
  if (frozen) throw refused(`the snapshots of ${slug} cannot change now`, `The reason: ${frozen}`);
  const sealed = readSuiteFile(suite, suite.layout.sealedCriteria(slug));
  const file = sealed ? suite.layout.sealedCriteria(slug) : suite.layout.criteria(slug);
  const stored = sealed ?? readSuiteFile(suite, file);
  if (!stored) return undefined;
  const bytes = sealed ? await decrypt(suite.context, sealed, file) : stored;
  const criteria = parseCriteria(bytes, file);
  if (!snapshotChecksOf(criteria).length && !criteria.snapshots.size) return undefined;
  const draft = sealed && readDraft(sealState, slug);
  const rival =
    sealed &&
    (draft && isEdited(draft)
      ? draft.path
      : readSuiteFile(suite, suite.layout.criteria(slug)) && suite.layout.criteria(slug));
  if (rival) throw refused(`${rival} holds edits that are not sealed`, `Run \`ft seal ${slug}\` first, or remove it.`);
  return { slug, file, stored, bytes, criteria };
}

/** The new value of each snapshot that changes, or why the run cannot be taken for how things should be. */
function compare(
  { criteria }: Opened,
  raw: unknown,
): { snapshots: AcceptedSnapshot[]; values: Map<string, unknown> } | string {
  if (!isEnvelope(raw)) return "it left no evidence.";
  if (raw.run.status !== "completed") return describeProblems(raw.run.problems);
  const checks = snapshotChecksOf(criteria);
  const snapshots: AcceptedSnapshot[] = [];
  const values = new Map<string, unknown>();
  for (const { name, check, criterion } of checks) {
    if (!appliesIn(raw.ft, criterion) || !appliesIn(raw.ft, check)) continue;
    if (check.raw) return `${check.id} reads the ${check.raw} file, which steps do not write.`;
    const filled = withTokens(check, new Map([["", raw]]));
    const taken = takeSnapshot(filled, raw);
    if ("actual" in taken || taken.lost.length)
      return `${check.id} found ${"actual" in taken ? taken.actual : describeLost(taken.lost)}.`;
    const changes = check.stored === undefined ? [] : changesSince(check.stored, filled, taken);
    const action = check.stored === undefined ? "added" : changes.length ? "updated" : "unchanged";
    snapshots.push({ name, action, changes, ...(action === "added" && { value: taken.value }) });
    if (action !== "unchanged") values.set(name, taken.value);
  }
  for (const name of [...criteria.snapshots.keys()].filter((name) => !checks.some((one) => one.name === name))) {
    snapshots.push({ name, action: "removed", changes: [] });
    values.set(name, undefined);
  }
  return { snapshots, values };
}

/** Gives the paths to commit. */
async function write(
  sealState: SealState,
  { slug, file, bytes }: Opened,
  values: Map<string, unknown>,
): Promise<string[]> {
  const { suite } = sealState;
  const edited = editText(bytes, file, (text) => withSnapshots(text, values));
  if (file === suite.layout.criteria(slug)) {
    rewriteFile(`${suite.root}/${file}`, edited);
    return [file];
  }
  rewriteFile(await openDraft(sealState, slug, bytes), edited);
  return (await sealSuite(suite, [slug], [])).changed;
}

/** `ft accept`: runs the scenarios that have snapshots on this machine, and stores what they gave. */
export async function acceptSnapshots(
  suite: Suite,
  request: TrialRequest,
): Promise<{ scenarios: Accepted[]; changed: string[] }> {
  const sealState = await readSealState(suite, request.words);
  const opened: Opened[] = [];
  for (const slug of sealState.slugs) {
    const one = await open(sealState, slug);
    if (one) opened.push(one);
  }
  if (!opened.length) {
    const which = meansAll(request.words) ? "no scenario" : "none of these scenarios";
    throw invalid(`${which} has a snapshot`, "Give a check in expected.md a `path` and `snapshot: true`.");
  }
  const { judged } = await runTrial(suite, { ...request, words: opened.map(({ slug }) => slug) });
  const scenarios: Accepted[] = [];
  const changed = new Set<string>();
  for (const one of opened) {
    const { slug, file, stored } = one;
    const bytes = readSuiteFile(judged, judged.layout.raw(slug));
    const isEditedSince = !readSuiteFile(suite, file)?.equals(stored);
    const found = isEditedSince
      ? `${file} was edited during the run.`
      : compare(one, bytes && parseRaw(bytes, judged.layout.raw(slug)));
    scenarios.push(
      typeof found === "string" ? { slug, snapshots: [], problem: found } : { slug, snapshots: found.snapshots },
    );
    if (typeof found !== "string" && found.values.size)
      for (const path of await write(sealState, one, found.values)) changed.add(path);
  }
  return { scenarios, changed: [...changed] };
}
