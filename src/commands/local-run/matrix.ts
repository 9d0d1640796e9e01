import { parseConfig } from "../../core/formats/config.ts";
import type { Backend, DriverName } from "../../core/formats/settings.ts";
import type { RowResult } from "../../core/rules/mark.ts";
import { combineTrials, type PassRate, parseThreshold, reconcileTrials } from "../../core/rules/pass-rate.ts";
import { IGNORED_ADVICE, ignoredFiles } from "../../suite/ignored.ts";
import { readSuiteFile, type Suite } from "../../suite/locate.ts";
import { chooseTarget } from "../../suite/targets.ts";
import { invalid } from "../../util/errors.ts";
import { runTrial, type Trial, type TrialRequest } from "./trial.ts";

export interface MatrixRequest extends Omit<TrialRequest, "target" | "backend" | "driver" | "agent"> {
  targets: string[];
  backends: Backend[];
  drivers: DriverName[];
  agents: string[];
  repeat: number;
  /** For the scenarios that ft.yaml gives none. */
  threshold?: string | undefined;
}

/** One column of the matrix: an implementation on a backend. */
export interface Column {
  /** Names what tells this column from the others. Empty when there is only one. */
  label: string;
  target: string | undefined;
  backend: Backend | undefined;
  driver: DriverName | undefined;
  agent: string | undefined;
  trials: Trial[];
  results: (RowResult & { repeat?: PassRate })[];
}

function thresholdOf(text: string | undefined, source: string) {
  const threshold = text === undefined ? undefined : parseThreshold(text);
  if (text === undefined || threshold) return threshold;
  throw invalid(`${source} is "${text}", which is not a threshold`, 'Write it as "8 of 10", with at least one pass.');
}

function planColumns(targets: (string | undefined)[], { agents, backends, drivers }: MatrixRequest): Column[] {
  const axis = <T>(values: T[]): (T | undefined)[] => (values.length ? [...new Set(values)] : [undefined]);
  const axes = [axis(targets), axis(agents), axis(backends), axis(drivers)] as const;
  return axes[0].flatMap((target) =>
    axes[1].flatMap((agent) =>
      axes[2].flatMap((backend) =>
        axes[3].map((driver) => {
          const differing = [target, agent, backend, driver].filter((_, index) => (axes[index]?.length ?? 0) > 1);
          return { label: differing.join(" / "), target, backend, driver, agent, trials: [], results: [] };
        }),
      ),
    ),
  );
}

/** `ft run`: every column of the matrix, as many times as asked. */
export async function runMatrix(suite: Suite, request: MatrixRequest): Promise<Column[]> {
  const { repeat, tier } = request;
  if (repeat > 1 && tier === "replay") {
    throw invalid("a replay gives the same replies each time, so it is not a trial", "Use --repeat with --tier live.");
  }
  const config = parseConfig(readSuiteFile(suite, suite.layout.config), suite.layout.config);
  const fallback = thresholdOf(request.threshold, "--threshold");
  const thresholds = new Map(
    Object.entries(config.thresholds).map(([slug, text]) => [
      slug,
      thresholdOf(text, `ft.yaml's threshold for ${slug}`),
    ]),
  );
  const targets = (request.targets.length ? request.targets : [undefined]).map((name) => chooseTarget(config, name));
  const columns = planColumns(targets, request);
  if (request.record && columns.length * repeat > 1) {
    throw invalid(
      "--record keeps one run a scenario",
      "Leave out --repeat, and name one target, one backend and one driver.",
    );
  }

  for (const path of await ignoredFiles(suite)) suite.context.notice(`${path}: ${IGNORED_ADVICE}`);
  for (const column of columns) {
    const { target, backend, driver, agent, label, trials } = column;
    for (let trial = 1; trial <= repeat; trial++) {
      const heading = [label, repeat > 1 && `trial ${trial} of ${repeat}`].filter(Boolean).join(", ");
      if (heading) suite.context.notice(`== ${heading}`);
      trials.push(await runTrial(suite, { ...request, target, backend, driver, agent }));
    }
    column.results = (trials[0] as Trial).results.map((row, index) => {
      const rows = reconcileTrials(trials.map(({ results }) => results[index] as RowResult));
      for (const [at, { results }] of trials.entries()) results[index] = rows[at] as RowResult;
      return repeat > 1 ? combineTrials(rows, thresholds.get(row.slug) ?? fallback) : row;
    });
  }
  return columns;
}
