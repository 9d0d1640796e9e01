import { indented, oneLine, printable } from "../util/text.ts";
import { type AssertionView, noteBeside, troubledAmong } from "./gather/assertions.ts";
import { restOfCause } from "./gather/results.ts";
import type { RunView } from "./gather/run-view.ts";

const labelled = (label: string, text: string) => `  ${label.padEnd(9)} ${indented(text, 12).trimStart()}`;

/** Expected beside actual, as plain lines. Of an ID that went wrong, the checks that held are left out. */
export function describeAssertion(assertion: AssertionView, showStatus: (status: string) => string = String): string {
  const { id, status, desc, criterion, checks } = assertion;
  const failed = checks.filter((check) => check.status !== "OK");
  const note = noteBeside(assertion);
  return [
    `${printable(id)} ${showStatus(status)}  ${oneLine(desc)}`.trimEnd(),
    criterion && labelled("criterion", oneLine(criterion)),
    ...(failed.length ? failed : checks).flatMap(({ status, place, expected, actual }) => [
      status !== "OK" && labelled("at", place),
      labelled("expected", expected),
      labelled("actual", actual),
    ]),
    note && labelled("note", note),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Why a result is not a clean OK, as plain text. */
export function describeTrouble(view: RunView): string {
  const { assertions, repeat, remarks, warnings, place, message } = view;
  const troubled = troubledAmong(assertions);
  const trials = (repeat?.results ?? []).flatMap(({ mark, message }, index) =>
    mark === "OK" ? [] : [`Trial ${index + 1}: ${oneLine(message)}`],
  );
  return [
    trials.join("\n"),
    repeat && troubled.length && `In ${oneLine(place)}: ${oneLine(message)}`,
    printable(restOfCause(view)),
    ...troubled.map((assertion) => describeAssertion(assertion)),
    ...[...warnings, ...remarks].map(printable),
  ]
    .filter(Boolean)
    .join("\n\n");
}
