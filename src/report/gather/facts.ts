import type { Envelope } from "../../suite/envelope.ts";
import type { Verdict } from "../../suite/verdict.ts";
import { asText } from "../text.ts";

const shortId = (id: unknown) => (typeof id === "string" ? id.slice(0, 10) : undefined);

/** What was tested and how, by label. */
export function factsOf(verdict: Verdict | undefined, envelope: Envelope | undefined): Record<string, string> {
  const record = verdict?.record;
  const settings = record ?? envelope?.ft;
  const facts = {
    target: settings?.target,
    agent: settings?.agent,
    backend: settings?.backend,
    tier: settings?.tier,
    "tested commit": settings && (shortId(record ? record.testedCommit : envelope?.ft.commit) ?? "unknown"),
    started: envelope?.ft.startedAt,
    judge: record?.judge,
    freeze: record?.freeze === "verified" ? undefined : record?.freeze,
    verdict: verdict && !record ? "written without ft" : undefined,
  };
  return Object.fromEntries(Object.entries(facts).flatMap(([label, value]) => (value ? [[label, asText(value)]] : [])));
}
