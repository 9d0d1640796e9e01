import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { differOutside, uncommittedPaths } from "../git/history.ts";
import { blobId, readObjects, unmodifiedIds } from "../git/objects.ts";
import { GitFailure } from "../git/run.ts";
import { listSuiteFolder, readStateFile, readSuiteFile, readSuiteText, type Suite } from "../suite/locate.ts";
import { parseSeals } from "../suite/seals.ts";
import { type Holder, parseState } from "../suite/state.ts";
import { markStaleByHistory } from "./stale-by-history.ts";
import {
  type IdsOf,
  markChangedEvidence,
  markStaleByIds,
  markStaleByRecord,
  type Reading,
  readStanding,
  type Shelf,
  type Standing,
} from "./standing.ts";

/** About 400 rows. Below that, hashing the files is quicker than starting git. */
const LARGE_TABLE_BYTES = 16_384;

export interface SuiteStatus {
  holder: Holder;
  branch: string | null;
  scenarios: Standing[];
}

function workingShelf(suite: Suite): Shelf {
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
    await markStaleByHistory(suite, "HEAD", readings, await uncommittedPaths(suite.root, suite.name));
  }
  const tested = new Set(readings.flatMap(({ record }) => record?.testedCommit ?? []));
  const known = await readObjects(
    suite.root,
    [...tested].filter((commit) => /^[0-9a-f]{40,}$/.test(commit)),
  );
  const changed = await differOutside(suite.root, [...known.keys()], suite.name);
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
    unmodifiedIds(suite.root, suite.name).catch(() => undefined);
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
