import type { ReportFile } from "../../core/formats/layout.ts";
import type { Assertion } from "../../core/formats/verdict.ts";
import type { Mark } from "../../core/rules/mark.ts";
import type { PassRate } from "../../core/rules/pass-rate.ts";
import type { Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";

export interface Assessment {
  mark: Mark;
  /** Empty where the verdict's own summary says it all. */
  message: string;
  /** The reason, where the mark is `N/A`. */
  notApplicable?: string | undefined;
  /** For a run that left no verdict file. They carry no notes. */
  assertions?: Assertion[] | undefined;
}

/** One execution of a scenario. */
export interface StoredRun {
  slug: string;
  /** The folder that the files' paths start from. */
  root: string;
  files: ReportFile[];
  /** What the run's verdict is worth today. It hashes the criteria, so it is done only on request. */
  assess(): Promise<Assessment>;
}

/** A scenario in one column of the matrix. */
export interface Cell {
  slug: string;
  /** The column's label: empty when there is only one. */
  column: string;
  /** The run that stands for the cell. */
  run: StoredRun;
  /** The cell's mark when it was kept by `ft run`. */
  keptMark?: Mark;
  /** Under `--repeat`. */
  repeat?: { rate: PassRate; summary: string; trials: { mark: Mark; message: string; run: StoredRun }[] } | undefined;
}

/** Where results are read from: the checkout's suite, or a folder kept by `ft run --out`. */
export interface Source {
  context: Context;
  /** The suite's folder, as a title. */
  name: string;
  /** Holds the specs and criteria. Absent when a kept folder is read away from its project. */
  suite: Suite | undefined;
  /** Column by column, each in the suite's order. */
  cells: Cell[];
}
