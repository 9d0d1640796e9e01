import { isEnvelope, type Raws } from "../formats/evidence.ts";
import type { Report } from "../formats/report.ts";
import type { Run } from "./runs.ts";

/** Why the evidence is not an answer to this run's handoff, if it is not. Evidence made by hand may name none. */
export function whyForeign(
  slug: string,
  { handoff, reclaimed }: Run,
  raws: Raws,
  report: Partial<Report>,
  rows?: { has(slug: string): boolean },
): string | undefined {
  if (reclaimed) return `the leader had reclaimed handoff ${handoff?.id} before this evidence came`;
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
      commit: ft.commit && handoff?.commit,
    };
    for (const [key, wanted] of Object.entries(asked)) {
      const got = ft[key as keyof typeof asked];
      if (wanted && got !== wanted)
        return `the evidence is from the ${key} ${got}, but the handoff asked for ${wanted}`;
    }
  }
  return undefined;
}
