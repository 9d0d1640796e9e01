import { differOutside, uncommittedPaths } from "../git/history.ts";
import { blobId, readObjects } from "../git/objects.ts";
import { GitFailure } from "../git/run.ts";
import { listSuiteFolder, readStateFile, readSuiteFile, type Suite } from "../suite/locate.ts";
import { parseSeals } from "../suite/seals.ts";
import { type Holder, parseState } from "../suite/state.ts";
import { markStaleByHistory } from "./stale-by-history.ts";
import { type Reading, readStanding, type Shelf, type Standing } from "./standing.ts";

export interface SuiteStatus {
  holder: Holder;
  branch: string | null;
  scenarios: Standing[];
}

function workingShelf(suite: Suite): Shelf {
  const { layout } = suite;
  const folders = new Set(listSuiteFolder(suite, layout.scenarios, "folders"));
  const reports = new Set(listSuiteFolder(suite, layout.reports, "files"));
  return {
    layout,
    seals: parseSeals(readSuiteFile(suite, layout.seals), layout.seals),
    hasFolder: (slug) => folders.has(slug),
    readVerdict: (slug) => (reports.has(`${slug}.verdict.md`) ? readSuiteFile(suite, layout.verdict(slug)) : undefined),
    idsOf(path, judged) {
      const bytes = readSuiteFile(suite, path);
      if (!bytes) return [];
      // Git may have turned the line ends on checkout.
      const variants = bytes.includes(13)
        ? [bytes, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")]
        : [bytes];
      return variants.map((variant) => blobId(variant, judged));
    },
  };
}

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

/** The working tree's view. It fetches nothing, and hashes criteria without reading them as text. */
export async function readStatus(suite: Suite, { withAssertions = false } = {}): Promise<SuiteStatus> {
  const state = parseState(readStateFile(suite), suite.layout.state);
  const shelf = workingShelf(suite);
  const readings = [...state.rows.values()].map((row) => readStanding(row, shelf, withAssertions));
  if (suite.inRepository) {
    await addWhatGitKnows(suite, readings).catch((error) => {
      // Before the first commit there is no history to consult.
      if (!(error instanceof GitFailure && /HEAD/.test(error.detail))) throw error;
    });
  }
  return { holder: state.holder, branch: state.branch ?? null, scenarios: readings.map(({ standing }) => standing) };
}
