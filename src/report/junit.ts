import type { Dossier } from "./gather/dossier.ts";
import { headlineOf, type Results } from "./gather/results.ts";
import { isDecided } from "./mark.ts";
import { type Markup, markup } from "./markup.ts";
import { describeTrouble } from "./plain-findings.ts";
import { clip, oneLine } from "./text.ts";

const LONGEST_BODY = 20_000;

const timeOf = (dossiers: Dossier[]) =>
  (dossiers.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0) / 1000).toFixed(3);

function totals(dossiers: Dossier[]): Markup {
  const failures = dossiers.filter(({ mark }) => mark === "FAIL").length;
  const errors = dossiers.filter(({ mark }) => !isDecided(mark)).length;
  return markup`tests="${dossiers.length}" failures="${failures}" errors="${errors}" time="${timeOf(dossiers)}"`;
}

/** A row without a standing verdict is an error. CI systems would count a skipped test as green. */
function outcome(dossier: Dossier): Markup | undefined {
  const { mark, actions } = dossier;
  if (mark === "OK") return undefined;
  const tag = mark === "FAIL" ? "failure" : "error";
  const message = oneLine(headlineOf(dossier));
  const body = [message, describeTrouble(dossier), actions && `Proposed actions:\n${actions}`].filter(Boolean);
  return markup`      <${tag} type="${mark}" message="${message}">${clip(body.join("\n\n"), LONGEST_BODY)}</${tag}>\n`;
}

function testCase(dossier: Dossier, className: string): Markup {
  const { slug, mark, facts, repeat } = dossier;
  const rate = repeat && { trials: repeat.trials, passes: repeat.passes, needed: repeat.needed };
  const properties = Object.entries({ result: mark, ...facts, ...rate }).map(
    ([name, value]) => markup`        <property name="${name}" value="${oneLine(String(value))}"/>\n`,
  );
  return markup`    <testcase name="${slug}" classname="${className}" time="${timeOf([dossier])}">
      <properties>\n${properties}      </properties>\n${outcome(dossier)}    </testcase>\n`;
}

/** A test suite a column, and a test case a scenario. */
export function formatJunit({ name, columns, dossiers }: Results): string {
  const suites = columns.map((column) => {
    const own = dossiers.filter((dossier) => dossier.column === column);
    const label = oneLine(column ? `${name} (${column})` : name);
    const cases = own.map((dossier) => testCase(dossier, label));
    return markup`  <testsuite name="${label}" ${totals(own)} skipped="0">\n${cases}  </testsuite>\n`;
  });
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="ft" ${totals(dossiers)}>\n${suites}</testsuites>\n`.source;
}
