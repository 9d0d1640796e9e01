import type { CheckResult } from "../../verify/evaluate-check.ts";
import type { Dossier } from "../gather/dossier.ts";
import { type Finding, noteBeside } from "../gather/findings.ts";
import { isTroubled } from "../mark.ts";
import { type Content, markup } from "../markup.ts";
import { badge, fold, toneOf } from "./parts.ts";
import { prose } from "./prose.ts";

const check = ({ status, expected, actual }: CheckResult) =>
  markup`<dl class="check ${toneOf(status)}"><div><dt>Expected</dt><dd>${expected}</dd></div><div><dt>Actual${
    status !== "OK" && ` · ${status}`
  }</dt><dd>${actual}</dd></div></dl>`;

function finding(one: Finding): Content {
  const { id, status, desc, criterion, checks } = one;
  const note = noteBeside(one);
  const ordered = checks.toSorted((a, b) => Number(isTroubled(b)) - Number(isTroubled(a)));
  return markup`<div class="finding"><h4>${badge(status)}<b>${id}</b><span>${desc}</span></h4>${
    criterion && markup`<div class="prose">${prose(criterion)}</div>`
  }${ordered.map(check)}${note && markup`<p class="note">${note}</p>`}</div>`;
}

/** What went wrong stands open, with what to do about it. The other IDs are then folded away. */
export function findingsSection({ findings, actions }: Dossier, inFull: boolean): Content {
  const wentWrong = (one: Finding) => [one, ...one.checks].some(isTroubled);
  const troubled = findings.filter(wentWrong);
  const others = findings.filter((one) => !wentWrong(one));
  const heading = troubled.length ? "Other assertions" : "Assertions";
  return [
    troubled.map(finding),
    actions && fold("Proposed actions", "", markup`<div class="prose">${prose(actions)}</div>`, true),
    inFull && others.length > 0 && fold(heading, others.length, others.map(finding), !troubled.length),
  ];
}
