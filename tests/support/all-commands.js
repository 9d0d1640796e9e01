import { expect } from "vitest";
import { auditSuite } from "../../src/commands/audit/audit-suite.ts";
import { markOfStanding } from "../../src/core/rules/mark.ts";
import { openSource } from "../../src/report/gather/open-source.ts";
import { gatherResults } from "../../src/report/gather/results.ts";
import { suiteAt } from "../../src/suite/locate.ts";
import { readStatus } from "../../src/suite/status.ts";
import { contextOf } from "./moves.js";
import { SUITE } from "./repos.js";

/** What each command says of each row. The verdict is asked last, since it may judge. */
export async function askAll({ leader }) {
  leader.pull();
  const context = contextOf(leader);
  const suite = suiteAt(context, leader.root, SUITE);
  const { holder, scenarios } = await readStatus(suite);
  const { runs } = await gatherResults(openSource(context, [], {}));
  const { findings } = await auditSuite(suite, { words: [] });
  const rows = [];
  for (const [index, standing] of scenarios.entries()) {
    const { slug } = standing;
    const audit = findings.filter((finding) => finding.slug === slug).map(({ kind }) => kind);
    rows.push({ slug, holder, standing, report: runs[index].mark, audit, next: await leader.next([slug]) });
  }
  const verdicts = await leader.verdict(["all"], { keepGoing: true });
  return rows.map((row, index) => ({ ...row, verdict: verdicts[index] }));
}

/** Returns the situation that it checked, so that a run can show that it met them all. */
export function expectAgreement({ holder, standing, report, audit, next, verdict }) {
  const { status, stale = false, blocked = false, unsupported = false } = standing;
  expect(report).toBe(markOfStanding(standing));
  if (status === "OK" || status === "FAIL") {
    expect(verdict.stale ?? false).toBe(stale);
    expect(verdict.exitCode === 0).toBe(report === "OK");
    expect(audit.includes("stale-verdict")).toBe(stale);
    if (unsupported) expect(audit).toContain("evidence-changed");
    if (holder === "leading") expect(next.reason.includes("Stale or without a verdict")).toBe(stale || unsupported);
    return report;
  }
  if (status === "done" && (standing.notApplicable || stale)) {
    expect([verdict.notApplicable, verdict.stale, verdict.exitCode]).toEqual([
      standing.notApplicable,
      standing.stale,
      4,
    ]);
    expect(audit).toEqual(stale ? ["stale-verdict"] : []);
    if (holder === "leading") expect(next.action).toBe(stale ? "rerun" : "none");
    return report;
  }
  if (status !== "done" || holder !== "leading") return undefined;
  const edited = verdict.message.startsWith("Edited mid-run");
  expect(next.reason.includes("edited mid-run")).toBe(edited);
  expect(next.action).toBe(edited || blocked ? "rerun" : "verdict");
  // A row that jumped back to done has had no handoff since, and the audit reports that jump instead.
  if (!blocked && !audit.includes("illegal-transition")) expect(audit.includes("edited-mid-run")).toBe(edited);
  if (blocked && !edited) expect(verdict).toMatchObject({ status: "done", exitCode: 4 });
  return edited ? "edited" : report;
}
