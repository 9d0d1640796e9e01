import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { holdsKeys } from "../../core/redact/env-files.ts";
import type { FilesUnder } from "../../core/rules/inputs.ts";
import { indexFiles } from "../../core/rules/inputs.ts";
import { isDecided } from "../../core/rules/mark.ts";
import type { Assessed } from "../../core/rules/standing.ts";
import { assess } from "../../core/rules/standing.ts";
import { exportWorkingTree } from "../../git/export.ts";
import { listAsTheyAre } from "../../git/throwaway.ts";
import { locateSuite, readSuiteFile, type Suite } from "../../suite/locate.ts";
import type { FileSource } from "../../suite/status.ts";
import { applyRule, filesOnDisk } from "../../suite/status.ts";
import type { Context } from "../../util/context.ts";
import { readIfPresent } from "../../util/files.ts";
import { createTempFolder } from "../../util/temp-folder.ts";
import { assessStanding } from "./checkout-source.ts";
import { type KeptTrial, readRunIndex } from "./run-index.ts";
import type { Assessment, Cell, Source, StoredRun } from "./source.ts";

/** `ft run` commits the files as they are checked out, which under Git LFS or `eol=crlf` is not as git stores them. */
async function listAsRun(suite: Suite): Promise<FilesUnder> {
  const copy = createTempFolder(suite.context, "fixtures");
  try {
    await exportWorkingTree(suite, copy.path, { only: suite.name, required: suite.layout.state, leaveOut: holdsKeys });
    return indexFiles(await listAsTheyAre({ ...suite, root: copy.path }), suite.layout);
  } finally {
    copy.remove();
  }
}

/** Compares the kept verdict with its evidence, and with today's spec and criteria if the suite is at hand. */
async function assessTrial(
  trial: KeptTrial,
  run: StoredRun,
  suite: Suite,
  listFiles: FileSource["listFiles"] | undefined,
): Promise<Assessment> {
  const { mark, message, assertions, files, notApplicable } = trial;
  if (!isDecided(mark) && !notApplicable)
    return { mark, message, assertions: assertions.map((one) => ({ ...one, note: "" })) };
  const { reports } = suite.layout;
  const kept = new Map(files.map(({ path }) => [`${reports}/${basename(path)}`, join(run.root, path)]));
  const isKept = (path: string) => path.startsWith(`${reports}/`);
  const onDisk = filesOnDisk(suite, (path) =>
    isKept(path) ? readIfPresent(kept.get(path) ?? "") : readSuiteFile(suite, path),
  );
  const source: FileSource = {
    ...onDisk,
    listFiles: listFiles ?? (() => () => []),
    commit: undefined,
    hasFolder: () => true,
    reportFiles: () => files,
  };
  const row = { slug: run.slug, status: isDecided(mark) ? mark : ("done" as const), updated: "" };
  const [assessed] = await applyRule(suite, source, [row], (one, view) =>
    assess(one, view, { withSuite: Boolean(listFiles) }),
  );
  return assessStanding((assessed as Assessed).standing);
}

/** A folder kept by `ft run --out`. By default its suite is the one that the folder names. */
export function openKeptSource(context: Context, folder: string, given: Suite | undefined): Source {
  const index = readRunIndex(folder);
  const suite = given ?? locateSuite(context, index.suite);
  const atHand = existsSync(join(suite.root, suite.layout.state));
  let files: Promise<FilesUnder> | undefined;
  const listFiles = () => {
    files ??= listAsRun(suite);
    return files;
  };
  const cells = index.scenarios.map(({ slug, column, mark, message, notApplicable, repeat, trials }): Cell => {
    const opened = trials.map((trial) => {
      const assess = () => assessTrial(trial, run, suite, atHand ? listFiles : undefined);
      const run: StoredRun = { slug, root: folder, files: trial.files, assess };
      return { mark: trial.mark, message: trial.message, run };
    });
    const { run } = opened.find((trial) => trial.mark === mark) as { run: StoredRun };
    const keptMark = notApplicable ? "N/A" : mark;
    return { slug, column, run, keptMark, repeat: repeat && { rate: repeat, summary: message, trials: opened } };
  });
  return { context, name: index.suite, suite: atHand ? suite : undefined, cells };
}
