import { existsSync } from "node:fs";
import { join } from "node:path";
import { blobId } from "../../core/formats/blob.ts";
import { parseSeals } from "../../core/formats/seals.ts";
import type { Row } from "../../core/formats/state.ts";
import { isDecided } from "../../core/rules/mark.ts";
import { markStaleByRecord, readStanding } from "../../core/rules/standing.ts";
import { locateSuite, readSuiteFile, type Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { assessStanding } from "./checkout-source.ts";
import { readRunText } from "./run-files.ts";
import { type KeptTrial, readRunIndex } from "./run-index.ts";
import type { Assessment, Cell, Source, StoredRun } from "./source.ts";

/** Compares the kept verdict with today's spec and criteria. Away from the suite, nothing shows that they changed. */
function assessTrial(
  { mark, message, assertions }: KeptTrial,
  run: StoredRun,
  suite: Suite,
  atHand: boolean,
): Assessment {
  if (!isDecided(mark)) return { mark, message, assertions: assertions.map((one) => ({ ...one, note: "" })) };
  const { layout } = suite;
  const shelf = { layout, hasFolder: () => true, readVerdict: () => readRunText(run, ".verdict.md") };
  const reading = readStanding({ slug: run.slug, status: mark, updated: "" } as Row, shelf, true);
  const idsOf = (path: string, judged: string) => {
    const bytes = readSuiteFile(suite, path);
    return bytes ? [blobId(bytes, judged)] : [];
  };
  if (atHand) markStaleByRecord([reading], layout, parseSeals(readSuiteFile(suite, layout.seals), layout.seals), idsOf);
  return assessStanding(reading.standing);
}

/** A folder kept by `ft run --out`. By default its suite is the one that the folder names. */
export function openKeptSource(context: Context, folder: string, given: Suite | undefined): Source {
  const index = readRunIndex(folder);
  const suite = given ?? locateSuite(context, index.suite);
  const atHand = existsSync(join(suite.root, suite.layout.state));
  const cells = index.scenarios.map(({ slug, column, mark, message, repeat, trials }): Cell => {
    const opened = trials.map((trial) => {
      const assess = async () => assessTrial(trial, run, suite, atHand);
      const run: StoredRun = { slug, root: folder, files: trial.files, assess };
      return { mark: trial.mark, message: trial.message, run };
    });
    const { run } = opened.find((trial) => trial.mark === mark) as { run: StoredRun };
    return { slug, column, run, keptMark: mark, repeat: repeat && { rate: repeat, summary: message, trials: opened } };
  });
  return { context, name: index.suite, suite: atHand ? suite : undefined, cells };
}
