import { FileError } from "../../util/errors.ts";
import { isRecord } from "../../util/json.ts";
import { confinedIn } from "../formats/assurance.ts";
import type { Envelope, Provenance } from "../formats/evidence.ts";
import { isEnvelope, parseRaw, type Raws } from "../formats/evidence.ts";
import type { Layout, ReportFile } from "../formats/layout.ts";
import type { Report } from "../formats/report.ts";
import { parseReport } from "../formats/report.ts";
import type { Setting } from "../formats/settings.ts";
import { readText } from "../formats/text.ts";
import { sandboxHintFor } from "../grading/cause.ts";
import { describeProblems } from "../grading/grade.ts";
import type { Run } from "./runs.ts";

/** Why the evidence is not an answer to this run's handoff, if it is not. Evidence made by hand may name none. */
export function whyForeign(
  slug: string,
  { handoff, reclaimed, replaces }: Run,
  raws: Raws,
  report: Report,
  rows?: { has(slug: string): boolean },
): string | undefined {
  if (reclaimed) return `the leader had reclaimed handoff ${handoff?.id} before this evidence came`;
  if (replaces) return `handoff ${handoff?.id} replaced handoff ${replaces} while the executor held the turn`;
  if (report.scenario !== slug && rows?.has(report.scenario ?? "")) return `the report is about ${report.scenario}`;
  const provenances = [...raws.values()].filter(isEnvelope).map(({ ft }) => ft);
  const claimed = [...provenances.map((ft) => ft.handoff), ...(report.handoff ? [report.handoff] : [])];
  for (const id of claimed) {
    if (id === handoff?.id) continue;
    const answered = id ? `handoff ${id}` : "no recorded handoff";
    return `the evidence answers ${answered}, but ${handoff ? `this run is handoff ${handoff.id}` : "that handoff no longer stands"}`;
  }
  for (const ft of provenances) {
    if (ft.scenario !== slug) return `the evidence is from the scenario ${ft.scenario}`;
    const asked = {
      tier: handoff?.tier,
      target: handoff?.target,
      backend: handoff?.backend,
      driver: handoff?.driver,
      commit: ft.commit && handoff?.commit,
    };
    for (const [key, wanted] of Object.entries(asked)) {
      const got = ft[key as keyof typeof asked];
      if (wanted && got !== wanted)
        return `the evidence is from the ${key} ${got}, but the handoff asked for ${wanted}`;
    }
  }
  if (handoff?.sandbox && !(provenances.length && provenances.every(confinedIn)))
    return "the handoff asked for a sandbox, and the evidence is not from a run that `ft exec` confined";
  return undefined;
}

/** What an executor pushed for one run of a row. */
export interface Delivered {
  layout: Layout;
  slug: string;
  /** The IDs that the spec declares. */
  ids: string[];
  /** Undefined where history cannot show which handoff the evidence should answer. */
  run: Run | undefined;
  rows?: { has(slug: string): boolean };
  rawFiles: ReportFile[];
  read(path: string): Buffer | undefined;
  /** A person who judges by hand can read a report in any form. */
  anyReport?: boolean;
}

export interface Admitted {
  raws: Raws;
  report: Report;
  /** Absent for evidence made by hand. */
  provenance: Provenance | undefined;
}

/** Evidence which says only that the scenario does not apply. That is the executor's word, and holds nothing to grade. */
export interface SetAside {
  claimed: string;
  provenance: Provenance;
}

/** A run that began is never set aside, or the claim could hide what its steps showed. */
const claimIn = ({ run, steps }: Envelope) =>
  typeof run.notApplicable === "string" && isRecord(steps) && !Object.keys(steps).length && run.notApplicable;

function readReport({ layout, slug, ids, read, anyReport }: Delivered): Report {
  const file = layout.report(slug);
  const bytes = read(file) ?? Buffer.alloc(0);
  try {
    return parseReport(bytes, file, ids);
  } catch (error) {
    if (anyReport && error instanceof FileError) return { text: readText(bytes, file), claims: new Map() };
    throw error;
  }
}

/** The one rule for admitting evidence: gives it parsed, or says why no verdict can rest on it. */
export function admitEvidence(delivered: Delivered): Admitted | SetAside | string {
  const { slug, run, rows, rawFiles, read } = delivered;
  try {
    const raws = new Map(rawFiles.map(({ rawName, path }) => [rawName, parseRaw(read(path) ?? Buffer.alloc(0), path)]));
    const envelopes = [...raws.values()].filter(isEnvelope);
    const blocked = envelopes.find(({ run }) => run.status === "blocked");
    const claimed = blocked && raws.size === 1 && claimIn(blocked);
    if (blocked && !claimed) {
      const problems = describeProblems(blocked.run.problems);
      return [`the run was blocked: ${problems}`, ...(blocked.ft.sandbox ? sandboxHintFor(problems) : [])].join("\n");
    }
    const report = readReport(delivered);
    const foreign = run && whyForeign(slug, run, raws, report, rows);
    return foreign ?? (claimed ? { claimed, provenance: blocked.ft } : { raws, report, provenance: envelopes[0]?.ft });
  } catch (error) {
    if (error instanceof FileError) return error.message;
    throw error;
  }
}

/**
 * The tier and backend to grade for, each from the first source that names one. A check can be limited to one tier, so
 * grading for the wrong tier would skip an ID that fails.
 */
export const settingFrom = (...sources: (Partial<Setting> | undefined)[]): Setting => ({
  backend: sources.find((source) => source?.backend)?.backend,
  tier: sources.find((source) => source?.tier)?.tier ?? "scripted",
});
