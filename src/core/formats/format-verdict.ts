import { stringifyJson } from "../../util/json.ts";
import { indented, plural, shorten } from "../../util/text.ts";
import { describeAssurance } from "./assurance.ts";
import { fenced, inert } from "./markdown.ts";
import {
  type Assertion,
  NOT_REACHED,
  notApplicableIn,
  type Outcome,
  RECORD_FENCE,
  type VerdictRecord,
  warningsIn,
} from "./verdict.ts";

export interface VerdictContent {
  slug: string;
  assertions: Assertion[];
  record: VerdictRecord;
  /** Further sentences for the summary. */
  remarks: string[];
  actions: string[];
}

const ACTIONS_HEADING = "## Proposed actions";

/** `FAIL: A2, A5. BLOCKED: A7.` */
function summarise(assertions: readonly Assertion[], outcome: Outcome): string {
  const idsThat = (status: Assertion["status"]) =>
    assertions.filter((one) => one.status === status).map(({ id }) => id);
  const held = idsThat("OK").length;
  const skipped = idsThat("SKIPPED").length;
  const troubles = (["FAIL", "BLOCKED", "UNRULED"] as const).filter((status) => idsThat(status).length);
  return [
    outcome === "OK" && `OK: ${plural(held, "ID")} ${held === 1 ? "holds" : "hold"}.`,
    outcome === "BLOCKED" && "No verdict: the scenario is blocked.",
    outcome === "BLOCKED" && !troubles.length && "No ID was decided.",
    ...troubles.map((status) => `${status}: ${idsThat(status).join(", ")}.`),
    skipped > 0 && `${plural(skipped, "ID")} skipped, as not for this tier or backend.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The summary, and what stopped the steps if anything did, since the IDs then only fail in its wake. */
export function summariseWithCause(assertions: readonly Assertion[], outcome: Outcome): string {
  const { note = "" } = assertions.find(({ id, status }) => id === "RUN" && status === "FAIL") ?? {};
  const cause = /^Step \S+: .*?(?= ?(The last screen:|The screen was empty|Not reached:)|$)/m.exec(note)?.[0];
  return summarise(assertions, outcome) + (cause ? ` ${shorten(cause, 300)}` : "");
}

export const describeNotApplicable = (reason: string) => `Not applicable: ${reason}.`;

/** The line under a verdict's "Summary", as Markdown. */
export function summaryLine(assertions: readonly Assertion[], record: VerdictRecord): string {
  const reason = notApplicableIn(record);
  return reason ? inert(describeNotApplicable(reason)) : summarise(assertions, record.outcome);
}

/** `The target is codex, version 0.9.1, with the screen driver and the openai backend.` */
function describeTarget({ target, agent, agentVersion, driver, backend }: VerdictRecord): string {
  if (!driver && !agentVersion) return "";
  const means = [driver && `the ${driver} driver`, backend && `the ${backend} backend`].filter(Boolean).join(" and ");
  const parts = [
    `The target is ${target ?? "not named"}`,
    agent && `started as ${agent}`,
    agentVersion && `version ${agentVersion}`,
    means && `with ${means}`,
  ];
  return inert(`${parts.filter(Boolean).join(", ")}.`);
}

export const warningLines = (record: VerdictRecord) => warningsIn(record).map((one) => `**Warning.** ${inert(one)}`);

export const unreachedLast = <T extends { note: string }>(assertions: readonly T[]) =>
  assertions.toSorted((a, b) => Number(a.note === NOT_REACHED) - Number(b.note === NOT_REACHED));

/** IDs in a row that were never reached become one entry, whose `id` lists them. */
export function withUnreachedJoined<T extends { id: string; status: string; note: string }>(
  assertions: readonly T[],
): T[] {
  const joined: T[] = [];
  for (const one of assertions) {
    const last = joined.at(-1);
    if (one.note === NOT_REACHED && last?.note === NOT_REACHED && last.status === one.status)
      joined[joined.length - 1] = { ...last, id: `${last.id}, ${one.id}` };
    else joined.push(one);
  }
  return joined;
}

export function formatVerdict({ slug, assertions, record, remarks, actions }: VerdictContent): string {
  const rows = withUnreachedJoined(assertions).map(
    ({ id, status, note }) => `| ${id} | ${status} | ${inert(note) || "-"} |`,
  );
  const tested = record.testedCommit ? `The tested commit is ${record.testedCommit}.` : "The tested commit is unknown.";
  const freeze =
    record.freeze === "verified"
      ? "The scenario did not change between handoff and verdict."
      : "The freeze was not verified: no commit gave the executor the turn.";
  const sections = [
    `# Verdict — ${slug}`,
    // Indented, so that no line of a program's output can pass for one of the verdict's headings.
    ...(record.cause ? [fenced("text", indented(record.cause, 1))] : []),
    ["| ID | Status | Notes |", "| --- | --- | --- |", ...rows].join("\n"),
    "## Summary",
    summaryLine(assertions, record),
    ...warningLines(record),
    ...remarks.map(inert),
    ACTIONS_HEADING,
    actions.map((action) => `- ${inert(action)}`).join("\n") || "None.",
    "## What was judged",
    [tested, describeTarget(record), freeze].filter(Boolean).join(" "),
    ...(record.raws && !record.notApplicable ? [inert(describeAssurance(record))] : []),
    fenced(RECORD_FENCE, stringifyJson(record, 2)),
  ];
  return `${sections.join("\n\n")}\n`;
}

export const withoutActions = (verdict: string) =>
  verdict
    .replace(/^#+ +Proposed actions.*(\n(?!#).*)*/im, "")
    .replace(/\s+/g, " ")
    .trim();

/** Adds the leader's diagnosis, as a quotation so that it cannot pass for the verdict's own table or record. */
export function withDiagnosis(verdict: string, diagnosis: string): string {
  const quoted = diagnosis.trim().replace(/^/gm, "> ").replace(/^> $/gm, ">");
  if (verdict.includes(`\n${quoted}\n`)) return verdict;
  const heading = verdict.search(/^#+ +Proposed actions/im);
  if (heading < 0) return `${verdict.trimEnd()}\n\n${ACTIONS_HEADING}\n\n${quoted}\n`;
  const next = verdict.indexOf("\n#", heading);
  const end = next < 0 ? verdict.length : next;
  return `${verdict
    .slice(0, end)
    .trimEnd()
    .replace(/\n\nNone\.$/, "")}\n\n${quoted}\n${verdict.slice(end)}`;
}
