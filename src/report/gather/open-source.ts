import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { chooseSlugs } from "../../core/rules/choose-slugs.ts";
import { urgencyOf } from "../../core/rules/mark.ts";
import { lastRunOf, passedLastTime } from "../../suite/last-run.ts";
import { listSuiteFolder, locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { invalid } from "../../util/errors.ts";
import { listed } from "../../util/text.ts";
import { openCheckoutSource } from "./checkout-source.ts";
import { openKeptSource } from "./kept-source.ts";
import { RUN_INDEX } from "./run-index.ts";
import type { Cell, Source } from "./source.ts";

export interface SourceOptions {
  dir?: string | undefined;
  from?: string | undefined;
  last?: boolean | undefined;
}

export interface CellOptions {
  column?: string | undefined;
  trial?: number | undefined;
}

function openWhole(context: Context, { dir, from, last }: SourceOptions): Source {
  if (last) {
    const suite = locateSuite(context, dir);
    const source = openKeptSource(context, lastRunOf(suite), suite);
    const ran = new Set(source.cells.map(({ slug }) => slug));
    const others = listSuiteFolder(suite, suite.layout.scenarios, "folders").filter((slug) => !ran.has(slug));
    const passed = passedLastTime(suite);
    const owed = others.filter((slug) => !passed.includes(slug));
    if (others.length)
      context.notice(
        `The last run left out ${listed(others)}.${owed.length ? ` Not OK in an earlier one, or never run: ${listed(owed)}.` : ""}`,
      );
    return source;
  }
  if (from !== undefined)
    return openKeptSource(context, from, dir === undefined ? undefined : locateSuite(context, dir));
  const isKept =
    dir !== undefined &&
    existsSync(resolve(context.cwd, dir, RUN_INDEX)) &&
    !existsSync(resolve(context.cwd, dir, "STATE.md"));
  return isKept ? openKeptSource(context, dir, undefined) : openCheckoutSource(locateSuite(context, dir));
}

/** The results of the scenarios that the words name. */
export function openSource(context: Context, words: string[], options: SourceOptions): Source {
  const source = openWhole(context, options);
  const slugs = source.cells.map(({ slug }) => slug);
  const chosen = new Set(chooseSlugs(words, slugs));
  if (!chosen.size) throw invalid(`${source.name} has no scenarios`, "Add one with `ft new <name>`.");
  return { ...source, cells: source.cells.filter(({ slug }) => chosen.has(slug)) };
}

function chooseColumn(cells: Cell[], column: string | undefined): Cell {
  const urgency = ({ keptMark = "OK" }: Cell) => urgencyOf(keptMark);
  if (column === undefined) return cells.toSorted((a, b) => urgency(a) - urgency(b))[0] as Cell;
  const cell = cells.find((cell) => cell.column === column) ?? cells[Number(column) - 1];
  if (cell) return cell;
  const choices = listed(cells.map((cell, index) => `${index + 1} (${cell.column})`));
  const nextStep = cells.length > 1 ? `Choose from: ${choices}.` : "These results are no matrix; leave --column out.";
  throw invalid(`there is no column ${JSON.stringify(column)}`, nextStep);
}

/** One run of one scenario. In a matrix the default is the column that went worst. */
export function chooseCell({ cells }: Source, { column, trial }: CellOptions): Cell {
  const slugs = [...new Set(cells.map(({ slug }) => slug))];
  if (slugs.length > 1) throw invalid("this command is for one scenario", `Choose from: ${listed(slugs)}.`);
  const cell = chooseColumn(cells, column);
  const runs = cell.repeat?.trials.map(({ run }) => run) ?? [cell.run];
  const run = trial === undefined ? cell.run : runs[trial - 1];
  if (!run) throw invalid(`there is no trial ${trial}`, `The last one is ${runs.length}.`);
  return { ...cell, run };
}

/** Which column and trial a cell shows, where there are several: `openai, trial 2 of 5`. */
export function placeOf({ column, run, repeat }: Cell): string {
  const trial = repeat && `trial ${repeat.trials.findIndex((one) => one.run === run) + 1} of ${repeat.trials.length}`;
  return [column, trial].filter(Boolean).join(", ");
}
