import { countMarks, describeNothingApplied } from "../../core/rules/mark.ts";
import { plural } from "../../util/text.ts";
import { columnsOf } from "../gather/matrix.ts";
import type { Results } from "../gather/results.ts";
import type { RunView } from "../gather/run-view.ts";
import { type Content, markup, toneOf } from "./markup.ts";

const marksOf = (runs: RunView[]) => runs.map(({ mark }) => mark);

function headline(results: RunView[], noun: string): string {
  const runs = results.filter(({ mark }) => mark !== "N/A");
  const untested = columnsOf(results).filter((column) => column.nothingApplied).length;
  if (!runs.length) return "No scenario applied";
  if (untested && runs.every(({ mark }) => mark === "OK"))
    return `No scenario applied to ${plural(untested, "column")}`;
  const aside = results.length - runs.length;
  if (aside && runs.every(({ mark }) => mark === "OK"))
    return `${plural(runs.length, noun)} OK, ${aside} not applicable`;
  return headlineOfApplied(runs, noun) + (aside ? `, ${aside} more not applicable` : "");
}

function headlineOfApplied(runs: RunView[], noun: string): string {
  const count = (mark: string) => runs.filter((view) => view.mark === mark).length;
  const all = plural(runs.length, noun);
  if (count("OK") === runs.length) return runs.length > 1 ? `All ${all} are OK` : `The ${noun} is OK`;
  if (count("FAIL")) return `${count("FAIL")} of ${all} failed`;
  const open = runs.length - count("OK");
  return `${open} of ${all} ${open === 1 ? "has" : "have"} no standing verdict`;
}

/** The facts that all results share. */
function commonFacts(runs: RunView[]): string[] {
  const known = runs.filter(({ facts }) => Object.keys(facts).length);
  const shared = Object.entries(known[0]?.facts ?? {}).filter(
    ([label, value]) =>
      label !== "started" && value !== "unknown" && known.every(({ facts }) => facts[label] === value),
  );
  return shared.map(([label, value]) => `${label} ${value}`);
}

export function header({ name, columns, rows, runs }: Results): Content {
  const counts = countMarks(marksOf(runs));
  let before = 0;
  const shares = counts.map(([mark, count]) => {
    before += count;
    return markup`<rect class="${toneOf(mark)}" x="${before - count}" width="${count}" height="1"/>`;
  });
  const isMatrix = columns.length > 1;
  const about = [isMatrix && `${plural(rows.length, "scenario")} × ${columns.length} columns`, ...commonFacts(runs)];
  const buttons = counts.map(
    ([mark, count]) =>
      markup`<button type="button" class="${toneOf(mark)}" data-mark="${mark}" aria-pressed="false"><b>${count}</b> ${mark}</button>`,
  );
  const untested = columnsOf(runs).flatMap(({ label, nothingApplied }) =>
    nothingApplied ? markup`<p class="remark">${describeNothingApplied(label)}</p>` : [],
  );
  return markup`<header><p class="suite"><b>ft</b>${name}</p><h1>${headline(runs, isMatrix ? "result" : "scenario")}</h1>
<p class="about">${about.filter(Boolean).join(" · ")}</p>${untested}
<svg class="shares" viewBox="0 0 ${runs.length} 1" preserveAspectRatio="none" aria-hidden="true">${shares}</svg>
<div class="filters" role="search">${buttons}<input type="search" placeholder="Filter scenarios  /" aria-label="Filter scenarios"></div></header>`;
}
