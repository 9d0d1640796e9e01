// What the runner saw wrong by itself, with no check written.
import { isRecord } from "../../util/json.ts";
import { listed, shorten } from "../../util/text.ts";
import { isEnvelope, type Raws } from "../formats/evidence.ts";

const MOST_TOLD = 6;

/** A step's breaches of MCP's rules, as sentences. Any other value under `breaches` was one before it was cut. */
export const breachesOf = (step: string, evidence: Record<string, unknown> | undefined): string[] =>
  [evidence?.breaches ?? []].flat().map((breach) => {
    const { rule, problem } = isRecord(breach) ? breach : { rule: "that was lost", problem: breach };
    return `Step ${step} breaks the rule ${rule}: ${shorten(String(problem), 500).replace(/(?<![.?])$/, ".")}`;
  });

export function describeBreaches(raws: Raws): string | undefined {
  const steps = [...raws.values()].filter(isEnvelope).flatMap(({ steps }) => Object.entries(steps ?? {}));
  const told = steps.flatMap(([step, evidence]) => breachesOf(step, evidence));
  const rest = told.length - MOST_TOLD;
  return told.length
    ? [...told.slice(0, MOST_TOLD), ...(rest > 0 ? [`There are ${rest} more.`] : [])].join("\n")
    : undefined;
}

export const WAIVE = "If that is as it should be, give the step `waive: [<rule>]`.";

/** Only ever a warning: of scenarios that ran side by side, any may have been the writer. */
export function describeProjectWrites(raws: Raws): string[] {
  const writes = [...raws.values()]
    .filter(isEnvelope)
    .flatMap(({ projectWrites }) => [projectWrites].flat().filter(isRecord));
  if (!writes.length) return [];
  const files = listed(
    writes.map(({ path, step }) => `${path}${step ? ` during step ${step}` : ""}`),
    4,
  );
  const mend = "Keep such files in ${workspace}. With --jobs 1, only the scenario that writes them gets this warning.";
  return [`\${project}, which all scenarios share, was changed: ${files}. ${mend}`];
}
