import { isTroubled } from "../../core/rules/mark.ts";
import type { RunView } from "../../report/gather/run-view.ts";
import type { TranscriptStep } from "../../report/gather/transcript.ts";
import { describeAssertion } from "../../report/plain-text.ts";
import type { ShownCall } from "../../runner/scenario/step-kind.ts";
import { stringifyJson } from "../../util/json.ts";
import { displayText, indented, oneLine, printable, shorten } from "../../util/text.ts";
import { paint, paintStatus } from "./paint.ts";

/** Lines kept of one text, unless all are asked for. */
const LIMITS = { printed: 40, recorded: 8, file: 60 };
const LONGEST_LINE = 400;

type Excerpt = (text: string, mostLines: number) => string;

const excerpt: Excerpt = (text, mostLines) => {
  const lines = text.trimEnd().split("\n");
  const kept = lines.slice(0, mostLines).map((line) => shorten(line, LONGEST_LINE));
  const rest = lines.length - kept.length;
  return [...kept, ...(rest ? [`… ${rest} more; --full shows every line`] : [])].join("\n");
};

/** The bar tells evidence from ft's own lines, whatever the evidence says. */
const quoted = (text: string) => printable(text).replace(/^/gm, `  ${paint("dim", "│")} `);

function formatCall({ tool, input, result, trouble, by }: ShownCall, cut: Excerpt): string {
  const call = cut(oneLine(`${tool} ${stringifyJson(input) ?? ""}`), 1);
  const asides = [by !== "main" && by, trouble, result === undefined && "no result"].filter(Boolean).join(", ");
  const heading = `  ${paint("cyan", "→")} ${call}${asides && paint(trouble ? "yellow" : "dim", ` (${oneLine(asides)})`)}`;
  return result ? `${heading}\n${quoted(cut(result, LIMITS.recorded))}` : heading;
}

function formatStep(step: TranscriptStep, cut: Excerpt, full: boolean): string {
  const { id, kind, input, ending, troubled, passages, calls, screen } = step;
  const told = cut(oneLine([kind !== id && kind, input].filter(Boolean).join(": ")), 1);
  const heading = [paint("bold", oneLine(id)), told, paint(troubled ? "red" : "dim", ending && `[${oneLine(ending)}]`)];
  const texts = (wanted: boolean) =>
    passages
      .filter(({ printed }) => printed === wanted)
      .map(({ label, text }) => {
        return `  ${paint("dim", oneLine(label))}\n${quoted(cut(text, wanted ? LIMITS.printed : LIMITS.recorded))}`;
      });
  const asked = calls.map((call) => formatCall(call, cut));
  const seen = screen && (troubled || full) ? [`  ${paint("dim", "screen")}`, quoted(screen.text)] : [];
  return [heading.filter(Boolean).join("  "), ...texts(true), ...asked, ...texts(false), ...seen].join("\n");
}

/** The verdict comes last and its failures last of all, where a terminal leaves them in sight. */
export function formatRun(view: RunView, { full = false } = {}): string {
  const { slug, place, title, mark, message, facts, assertions, actions, narrative, repeat } = view;
  const cut: Excerpt = full ? (text) => text.trimEnd() : excerpt;
  const section = (heading: string, parts: string[]) =>
    parts.length ? [paint("bold", `── ${oneLine(heading)}`), ...parts] : [];
  const about = Object.entries(facts).map(([label, value]) => `${label} ${value}`);
  return [
    [
      `${paint("bold", slug)}${oneLine(place) && ` (${oneLine(place)})`}  ${oneLine(title)}`.trimEnd(),
      paint("dim", oneLine(about.join(", "))),
    ]
      .join("\n")
      .trimEnd(),
    ...section(
      "Transcript",
      view.transcript.map((step) => formatStep(step, cut, full)),
    ),
    ...section("The executor's report", narrative ? [quoted(cut(narrative, LIMITS.file))] : []),
    ...view.evidence.flatMap(({ file, value, byFt }) =>
      byFt ? [] : section(file, [quoted(cut(displayText(value), LIMITS.file))]),
    ),
    ...section(
      "Verdict",
      assertions
        .toSorted((a, b) => Number(isTroubled(a)) - Number(isTroubled(b)))
        .map((assertion) => describeAssertion(assertion, paintStatus)),
    ),
    ...section("Proposed actions", actions ? [printable(actions)] : []),
    [
      `${paintStatus(mark)}  ${indented(message, 2).trimStart()}`,
      ...(view.cause ? [indented(view.cause, 2)] : []),
      ...(repeat ? [`All trials: ${oneLine(repeat.summary)}`] : []),
      ...[...view.warnings, ...view.remarks].map(oneLine),
    ].join("\n"),
  ].join("\n\n");
}
