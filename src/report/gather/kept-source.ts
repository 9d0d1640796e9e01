import { existsSync } from "node:fs";
import { join } from "node:path";
import { blobId } from "../../git/objects.ts";
import { readStanding, type Shelf } from "../../lead/standing.ts";
import { locateSuite, readSuiteFile, type Suite } from "../../suite/locate.ts";
import { parseSeals } from "../../suite/seals.ts";
import type { Row } from "../../suite/state.ts";
import { isDecided } from "../mark.ts";
import { assessStanding } from "./checkout-source.ts";
import { readRunFile } from "./run-files.ts";
import { type KeptTrial, readRunIndex } from "./run-index.ts";
import type { Assessment, Cell, Run, Source } from "./source.ts";

/** The kept verdict beside today's spec and criteria. Away from the suite, nothing shows that they changed. */
function shelfFor(run: Run, suite: Suite, atHand: boolean): Shelf {
  const { layout } = suite;
  return {
    layout,
    seals: parseSeals(readSuiteFile(suite, layout.seals), layout.seals),
    hasFolder: () => true,
    readVerdict: () => readRunFile(run, ".verdict.md")?.bytes,
    idsOf(path, judged) {
      if (!atHand) return [judged];
      const bytes = readSuiteFile(suite, path);
      return bytes ? [blobId(bytes, judged)] : [];
    },
  };
}

function assessTrial({ mark, message, assertions }: KeptTrial, slug: string, shelf: Shelf): Assessment {
  if (!isDecided(mark)) return { mark, message, assertions: assertions.map((one) => ({ ...one, note: "" })) };
  return assessStanding(readStanding({ slug, status: mark, updated: "" } as Row, shelf, false).standing);
}

/** A folder kept by `ft run --out`. By default its suite is the one that the folder names. */
export function openKeptSource(folder: string, given: Suite | undefined): Source {
  const index = readRunIndex(folder);
  const suite = given ?? locateSuite(index.suite);
  const atHand = existsSync(join(suite.root, suite.layout.state));
  const cells = index.scenarios.map(({ slug, column, mark, message, repeat, trials }): Cell => {
    const opened = trials.map((trial) => {
      const assess = async () => assessTrial(trial, slug, shelfFor(run, suite, atHand));
      const run: Run = { slug, root: folder, files: trial.files, assess };
      return { mark: trial.mark, message: trial.message, run };
    });
    const { run } = opened.find((trial) => trial.mark === mark) as { run: Run };
    return { slug, column, run, keptMark: mark, repeat: repeat && { rate: repeat, summary: message, trials: opened } };
  });
  return { name: index.suite, suite: atHand ? suite : undefined, cells };
}
