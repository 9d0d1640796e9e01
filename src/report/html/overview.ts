import { plural } from "../../support/words.ts";
import type { Dossier } from "../gather/dossier.ts";
import type { Results } from "../gather/results.ts";
import { countMarks } from "../mark.ts";
import { type Content, markup } from "../markup.ts";
import { tally } from "../paint.ts";
import { badge, toneOf } from "./parts.ts";

const marksOf = (dossiers: Dossier[]) => dossiers.map(({ mark }) => mark);

function headline(dossiers: Dossier[], noun: string): string {
  const count = (mark: string) => dossiers.filter((dossier) => dossier.mark === mark).length;
  const all = plural(dossiers.length, noun);
  if (count("OK") === dossiers.length) return dossiers.length > 1 ? `All ${all} are OK` : `The ${noun} is OK`;
  if (count("FAIL")) return `${count("FAIL")} of ${all} failed`;
  const open = dossiers.length - count("OK");
  return `${open} of ${all} ${open === 1 ? "has" : "have"} no standing verdict`;
}

/** The facts that all results share. */
function commonFacts(dossiers: Dossier[]): string[] {
  const known = dossiers.filter(({ facts }) => Object.keys(facts).length);
  const shared = Object.entries(known[0]?.facts ?? {}).filter(
    ([label, value]) =>
      label !== "started" && value !== "unknown" && known.every(({ facts }) => facts[label] === value),
  );
  return shared.map(([label, value]) => `${label} ${value}`);
}

export function header({ name, columns, rows, dossiers }: Results): Content {
  const counts = countMarks(marksOf(dossiers));
  let before = 0;
  const shares = counts.map(([mark, count]) => {
    before += count;
    return markup`<rect class="${toneOf(mark)}" x="${before - count}" width="${count}" height="1"/>`;
  });
  const isMatrix = columns.length > 1;
  const about = [
    isMatrix && `${plural(rows.length, "scenario")} × ${columns.length} columns`,
    ...commonFacts(dossiers),
  ];
  const buttons = counts.map(
    ([mark, count]) =>
      markup`<button type="button" class="${toneOf(mark)}" data-mark="${mark}" aria-pressed="false"><b>${count}</b> ${mark}</button>`,
  );
  return markup`<header><p class="suite"><b>ft</b>${name}</p><h1>${headline(dossiers, isMatrix ? "result" : "scenario")}</h1>
<p class="about">${about.filter(Boolean).join(" · ")}</p>
<svg class="shares" viewBox="0 0 ${dossiers.length} 1" preserveAspectRatio="none" aria-hidden="true">${shares}</svg>
<div class="filters" role="search">${buttons}<input type="search" placeholder="Filter scenarios  /" aria-label="Filter scenarios"></div></header>`;
}

/** Scenario by implementation. With one column the list of results already is this table. */
export function matrix({ columns, rows, dossiers }: Results, anchorOf: (dossier: Dossier) => string): Content {
  if (columns.length < 2) return undefined;
  const heads = columns.map((column) => {
    const own = dossiers.filter((dossier) => dossier.column === column);
    return markup`<th scope="col">${column}<small>${tally(marksOf(own), String)}</small></th>`;
  });
  const cell = (dossier: Dossier) => {
    const { mark, repeat } = dossier;
    const rate = repeat && markup` <small>${repeat.passes}/${repeat.trials}</small>`;
    return markup`<td><a href="#${anchorOf(dossier)}">${badge(mark)}${rate}</a></td>`;
  };
  const lines = rows.map((row) => {
    const { slug, title } = row[0] as Dossier;
    return markup`<tr data-name="${slug} ${title}" data-marks="${marksOf(row).join(" ")}"><th scope="row">${slug}</th>${row.map(cell)}</tr>\n`;
  });
  return markup`<h2>Matrix</h2><div class="matrix" tabindex="0" role="region" aria-label="Matrix"><table>
<thead><tr><th scope="col">Scenario</th>${heads}</tr></thead><tbody>${lines}</tbody></table></div>`;
}
