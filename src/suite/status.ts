import { existsSync } from "node:fs";
import { blobId, isObjectId } from "../core/formats/blob.ts";
import { parseHandoff } from "../core/formats/handoff.ts";
import type { ReportFile } from "../core/formats/layout.ts";
import { groupReportFiles } from "../core/formats/layout.ts";
import { parseSeals } from "../core/formats/seals.ts";
import type { Holder, State } from "../core/formats/state.ts";
import { parseState } from "../core/formats/state.ts";
import { Changes } from "../core/rules/changes.ts";
import { mayBeOut } from "../core/rules/freeze.ts";
import type { FilesUnder } from "../core/rules/inputs.ts";
import { indexFiles } from "../core/rules/inputs.ts";
import type { Assessed, Standing, SuiteView } from "../core/rules/standing.ts";
import { assess } from "../core/rules/standing.ts";
import { listWorkingTree } from "../git/export.ts";
import { differOutside, logChanges } from "../git/history.ts";
import { readObjects } from "../git/objects.ts";
import type { Suite } from "./locate.ts";
import { listSuiteFolder, readStateFile, readSuiteFile } from "./locate.ts";
export interface SuiteStatus {
  holder: Holder;
  branch: string | null;
  scenarios: Standing[];
  /** Scenario folders that have no row. */
  unlisted?: string[];
}

/** Where a view of the suite gets its files. */
export interface FileSource extends Pick<SuiteView, "seals" | "idOf" | "hasFolder" | "reportFiles" | "mayHold"> {
  read(path: string, blob: SuiteView["blob"]): Buffer | undefined;
  /** The commit whose history leads up to these files. */
  commit: string | undefined;
  /** What the caller has read from git already. */
  history?: Changes;
  blobs?: ReadonlyMap<string, Buffer>;
  /** Called at most once. */
  listFiles(): FilesUnder | Promise<FilesUnder>;
}

export async function readChanges(suite: Suite, commit: string): Promise<Changes> {
  // Before the first commit there is no HEAD, and so no history.
  return new Changes(await logChanges(suite, ["--ignore-missing", commit], [suite.name]), suite.layout);
}

/**
 * Applies a rule to each row, over a view of the suite. A rule is synchronous and git is slow to start, so it runs in rounds:
 * what it asked git for in one round is fetched in one batch, and the rows that asked get another round.
 */
export async function applyRule<Row, Result>(
  suite: Suite,
  source: FileSource,
  rows: Row[],
  rule: (row: Row, view: SuiteView) => Result,
): Promise<Result[]> {
  const blobs = new Map<string, Buffer | undefined>(source.blobs);
  const wanted = new Set<string>();
  let { history } = source;
  let files: FilesUnder | undefined;
  let wantsFiles = false;
  let wantsHistory = false;
  let asked = false;
  const view: SuiteView = {
    ...source,
    layout: suite.layout,
    read: (path) => source.read(path, view.blob),
    blob(id) {
      if (blobs.has(id) || !suite.inRepository || !isObjectId(id)) return blobs.get(id);
      asked = true;
      wanted.add(id);
      return undefined;
    },
    filesUnder(path) {
      if (!files) wantsFiles = asked = true;
      return files?.(path) ?? [];
    },
    history() {
      if (!history && source.commit) wantsHistory = asked = true;
      return history;
    },
  };
  const results = new Map<Row, Result>();
  for (let left = rows; ; wanted.clear()) {
    left = left.filter((row) => {
      asked = false;
      results.set(row, rule(row, view));
      return asked;
    });
    if (!left.length) return [...results.values()];
    const found = await readObjects(suite, wanted);
    for (const id of wanted) blobs.set(id, found.get(id));
    if (wantsFiles) files ??= await source.listFiles();
    if (wantsHistory && source.commit) history ??= await readChanges(suite, source.commit);
  }
}

export function listReportFiles(suite: Suite, slugs: { has(slug: string): boolean }) {
  const { layout } = suite;
  const paths = listSuiteFolder(suite, layout.reports, "files").map((name) => `${layout.reports}/${name}`);
  return groupReportFiles(paths, layout, slugs);
}

/** Files on disk, which `read` finds by their paths in the suite. */
export function filesOnDisk(suite: Suite, read = (path: string) => readSuiteFile(suite, path)) {
  const ids = new Map<string, string | undefined>();
  return {
    read: (path: string) => read(path),
    seals: parseSeals(read(suite.layout.seals), suite.layout.seals),
    mayHold: (path: string) => existsSync(`${suite.root}/${path}`),
    idOf(path: string, like: string) {
      const key = like.length > 40 ? `${path}\0` : path;
      if (!ids.has(key)) {
        const bytes = read(path);
        ids.set(key, bytes && blobId(bytes, like));
      }
      return ids.get(key);
    },
  };
}

async function noteChangedCode(suite: Suite, rows: Assessed[]): Promise<void> {
  const known = await readObjects(suite, rows.map(({ testedCommit }) => testedCommit).filter(isObjectId));
  const changed = await differOutside(suite, [...known.keys()], suite.name);
  for (const { standing } of rows.filter(({ testedCommit }) => changed.has(testedCommit ?? ""))) {
    standing.codeChanged = true;
    standing.notes.push("the code changed since");
  }
}

/** `ft status`: the rows as the working tree has them. It fetches nothing, and parses no criteria. */
export async function readStatus(suite: Suite): Promise<SuiteStatus> {
  const { layout, inRepository } = suite;
  const state = parseState(readStateFile(suite), layout.state);
  const folders = new Set(listSuiteFolder(suite, layout.scenarios, "folders"));
  let reports: Map<string, ReportFile[]> | undefined;
  const source: FileSource = {
    listFiles: async () => indexFiles(await listWorkingTree(suite, suite.name), layout),
    ...filesOnDisk(suite),
    commit: inRepository ? "HEAD" : undefined,
    hasFolder: (slug) => folders.has(slug),
    reportFiles(slug) {
      reports ??= listReportFiles(suite, state.rows);
      return reports.get(slug) ?? [];
    },
  };
  const rows = await applyRule(suite, source, [...state.rows.values()], assess);
  const unlisted = [...folders].filter((name) => !state.rows.has(name)).sort();
  if (inRepository) await noteChangedCode(suite, rows);
  return {
    holder: state.holder,
    branch: state.branch ?? null,
    scenarios: rows.map(({ standing }) => standing),
    ...(unlisted.length && { unlisted }),
  };
}

/** The rows that may be in the executor's hands, as far as the working tree tells. */
export function handedOverRows(suite: Suite, { holder, rows }: State): Set<string> {
  const bytes = readSuiteFile(suite, suite.layout.handoff);
  const handoff = bytes && parseHandoff(bytes, suite.layout.handoff);
  return new Set([...rows.values()].filter((row) => mayBeOut(row, { holder, handoff })).map(({ slug }) => slug));
}
