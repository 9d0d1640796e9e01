import type { CheckResult } from "../../core/grading/evaluate-check.ts";
import { isTroubled } from "../../core/rules/mark.ts";
import { type AssertionView, noteBeside } from "../gather/assertions.ts";
import type { RunView } from "../gather/run-view.ts";
import { badge, type Content, fold, markup, toneOf } from "./markup.ts";
import { prose } from "./prose.ts";

const sideBySide = (status: string, expected: Content, label: string, actual: string) =>
  markup`<dl class="check ${toneOf(status)}"><div><dt>Expected</dt>${expected}</div><div><dt>${label}</dt><dd>${actual}</dd></div></dl>`;

const check = ({ status, expected, actual }: CheckResult) =>
  sideBySide(status, markup`<dd>${expected}</dd>`, status === "OK" ? "Actual" : `Actual · ${status}`, actual);

function grounds(one: AssertionView): Content {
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
  markup`<div class="finding"><h4>${badge(one.status)}<b>${one.id}</b><span>${one.desc}</span></h4>${grounds(one)}</div>`;

/** What went wrong stands open, with what to do about it. The other IDs are then folded away. */
export function assertionsSection({ assertions, actions }: RunView, inFull: boolean): Content {
  const wentWrong = (one: AssertionView) => [one, ...one.checks].some(isTroubled);
  const troubled = assertions.filter(wentWrong);
  const others = assertions.filter((one) => !wentWrong(one));
  const heading = troubled.length ? "Other assertions" : "Assertions";
  return [
    troubled.map(assertion),
    actions && fold("Proposed actions", "", markup`<div class="prose">${prose(actions)}</div>`, true),
    inFull && others.length > 0 && fold(heading, others.length, others.map(assertion), !troubled.length),
  ];
}
