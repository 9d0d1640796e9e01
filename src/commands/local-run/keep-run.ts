import { cpSync, rmSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { markOfResult, type RowResult } from "../../core/rules/mark.ts";
import { type KeptTrial, RUN_INDEX, RUN_INDEX_FORMAT, type RunIndex } from "../../report/gather/run-index.ts";
import { keepLastRun } from "../../suite/last-run.ts";
import type { Suite } from "../../suite/locate.ts";
import { listReportFiles } from "../../suite/status.ts";
import { codeOf, EXIT, messageOf } from "../../util/errors.ts";
import { writeAtomically } from "../../util/files.ts";
import { stringifyJson } from "../../util/json.ts";
import type { Column } from "./matrix.ts";
import type { Trial } from "./trial.ts";

function outcomeOf(row: RowResult) {
  const mark = markOfResult(row);
  return { mark: mark === "N/A" ? "BLOCKED" : mark, message: row.message, notApplicable: row.notApplicable };
}

function folderNames(columns: Column[]): string[] {
  const names = columns.map(({ label }) => label.replace(/[^\p{L}\p{N}_-]+/gu, "-"));
  // A command makes no readable folder name, and two labels may differ only in what is dropped from them.
  const clashing = new Set(names.map((name) => name.toLowerCase())).size < names.length;
  return columns.map(({ label, agent }, index) =>
    clashing || (agent && label.includes(agent)) ? `column-${index + 1}` : (names[index] as string),
  );
}

function keepTrial({ judged, results }: Trial, out: string, folder: string): KeptTrial[] {
  const delivered = listReportFiles(judged, new Set(results.map(({ slug }) => slug)));
  const keptPath = (path: string) => posix.join(folder, basename(path));
  return results.map((row) => {
    const { slug, assertions = [] } = row;
    // An earlier run's verdict must not stay beside this run's evidence.
    for (const path of [judged.layout.verdict(slug), judged.layout.sealedVerdict(slug)]) {
      rmSync(join(out, keptPath(path)), { force: true });
    }
    const files = delivered.get(slug) ?? [];
    for (const { path } of files) cpSync(join(judged.root, path), join(out, keptPath(path)));
    return {
      ...outcomeOf(row),
      files: files.map((file) => ({ ...file, path: keptPath(file.path) })),
      assertions: assertions.map(({ id, status }) => ({ id, status })),
    };
  });
}

/** Copies the reports out, into a subfolder for each column and trial where there are several, and indexes them. */
export function keepRun(columns: Column[], suite: Suite, out: string): void {
  const names = folderNames(columns);
  rmSync(join(out, RUN_INDEX), { force: true });
  const scenarios = columns.flatMap(({ label, trials, results }, position) => {
    const kept = trials.map((trial, index) =>
      keepTrial(trial, out, posix.join(names[position] as string, trials.length > 1 ? `trial-${index + 1}` : "")),
    );
    return results.map((row, index) => ({
      slug: row.slug,
      column: label,
      ...outcomeOf(row),
      repeat: row.repeat,
      trials: kept.map((rows) => rows[index] as KeptTrial),
    }));
  });
  const index: RunIndex = { format: RUN_INDEX_FORMAT, suite: suite.name, scenarios };
  writeAtomically(join(out, RUN_INDEX), `${stringifyJson(index, 2)}\n`);
}

/** Keeps the run for `--last`. A cache that cannot be written costs no result. */
export function keepAsLast(columns: Column[], suite: Suite): void {
  const passed = new Map<string, boolean>();
  for (const { slug, exitCode, notApplicable } of columns.flatMap(({ results }) => results))
    passed.set(slug, (passed.get(slug) ?? true) && (exitCode === EXIT.ok || Boolean(notApplicable)));
  try {
    keepLastRun(suite, passed, (folder) => keepRun(columns, suite, folder));
  } catch (error) {
    if (!codeOf(error)) throw error;
    suite.context.notice(`This run is not kept for --last: ${messageOf(error)}`);
  }
}
