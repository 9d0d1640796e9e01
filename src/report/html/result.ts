import { seconds } from "../../util/text.ts";
import { headlineOf } from "../gather/results.ts";
import type { RunView } from "../gather/run-view.ts";
import { assertionsSection } from "./assertions.ts";
import { evidenceSections } from "./evidence.ts";
import { badge, type Content, fold, type Markup, markup, toneOf } from "./markup.ts";

function trials({ repeat, place, message }: RunView): Content {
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

function body(view: RunView, inFull: boolean): Content {
  const { slug, title, remarks, facts } = view;
  const about = Object.entries(facts).map(([label, value]) => markup`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  const isBare = !view.assertions.length && !view.evidence.length;
  return [
    title && title !== slug && markup`<p class="title">${title}</p>`,
    remarks.map((remark) => markup`<p class="remark">${remark}</p>`),
    isBare && markup`<p class="note">There are no assertions or evidence to show.</p>`,
    trials(view),
    assertionsSection(view, inFull),
    inFull
      ? evidenceSections(view)
      : markup`<p class="note">To keep this page quick, the rest is left to <code>ft show ${slug}</code>.</p>`,
    about.length > 0 && markup`<dl class="facts">${about}</dl>`,
  ];
}

/** One scenario in one column: a line that unfolds to its assertions and evidence. */
export function resultCard(view: RunView, { anchor, open, inFull }: Presentation): Markup {
  const { slug, column, title, mark, durationMs } = view;
  const summary = [
    badge(mark),
    markup`<h3>${slug}${column && markup` <small>${column}</small>`}</h3>`,
    markup`<span class="headline">${headlineOf(view)}</span>`,
    markup`<time>${durationMs !== undefined && seconds(durationMs)}</time>`,
  ];
  const keys = markup`id="${anchor}" data-name="${slug} ${title}" data-marks="${mark}"`;
  return markup`<details class="result ${toneOf(mark)}" ${keys}${open && " open"}>
<summary>${summary}</summary><div class="body">${body(view, inFull)}</div></details>\n`;
}
