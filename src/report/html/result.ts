import { isTroubled } from "../../core/rules/mark.ts";
import { seconds } from "../../util/text.ts";
import { type AssertionView, type CheckView, noteBeside, troubledAmong } from "../gather/assertions.ts";
import { headlineOf, restOfCause } from "../gather/results.ts";
import type { RunView } from "../gather/run-view.ts";
import { evidenceSections } from "./evidence.ts";
import { badge, type Content, fold, type Markup, markup, toneOf } from "./markup.ts";
import { prose } from "./prose.ts";

export interface Presentation {
  anchor: string;
  open: boolean;
  /** Without it, only the assertions that went wrong are there. */
  inFull: boolean;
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

function body(view: RunView, inFull: boolean): Content {
  const { slug, title, remarks, warnings, facts } = view;
  const about = Object.entries(facts).map(([label, value]) => markup`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  const isBare = !view.assertions.length && !view.evidence.length;
  return [
    title && title !== slug && markup`<p class="title">${title}</p>`,
    restOfCause(view) && markup`<pre>${restOfCause(view)}</pre>`,
    [...warnings, ...remarks].map((remark) => markup`<p class="remark">${remark}</p>`),
    isBare && markup`<p class="note">There are no assertions or evidence to show.</p>`,
    trials(view),
    !view.notApplicable && assertionsSection(view, inFull),
    inFull
      ? evidenceSections(view)
      : markup`<p class="note">To keep this page quick, the rest is left to <code>ft show ${slug}</code>.</p>`,
    about.length > 0 && markup`<dl class="facts">${about}</dl>`,
  ];
}

function trials({ repeat, place, message }: RunView): Content {
  if (!repeat) return undefined;
  const items = repeat.results.map(({ mark, message }) => markup`<li>${badge(mark)} ${message}</li>`);
  return [
    fold("Trials", repeat.trials, markup`<ol class="trials">${items}</ol>`),
    markup`<p class="note">Shown below: ${place}. ${message}</p>`,
  ];
}

/** What went wrong stands open, with what to do about it. The other IDs are then folded away. */
function assertionsSection({ assertions, actions }: RunView, inFull: boolean): Content {
  const wentWrong = (one: AssertionView) => [one, ...one.checks].some(isTroubled);
  const troubled = troubledAmong(assertions);
  const others = assertions.filter((one) => !wentWrong(one));
  const heading = troubled.length ? "Other assertions" : "Assertions";
  return [
    troubled.map(assertion),
    actions && fold("Proposed actions", "", markup`<div class="prose">${prose(actions)}</div>`, true),
    inFull && others.length > 0 && fold(heading, others.length, others.map(assertion), !troubled.length),
  ];
}

const sideBySide = (status: string, expected: Content, label: string, actual: string) =>
  markup`<dl class="check ${toneOf(status)}"><div><dt>Expected</dt>${expected}</div><div><dt>${label}</dt><dd>${actual}</dd></div></dl>`;

const check = ({ status, place, expected, actual }: CheckView) =>
  sideBySide(
    status,
    markup`<dd>${expected}${status !== "OK" && `\n${place}`}</dd>`,
    status === "OK" ? "Actual" : `Actual · ${status}`,
    actual,
  );

function reasons(one: AssertionView): Content {
  const { status, criterion, checks } = one;
  const note = noteBeside(one);
  if (criterion && note && !checks.length) {
    return sideBySide(status, markup`<dd class="prose">${prose(criterion)}</dd>`, "The verdict's note", note);
  }
  return [
    criterion && markup`<div class="prose">${prose(criterion)}</div>`,
    checks.toSorted((a, b) => Number(isTroubled(b)) - Number(isTroubled(a))).map(check),
    note && markup`<p class="note">${note}</p>`,
  ];
}

const assertion = (one: AssertionView) =>
  markup`<div class="finding"><h4>${badge(one.status)}<b>${one.id}</b><span>${one.desc}</span></h4>${reasons(one)}</div>`;
