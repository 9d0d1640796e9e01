import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { isDecided } from "../../core/rules/mark.ts";
import type { Assessed } from "../../core/rules/standing.ts";
import { locateSuite, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { assessRows, filesOnDisk } from "../../suite/status.ts";
import type { Context } from "../../util/context.ts";
import { readIfPresent } from "../../util/files.ts";
import { assessStanding } from "./checkout-source.ts";
import { type KeptTrial, readRunIndex } from "./run-index.ts";
import type { Assessment, Cell, Source, StoredRun } from "./source.ts";

/** Compares the kept verdict with its evidence, and with today's spec and criteria if the suite is at hand. */
async function assessTrial(trial: KeptTrial, run: StoredRun, suite: Suite, atHand: boolean): Promise<Assessment> {
  const { mark, message, assertions, files } = trial;
  if (!isDecided(mark)) return { mark, message, assertions: assertions.map((one) => ({ ...one, note: "" })) };
  const { reports } = suite.layout;
  const kept = new Map(files.map(({ path }) => [`${reports}/${basename(path)}`, join(run.root, path)]));
  const isKept = (path: string) => path.startsWith(`${reports}/`);
  const onDisk = filesOnDisk(suite, (path) =>
    isKept(path) ? readIfPresent(kept.get(path) ?? "") : readSuiteFile(suite, path),
  );
  const [assessed] = await assessRows(suite, [{ slug: run.slug, status: mark, updated: "" }], {
    ...onDisk,
    // Away from the suite, its files are taken to be what the verdict says they were.
    idOf: (path, judged) => (atHand || isKept(path) ? onDisk.idOf(path, judged) : judged),
    commit: undefined,
    hasFolder: () => true,
    reportFiles: () => files,
  });
  return assessStanding((assessed as Assessed).standing);
}

/** A folder kept by `ft run --out`. By default its suite is the one that the folder names. */
export function openKeptSource(context: Context, folder: string, given: Suite | undefined): Source {
  const index = readRunIndex(folder);
  const suite = given ?? locateSuite(context, index.suite);
  const atHand = existsSync(join(suite.root, suite.layout.state));
  const cells = index.scenarios.map(({ slug, column, mark, message, repeat, trials }): Cell => {
    const opened = trials.map((trial) => {
      const assess = () => assessTrial(trial, run, suite, atHand);
      const run: StoredRun = { slug, root: folder, files: trial.files, assess };
      return { mark: trial.mark, message: trial.message, run };
    });
    const { run } = opened.find((trial) => trial.mark === mark) as { run: StoredRun };
    return { slug, column, run, keptMark: mark, repeat: repeat && { rate: repeat, summary: message, trials: opened } };
  });
  return { context, name: index.suite, suite: atHand ? suite : undefined, cells };
}
