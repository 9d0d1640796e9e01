import { describeNothingApplied, isDecided, nothingApplied } from "../core/rules/mark.ts";
import { clip, oneLine } from "../util/text.ts";
import { headlineOf, type Results } from "./gather/results.ts";
import type { RunView } from "./gather/run-view.ts";
import { type Markup, markup } from "./html/markup.ts";
import { describeTrouble } from "./plain-text.ts";

const LONGEST_BODY = 20_000;

const timeOf = (runs: RunView[]) => (runs.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0) / 1000).toFixed(3);

const skippedIn = (runs: RunView[]) => runs.filter(({ mark }) => mark === "N/A").length;

/** `untested` counts the columns in which nothing applied, each of which has one more test case. */
function totals(runs: RunView[], untested: number): Markup {
  const failures = runs.filter(({ mark }) => mark === "FAIL").length;
  const errors = runs.filter(({ mark }) => !isDecided(mark)).length - skippedIn(runs) + untested;
  return markup`tests="${runs.length + untested}" failures="${failures}" errors="${errors}" time="${timeOf(runs)}"`;
}

/** CI systems count a skipped test as green, so any other row without a standing verdict is an error. */
function outcome(view: RunView): Markup | undefined {
  const { mark, actions, warnings } = view;
  if (mark === "OK")
    return warnings.length ? markup`      <system-err>${warnings.join("\n")}</system-err>\n` : undefined;
  if (mark === "N/A") return markup`      <skipped message="${oneLine(view.message)}"/>\n`;
  const tag = mark === "FAIL" ? "failure" : "error";
  const message = oneLine(headlineOf(view));
  const body = [message, describeTrouble(view), actions && `Proposed actions:\n${actions}`].filter(Boolean);
  return markup`      <${tag} type="${mark}" message="${message}">${clip(body.join("\n\n"), LONGEST_BODY)}</${tag}>\n`;
}

function testCase(view: RunView, className: string): Markup {
  const { slug, mark, facts, repeat } = view;
  const rate = repeat && { trials: repeat.trials, passes: repeat.passes, needed: repeat.needed };
  const properties = Object.entries({ result: mark, ...facts, ...rate }).map(
    ([name, value]) => markup`        <property name="${name}" value="${oneLine(String(value))}"/>\n`,
  );
  return markup`    <testcase name="${slug}" classname="${className}" time="${timeOf([view])}">
      <properties>\n${properties}      </properties>\n${outcome(view)}    </testcase>\n`;
}

/** Keeps a suite of skipped tests from being green. */
const untestedCase = (column: string, className: string) =>
  markup`    <testcase name="some scenario applies" classname="${className}" time="0.000">
      <error type="N/A" message="${describeNothingApplied(oneLine(column))}"/>\n    </testcase>\n`;

/** A test suite a column, and a test case a scenario. */
export function formatJunit({ name, columns, runs }: Results): string {
  const runsIn = (column: string) => runs.filter((view) => view.column === column);
  const untested = columns.filter((column) => nothingApplied(runsIn(column)));
  const suites = columns.map((column) => {
    const own = runsIn(column);
    const label = oneLine(column ? `${name} (${column})` : name);
    const cases = own.map((view) => testCase(view, label));
    if (untested.includes(column)) cases.push(untestedCase(column, label));
    return markup`  <testsuite name="${label}" ${totals(own, cases.length - own.length)} skipped="${skippedIn(own)}">\n${cases}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ft" ${totals(runs, untested.length)}>\n${suites}</testsuites>\n`.source;
}
