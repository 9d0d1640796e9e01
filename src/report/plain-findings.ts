import { printable } from "../support/words.ts";
import type { Dossier } from "./gather/dossier.ts";
import { type Finding, noteBeside } from "./gather/findings.ts";
import { isTroubled } from "./mark.ts";
import { indented } from "./paint.ts";
import { oneLine } from "./text.ts";

const labelled = (label: string, text: string) => `  ${label.padEnd(9)} ${indented(text, 12).trimStart()}`;

/** Expected beside actual, as plain lines. Of an ID that went wrong, the checks that held are left out. */
export function describeFinding(finding: Finding, showStatus: (status: string) => string = String): string {
  const { id, status, desc, criterion, checks } = finding;
  const breached = checks.filter((check) => check.status !== "OK");
  const note = noteBeside(finding);
  return [
    `${printable(id)} ${showStatus(status)}  ${oneLine(desc)}`.trimEnd(),
    criterion && labelled("criterion", oneLine(criterion)),
    ...(breached.length ? breached : checks).flatMap(({ expected, actual }) => [
      labelled("expected", expected),
      labelled("actual", actual),
    ]),
    note && labelled("note", note),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Why a result is not a clean OK, as plain text. */
export function describeTrouble({ findings, repeat, remarks, place, message }: Dossier): string {
  const troubled = findings.filter((finding) => [finding, ...finding.checks].some(isTroubled));
  const trials = (repeat?.results ?? []).flatMap(({ mark, message }, index) =>
    mark === "OK" ? [] : [`Trial ${index + 1}: ${oneLine(message)}`],
  );
  return [
    trials.join("\n"),
    repeat && troubled.length && `In ${oneLine(place)}: ${oneLine(message)}`,
    ...troubled.map((finding) => describeFinding(finding)),
    ...remarks.map(printable),
  ]
    .filter(Boolean)
    .join("\n\n");
}
