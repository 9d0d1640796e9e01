import { summaryLine, warningLines } from "../../core/formats/format-verdict.ts";
import { fenced } from "../../core/formats/markdown.ts";
import { idsOfSameCriteria } from "../../core/formats/seals.ts";
import {
  outcomeOf,
  parseVerdict,
  publicAssertions,
  publicRecord,
  RECORD_FENCE,
  VERDICT_FORMAT,
  type Verdict,
  type VerdictRecord,
} from "../../core/formats/verdict.ts";
import { readSuiteFile } from "../../suite/locate.ts";
import { stringifyJson } from "../../util/json.ts";
import { idsOf, type SealState } from "./sealing.ts";

export function readStoredVerdict({ suite }: SealState, slug: string): Verdict | undefined {
  const file = suite.layout.verdict(slug);
  const bytes = readSuiteFile(suite, file);
  return bytes && parseVerdict(bytes, file);
}

/**
 * The ids that seals.json must list for the verdict to stay fresh when `holders`, the files with today's text, give way
 * to `next`. No id of clear text is added that the verdict does not name already, since it would confirm a guess.
 */
export function keepFresh(sealState: SealState, slug: string, holders: Buffer[], next: Buffer | string): string[] {
  const judged = readStoredVerdict(sealState, slug)?.record?.criteria;
  const ids = holders.flatMap((bytes) => idsOf(sealState, bytes));
  if (!judged || !ids.some((id) => idsOfSameCriteria(sealState.seals, slug, judged).includes(id))) return [];
  const same = [...new Set([judged, ...idsOf(sealState, next)])];
  return same.length > 1 ? same : [];
}

/**
 * A verdict written by hand lists no blob ids, so ft takes them from the commit that wrote it. Sealing rewrites the
 * file and so hides that commit. This record keeps what was judged instead.
 */
export function recordFor(
  sealState: SealState,
  slug: string,
  verdict: Verdict,
  judged: string | undefined,
): VerdictRecord {
  const spec = readSuiteFile(sealState.suite, sealState.suite.layout.spec(slug));
  const fresh = judged !== undefined && !sealState.stale.has(slug);
  return {
    format: VERDICT_FORMAT,
    outcome: outcomeOf(verdict.assertions),
    testedCommit: null,
    evidenceCommit: null,
    spec: (spec && idsOf(sealState, spec)[0]) ?? null,
    criteria: fresh ? (idsOf(sealState, judged)[0] as string) : (sealState.repository?.zeroId ?? "0"),
    tier: "scripted",
    freeze: "not verified",
  };
}

const recordFence = (record: VerdictRecord) => fenced(RECORD_FENCE, stringifyJson(record, 2));

/** IDs and statuses only. */
export function outlineOf(slug: string, { assertions }: Verdict, record: VerdictRecord): string {
  // A first cell written by hand may hold more than an ID.
  const bare = publicAssertions(assertions).map((one) => ({
    ...one,
    id: /^[A-Z]{1,3}\d{0,4}$/.test(one.id) ? one.id : "?",
  }));
  const rows = bare.map(({ id, status }) => `| ${id} | ${status} | - |`);
  const sections = [
    `# Verdict — ${slug}`,
    ["| ID | Status | Notes |", "| --- | --- | --- |", ...rows].join("\n"),
    `## Summary\n\n${summaryLine(bare, record)}`,
    ...warningLines(publicRecord(record)),
    `## Proposed actions\n\n- Notes and actions are sealed. With a leader's key, run: ft show ${slug}`,
    `## What was judged\n\n${recordFence(publicRecord(record))}`,
  ];
  return `${sections.join("\n\n")}\n`;
}

/** What is sealed: the verdict as it was written, with the record that pairs it with its outline. */
export const withRecord = (verdict: Verdict, record: VerdictRecord) =>
  verdict.record ? verdict.text : `${verdict.text.trimEnd()}\n\n## What was judged\n\n${recordFence(record)}\n`;
