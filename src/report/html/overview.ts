import { countMarks, tally } from "../../core/rules/mark.ts";
import { plural } from "../../util/text.ts";
import type { Results } from "../gather/results.ts";
import type { RunView } from "../gather/run-view.ts";
import { badge, type Content, markup, toneOf } from "./markup.ts";

const marksOf = (runs: RunView[]) => runs.map(({ mark }) => mark);

function headline(runs: RunView[], noun: string): string {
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
  return markup`<header><p class="suite"><b>ft</b>${name}</p><h1>${headline(runs, isMatrix ? "result" : "scenario")}</h1>
<p class="about">${about.filter(Boolean).join(" · ")}</p>
<svg class="shares" viewBox="0 0 ${runs.length} 1" preserveAspectRatio="none" aria-hidden="true">${shares}</svg>
<div class="filters" role="search">${buttons}<input type="search" placeholder="Filter scenarios  /" aria-label="Filter scenarios"></div></header>`;
}

/** Scenario by implementation. With one column the list of results already is this table. */
export function matrix({ columns, rows, runs }: Results, anchorOf: (view: RunView) => string): Content {
  if (columns.length < 2) return undefined;
  const heads = columns.map((column) => {
    const own = runs.filter((view) => view.column === column);
    return markup`<th scope="col">${column}<small>${tally(marksOf(own))}</small></th>`;
  });
  const cell = (view: RunView) => {
    const { mark, repeat } = view;
    const rate = repeat && markup` <small>${repeat.passes}/${repeat.trials}</small>`;
    return markup`<td><a href="#${anchorOf(view)}">${badge(mark)}${rate}</a></td>`;
  };
  const lines = rows.map((row) => {
    const { slug, title } = row[0] as RunView;
    return markup`<tr data-name="${slug} ${title}" data-marks="${marksOf(row).join(" ")}"><th scope="row">${slug}</th>${row.map(cell)}</tr>\n`;
  });
  return markup`<h2>Matrix</h2><div class="matrix" tabindex="0" role="region" aria-label="Matrix"><table>
<thead><tr><th scope="col">Scenario</th>${heads}</tr></thead><tbody>${lines}</tbody></table></div>`;
}
