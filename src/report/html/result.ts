import type { Dossier } from "../gather/dossier.ts";
import { headlineOf } from "../gather/results.ts";
import { type Content, type Markup, markup } from "../markup.ts";
import { seconds } from "../text.ts";
import { evidenceSections } from "./evidence.ts";
import { findingsSection } from "./findings.ts";
import { badge, fold, toneOf } from "./parts.ts";

function trials({ repeat, place, message }: Dossier): Content {
  if (!repeat) return undefined;
  const items = repeat.results.map(({ mark, message }) => markup`<li>${badge(mark)} ${message}</li>`);
  return [
    fold("Trials", repeat.trials, markup`<ol class="trials">${items}</ol>`),
    markup`<p class="note">Shown below: ${place}. ${message}</p>`,
  ];
}

export interface Presentation {
  anchor: string;
  open: boolean;
  /** Without it, only the assertions that went wrong are there. */
  inFull: boolean;
}

function body(dossier: Dossier, inFull: boolean): Content {
  const { slug, title, remarks, facts } = dossier;
  const about = Object.entries(facts).map(([label, value]) => markup`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  const isBare = !dossier.findings.length && !dossier.evidence.length;
  return [
    title && title !== slug && markup`<p class="title">${title}</p>`,
    remarks.map((remark) => markup`<p class="remark">${remark}</p>`),
    isBare && markup`<p class="note">There are no assertions or evidence to show.</p>`,
    trials(dossier),
    findingsSection(dossier, inFull),
    inFull
      ? evidenceSections(dossier)
      : markup`<p class="note">To keep this page quick, the rest is left to <code>ft show ${slug}</code>.</p>`,
    about.length > 0 && markup`<dl class="facts">${about}</dl>`,
  ];
}

/** One scenario in one column: a line that unfolds to its assertions and evidence. */
export function resultCard(dossier: Dossier, { anchor, open, inFull }: Presentation): Markup {
  const { slug, column, title, mark, durationMs } = dossier;
  const summary = [
    badge(mark),
    markup`<h3>${slug}${column && markup` <small>${column}</small>`}</h3>`,
    markup`<span class="headline">${headlineOf(dossier)}</span>`,
    markup`<time>${durationMs !== undefined && seconds(durationMs)}</time>`,
  ];
  const keys = markup`id="${anchor}" data-name="${slug} ${title}" data-marks="${mark}"`;
  return markup`<details class="result ${toneOf(mark)}" ${keys}${open && " open"}>
<summary>${summary}</summary><div class="body">${body(dossier, inFull)}</div></details>\n`;
}
