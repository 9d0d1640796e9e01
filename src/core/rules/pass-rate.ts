import { EXIT } from "../../util/errors.ts";
import { nothingApplied, type RowResult } from "./mark.ts";

export interface PassRate {
  trials: number;
  passes: number;
  /** Passes needed for an OK. */
  needed: number;
  rate: number;
  /** The 95% Wilson interval of the rate. */
  interval: [number, number];
  /** At index k - 1, the chance that k trials all pass. */
  passK: number[];
}

const Z = 1.959964;

function wilsonInterval(passes: number, trials: number): [number, number] {
  const centre = passes + (Z * Z) / 2;
  const spread = Z * Math.sqrt((passes * (trials - passes)) / trials + (Z * Z) / 4);
  return [Math.max(0, (centre - spread) / (trials + Z * Z)), Math.min(1, (centre + spread) / (trials + Z * Z))];
}

/** The unbiased estimate C(passes, k) / C(trials, k). Raising the rate to the power k would flatter it. */
function passAtEachK(passes: number, trials: number): number[] {
  let chance = 1;
  return Array.from({ length: trials }, (_, drawn) => {
    chance *= Math.max(0, passes - drawn) / (trials - drawn);
    return chance;
  });
}

/** "8 of 10" as a share, or undefined if the text is not a threshold that can both pass and fail. */
export function parseThreshold(text: string): { of: number; passes: number } | undefined {
  const [passes = 0, of = 0] = /^(\d+) of (\d+)$/.exec(text.trim())?.slice(1).map(Number) ?? [];
  return passes > 0 && passes <= of ? { passes, of } : undefined;
}

/** Without a threshold every trial must pass. With another number of trials, the same share must, rounded up. */
export function measure(passes: number, trials: number, threshold = { passes: 1, of: 1 }): PassRate {
  const needed = Math.ceil((threshold.passes * trials) / threshold.of);
  return {
    trials,
    passes,
    needed,
    rate: passes / trials,
    interval: wilsonInterval(passes, trials),
    passK: passAtEachK(passes, trials),
  };
}

const percent = (share: number) => `${Math.round(share * 100)}%`;

/** A scenario is set aside in all of its trials or in none: beside any other result, such a trial is only blocked. */
export const reconcileTrials = (rows: RowResult[]): RowResult[] =>
  nothingApplied(rows) ? rows : rows.map(({ notApplicable: _, ...row }) => row);

/** One scenario's trials as one result. A trial with no verdict is never a pass. */
export function combineTrials(
  tried: RowResult[],
  threshold?: { passes: number; of: number },
): RowResult & { repeat?: PassRate } {
  if (nothingApplied(tried)) return tried[0] as RowResult;
  const rows = reconcileTrials(tried);
  const passed = rows.filter(({ exitCode }) => exitCode === EXIT.ok);
  const failed = rows.filter(({ status }) => status === "FAIL");
  const undecided = rows.filter((row) => !passed.includes(row) && !failed.includes(row));
  const repeat = measure(passed.length, rows.length, threshold);
  const { trials, needed, rate, interval, passK } = repeat;
  const [example] = passed.length >= needed ? passed : trials - failed.length < needed ? failed : undecided;
  const k = Math.min(trials, 3);
  const figures = `${percent(rate)}, 95% interval ${interval.map(percent).join(" to ")}, pass^${k} ${percent(passK[k - 1] as number)}`;
  const warnings = [...new Set(rows.flatMap((row) => row.warnings ?? []))];
  const aside = undecided.length ? ` ${undecided.length} had no verdict.` : "";
  return {
    ...(example as RowResult),
    ...(warnings.length > 0 && { warnings }),
    repeat,
    message: `${passed.length} of ${trials} passed, ${needed} needed (${figures}).${aside}`,
  };
}
