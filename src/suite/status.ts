import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { blobId } from "../core/formats/blob.ts";
import { parseHandoff } from "../core/formats/handoff.ts";
import { parseSeals } from "../core/formats/seals.ts";
import { type Holder, isFinal, parseState, type State } from "../core/formats/state.ts";
import {
  type IdsOf,
  markChangedEvidence,
  markStale,
  markStaleByIds,
  markStaleByRecord,
  type Reading,
  readStanding,
  type Standing,
  type SuiteView,
} from "../core/rules/standing.ts";
import { differOutside, logChanges, uncommittedPaths } from "../git/history.ts";
import { readObjects, unmodifiedIds } from "../git/objects.ts";
import { GitFailure } from "../git/run.ts";
import { listSuiteFolder, readStateFile, readSuiteFile, readSuiteText, type Suite } from "./locate.ts";

/** About 400 rows. Below that, hashing the files is quicker than starting git. */
const LARGE_TABLE_BYTES = 16_384;

export interface SuiteStatus {
  holder: Holder;
  branch: string | null;
  scenarios: Standing[];
}

function workingShelf(suite: Suite): SuiteView {
  const { layout } = suite;
  const folders = new Set(listSuiteFolder(suite, layout.scenarios, "folders"));
  return {
    layout,
    hasFolder: (slug) => folders.has(slug),
    readVerdict: (slug) => readSuiteText(suite, layout.verdict(slug)),
  };
}

/** Takes git's word for an unmodified file, and hashes any other. */
const workingIds =
  (suite: Suite, unmodified: Map<string, string>): IdsOf =>
  (path, judged) => {
    const known = unmodified.get(path);
    const bytes = known || !existsSync(`${suite.root}/${path}`) ? undefined : readSuiteFile(suite, path);
    if (!bytes) return known ? [known] : [];
    // Git may have turned the line ends on checkout.
    const withLf = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    return [blobId(bytes, judged), blobId(withLf, judged)];
  };

async function addWhatGitKnows(suite: Suite, readings: Reading[]): Promise<void> {
  if (readings.some(({ byHand }) => byHand)) {
    await markStaleByHistory(suite, "HEAD", readings, await uncommittedPaths(suite, suite.name));
  }
  const tested = new Set(readings.flatMap(({ record }) => record?.testedCommit ?? []));
  const known = await readObjects(
    suite,
    [...tested].filter((commit) => /^[0-9a-f]{40,}$/.test(commit)),
  );
  const changed = await differOutside(suite, [...known.keys()], suite.name);
  for (const { standing } of readings.filter(({ record }) => changed.has(record?.testedCommit ?? ""))) {
    standing.codeChanged = true;
    standing.notes.push("the code changed since");
  }
}

/** The working tree's view. It fetches nothing, and reads no criteria as text. */
export async function readStatus(suite: Suite, { withAssertions = false } = {}): Promise<SuiteStatus> {
  const { layout } = suite;
  const stateBytes = readStateFile(suite);
  const asking =
    suite.inRepository &&
    stateBytes.length > LARGE_TABLE_BYTES &&
    existsSync(`${suite.root}/${layout.reports}`) &&
    unmodifiedIds(suite, suite.name).catch(() => undefined);
  // Lets git start, so that it looks at the scenarios on another core while the verdicts are read on this one.
  await setImmediate();
  const state = parseState(stateBytes, layout.state);
  const shelf = workingShelf(suite);
  const readings = [...state.rows.values()].map((row) => readStanding(row, shelf, withAssertions));
  const seals = parseSeals(readSuiteFile(suite, layout.seals), layout.seals);
  const idsOf = workingIds(suite, (await asking) || new Map());
  markStaleByRecord(readings, layout, seals, idsOf);
  markChangedEvidence(readings, layout, idsOf);
  markStaleByIds(readings, layout, (path) => readSuiteFile(suite, path));
  if (suite.inRepository) {
    await addWhatGitKnows(suite, readings).catch((error) => {
      // Before the first commit there is no history to consult.
      if (!(error instanceof GitFailure && /HEAD/.test(error.detail))) throw error;
    });
  }
  return { holder: state.holder, branch: state.branch ?? null, scenarios: readings.map(({ standing }) => standing) };
}

/** Marks the hand-written verdicts whose spec or criteria were changed by a later commit, or are among `uncommitted`. */
export async function markStaleByHistory(
  suite: Suite,
  commit: string,
  readings: Reading[],
  uncommitted: string[] = [],
) {
  const { layout } = suite;
  const lastChange = new Map(uncommitted.map((path) => [path, -1]));
  for (const [age, { changes }] of (await logChanges(suite, [commit], [suite.name])).entries()) {
    for (const { path } of changes) if (!lastChange.has(path)) lastChange.set(path, age);
  }
  for (const { standing, byHand } of readings) {
    const { slug } = standing;
    const judgedAt = lastChange.get(layout.verdict(slug));
    if (!byHand || judgedAt === undefined) continue;
    const isNewer = (path: string) => (lastChange.get(path) ?? judgedAt) < judgedAt;
    if (isNewer(layout.spec(slug))) markStale(standing, "the spec");
    else if (isNewer(layout.criteria(slug)) || isNewer(layout.sealedCriteria(slug)))
      markStale(standing, "the criteria");
  }
}

/** The rows that are, or may be, in the executor's hands, as far as the working tree tells. */
export function handedOverRows(suite: Suite, state: State): Set<string> {
  const bytes = readSuiteFile(suite, suite.layout.handoff);
  const handoff = bytes && parseHandoff(bytes, suite.layout.handoff);
  const reclaimed = new Set(handoff?.void);
  const recorded = new Set(handoff?.rows.filter((slug) => !reclaimed.has(slug)));
  const rows = [...state.rows.values()].filter(({ slug, status }) =>
    state.holder === "executor" ? !isFinal(status) : status === "pending" && recorded.has(slug),
  );
  return new Set(rows.map(({ slug }) => slug));
}
