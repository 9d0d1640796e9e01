import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { rulingsFromJudge } from "../../commands/leader/rulings.ts";
import { keepAsLast } from "../../commands/local-run/keep-run.ts";
import { type Column, type MatrixRequest, runMatrix } from "../../commands/local-run/matrix.ts";
import { selectScenarios } from "../../commands/local-run/select.ts";
import { BACKENDS, type Backend, DRIVERS, type DriverName, type LlmName } from "../../core/formats/settings.ts";
import { exitOfRows, markOfResult, nothingApplied, type RowResult } from "../../core/rules/mark.ts";
import { FORMAT_NAMES, type FormatName } from "../../report/formats.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { batchExit, invalid } from "../../util/errors.ts";
import { shellWord } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { addRunning, judgeOption, showSealedOption, tierOption, wholeNumber } from "../common/options.ts";
import { formatMatrix } from "../terminal/matrix.ts";
import { paintTally } from "../terminal/paint.ts";
import { progressIn } from "../terminal/progress.ts";
import { formatResults, formatWorksheet } from "../terminal/results.ts";

interface Options
  extends CommonOptions,
    Pick<MatrixRequest, "tier" | "repeat" | "threshold" | "jobs" | "inPlace" | "with" | "record" | "showSealed"> {
  tag?: string[];
  failed?: boolean;
  watch?: boolean;
  target?: string[];
  backend?: Backend[];
  driver?: DriverName[];
  agent?: string[];
  judge?: LlmName;
  out?: string;
  report?: FormatName[];
}

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

const collectFrom = (choices: readonly string[]) => (value: string, earlier?: string[]) => {
  if (choices.includes(value)) return collect(value, earlier);
  throw new InvalidArgumentError(`Allowed choices are ${choices.join(", ")}.`);
};

export const define = (command: Command) =>
  addRunning(command.argument("[scenario...]", "slugs, numbers, or all (the default)"))
    .option("--tag <name>", "only the scenarios with this tag; repeat it for more", collect)
    .option("--failed", "only the scenarios that were not OK last time")
    .addOption(
      new Option("--watch", "run again on each edit, until stopped").conflicts([
        "repeat",
        "out",
        "report",
        "record",
        "judge",
      ]),
    )
    .addOption(showSealedOption())
    .option("--target <name>", "a target of ft.yaml, or a built-in one; repeat it for a matrix", collect)
    .option("--backend <backend>", `one of ${BACKENDS.join(", ")}; repeat it for a matrix`, collectFrom(BACKENDS))
    .option("--driver <driver>", `one of ${DRIVERS.join(", ")}; repeat it for a matrix`, collectFrom(DRIVERS))
    .option("--agent <command>", "replaces the target's command; repeat it for a matrix", collect)
    .addOption(tierOption())
    .addOption(judgeOption())
    .option("--repeat <n>", "run each scenario n times and report its pass rate", wholeNumber, 1)
    .option("--threshold <passes>", 'passes needed under --repeat, as in "8 of 10" (default: all)')
    .option("--out <folder>", "keep the evidence, verdicts and reports there, for `ft show --from`")
    .option("--report <format>", "html, junit or markdown; may be repeated", collectFrom(FORMAT_NAMES));

/** Done first, so that no long run is lost to a folder that cannot be made. */
function prepareFolder(out: string): void {
  if (statSync(out, { throwIfNoEntry: false })?.isFile()) throw invalid(`${out} is a file`, "Give --out a folder.");
  mkdirSync(out, { recursive: true });
}

/** Keeps the folder of each trial that still needs rulings, and says how to finish it. */
function openWorksheets(columns: Column[]) {
  return columns.flatMap(({ trials }) =>
    trials.flatMap(({ results, judged, folder }) =>
      results.flatMap((row) => {
        if (!row.worksheet) return [];
        folder.keep();
        const command = `ft verdict ${row.slug} --dir ${shellWord(join(judged.root, judged.name))}`;
        const worksheet = { ...row.worksheet, evidence: row.worksheet.evidence.map((path) => join(judged.root, path)) };
        return [{ row, worksheet, command }];
      }),
    ),
  );
}

function printPass(fresh: RowResult[], all: RowResult[]): void {
  const rows = fresh.map((row) => formatResults([row]));
  process.stdout.write(
    `${rows.join("\n")}\n\n${paintTally(all.map(markOfResult))}. Waiting for an edit; Ctrl+C stops.\n\n`,
  );
}

export async function run(words: string[], options: Options, context: Context): Promise<Reply> {
  const suite = locateSuite(context, options.dir);
  const { target: targets = [], backend: backends = [], agent: agents = [], judge, out, report = [] } = options;
  if (out) prepareFolder(out);
  const askForRulings = judge && rulingsFromJudge(judge, suite);
  const drivers = options.driver ?? [];
  const request = {
    ...options,
    words,
    targets,
    backends,
    drivers,
    agents,
    askForRulings,
    showProgress: progressIn(context),
  };
  if (options.watch) {
    if (options.json || [targets, backends, drivers, agents].some(({ length }) => length > 1))
      throw invalid("--watch gives no JSON document and no matrix", "Leave out --json, and name each setting once.");
    await (await import("../../commands/watch/watch-run.ts")).watchRun(suite, request, printPass);
  }
  const columns = await runMatrix(suite, { ...request, words: selectScenarios(suite, request) });
  keepAsLast(columns, suite);
  const kept =
    out || report.length
      ? await (await import("../../commands/local-run/save-run.ts")).saveRun(columns, suite, out, report)
      : undefined;
  if (kept) context.notice([`The reports are in ${kept.out}.`, ...Object.values(kept.reports)].join("\n  "));
  const unfinished = openWorksheets(columns);
  const scenarios = columns.flatMap(({ results, target, backend, driver, agent }) =>
    results.map((row) => ({ ...row, target, backend, driver: row.driver ?? driver, agent })),
  );
  const table = columns.length > 1 ? formatMatrix(columns) : formatResults(scenarios);
  return {
    json: {
      scenarios,
      unfinished: unfinished.map(({ row: { slug }, command }) => ({ slug, command: `${command} --rulings FILE` })),
      ...(columns.some(({ results }) => nothingApplied(results)) && { nothingApplied: true }),
      ...kept,
    },
    text: [table, ...unfinished.map(({ row, worksheet, command }) => formatWorksheet(row, worksheet, command))].join(
      "\n\n",
    ),
    exitCode: batchExit(columns.map(({ results }) => exitOfRows(results))),
  };
}
