import { join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { modelRuler } from "../../lead/rulers.ts";
import { batchExit } from "../../protocol/batch-exit.ts";
import { type Column, keepReports, type RehearsalRequest, rehearse } from "../../rehearse/rehearse.ts";
import { showProgress } from "../../report/progress.ts";
import { formatMatrix, formatResults, formatWorksheet } from "../../report/results.ts";
import type { LlmName } from "../../suite/llm-config.ts";
import { locateSuite } from "../../suite/locate.ts";
import { BACKENDS, type Backend } from "../../suite/settings.ts";
import { notice } from "../../support/notice.ts";
import { shellWord } from "../../support/words.ts";
import type { CommonOptions, Reply } from "../command.ts";
import { addRunning, judgeOption, tierOption, wholeNumber } from "../options.ts";

interface Options
  extends CommonOptions,
    Pick<RehearsalRequest, "tier" | "repeat" | "threshold" | "jobs" | "inPlace" | "with" | "record"> {
  target?: string[];
  backend?: Backend[];
  agent?: string[];
  judge?: LlmName;
  out?: string;
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function collectBackend(value: string, earlier?: string[]): string[] {
  if (BACKENDS.includes(value as Backend)) return collect(value, earlier);
  throw new InvalidArgumentError(`Allowed choices are ${BACKENDS.join(", ")}.`);
}

export const define = (command: Command) =>
  addRunning(command.argument("[scenario...]", "slugs, numbers, or all (the default)"))
    .option("--target <name>", "a target of ft.yaml; repeat it for a matrix", collect)
    .option("--backend <backend>", "anthropic or openai; repeat it for a matrix", collectBackend)
    .option("--agent <command>", "replaces the target's command; repeat it for a matrix", collect)
    .addOption(tierOption())
    .addOption(judgeOption())
    .option("--repeat <n>", "run each scenario n times and report its pass rate", wholeNumber, 1)
    .option("--threshold <passes>", 'passes needed under --repeat, as in "8 of 10" (default: all)')
    .option("--out <folder>", "keep the reports there");

/** Keeps the folder of each trial that still needs rulings, and says how to finish it. */
function openWorksheets(columns: Column[]) {
  return columns.flatMap(({ trials }) =>
    trials.flatMap(({ results, judged, folder }) =>
      results.flatMap((row) => {
        if (!row.worksheet) return [];
        folder.keep();
        const command = `ft verdict ${row.slug} --dir ${shellWord(join(judged.root, judged.name))}`;
        const worksheet = { ...row.worksheet, evidence: row.worksheet.evidence.map((path) => join(judged.root, path)) };
        return [{ slug: row.slug, worksheet, command }];
      }),
    ),
  );
}

export async function run(words: string[], options: Options): Promise<Reply> {
  const suite = locateSuite(options.dir);
  const { target: targets = [], backend: backends = [], agent: agents = [], judge, out } = options;
  const ruler = judge && modelRuler(judge, suite.root);
  const columns = await rehearse(suite, { ...options, words, targets, backends, agents, ruler, showProgress });
  if (out) {
    keepReports(columns, out);
    notice(`The reports are in ${out}.`);
  }
  const unfinished = openWorksheets(columns);
  const scenarios = columns.flatMap(({ results, target, backend, agent }) =>
    results.map((row) => ({ ...row, target, backend, agent })),
  );
  const table = columns.length > 1 ? formatMatrix(columns) : formatResults(scenarios);
  return {
    json: {
      scenarios,
      unfinished: unfinished.map(({ slug, command }) => ({ slug, command: `${command} --rulings FILE` })),
    },
    text: [table, ...unfinished.map(({ slug, worksheet, command }) => formatWorksheet(slug, worksheet, command))].join(
      "\n\n",
    ),
    exitCode: batchExit(scenarios.map(({ exitCode }) => exitCode)),
  };
}
