import * as z from "zod";
import { isRecord } from "../../util/json.ts";
import type { Raws } from "../formats/evidence.ts";
import { appliesIn, type Setting } from "../formats/settings.ts";
import { explainIssue } from "../formats/yaml.ts";
import { type Check, checkSchema, provesPresence } from "./check.ts";
import { containsText } from "./compare-text.ts";
import type { Criteria } from "./criteria.ts";
import { describeNode, describePlace, showValue } from "./describe.ts";
import { evaluateCheck, explainResult, whyNotRun } from "./evaluate-check.ts";
import { pathSchema } from "./json-path.ts";
import { isRounded } from "./loss.ts";
import { describeTests } from "./operators.ts";
import { select } from "./select.ts";
import { onTheClock } from "./time-limit.ts";
import { withTokens } from "./tokens.ts";

const quote = z.string().refine((text) => text.trim() !== "", "a quote cannot be empty");
const rawQuote = z.strictObject({ path: pathSchema, raw: z.string().optional(), quote });
const reportQuote = z.strictObject({ report: z.literal(true), quote });

export type Citation = z.infer<typeof rawQuote> | z.infer<typeof reportQuote> | Check;

const rulingSchema = z.strictObject({
  id: z.string(),
  status: z.enum(["OK", "FAIL", "BLOCKED"]),
  note: z.string().default(""),
  evidence: z.array(z.unknown()).default([]),
});

export type Ruling = Omit<z.infer<typeof rulingSchema>, "evidence"> & { evidence: Citation[] };

/** What a ruling is checked against. */
export interface RulingInput {
  criteria: Criteria;
  raws: Raws;
  reportText: string;
  setting: Setting;
}

function explainRefusal({ issues }: z.ZodError): string {
  const { path, message } = explainIssue(issues[0] as z.core.$ZodIssue);
  return path.length ? `${path.join(".")}: ${message}` : message;
}

function schemaFor(citation: unknown): z.ZodType<Citation> {
  if (isRecord(citation) && "report" in citation) return reportQuote;
  return isRecord(citation) && "quote" in citation ? rawQuote : checkSchema;
}

function whyFalse(citation: Citation, { raws, reportText }: RulingInput): string | undefined {
  if ("report" in citation) {
    const isThere = containsText(reportText, citation.quote) === true;
    return isThere ? undefined : `the report does not contain ${showValue(citation.quote)}`;
  }
  // A quote is held to the rules of `every`: something is selected, and nothing selected lacks the rest of the path.
  const scalars = { schema: { type: ["string", "number", "boolean", "null"] } };
  const check = "quote" in citation ? { path: citation.path, raw: citation.raw, every: scalars } : citation;
  const result = evaluateCheck(check, raws);
  if (!("quote" in citation)) return result.status === "OK" ? undefined : explainResult(result);
  if (result.status !== "OK")
    return `a quote needs scalar values at ${describePlace(citation)}; found ${result.actual}`;
  const { path, raw = "", quote } = citation;
  const findWithout = () => {
    const lacksQuote = (value: unknown) => isRounded(value) || containsText(String(value), quote) !== true;
    const without = select(path, raws.get(raw)).nodes.find(({ value }) => lacksQuote(value));
    return without && `${showValue(quote)} does not occur in ${describeNode(without)}`;
  };
  return onTheClock(raws, citation, (limit) => limit(findWithout), whyNotRun);
}

const isLoneAbsence = (citation: Citation, all: Citation[]) =>
  "count" in citation &&
  citation.count === 0 &&
  !all.some((other) => "path" in other && provesPresence(other, citation));

/** The ruling with its citations checked against the evidence, or why it is refused. */
export function reviewRuling(input: unknown, against: RulingInput): Ruling | string {
  const { data: ruling, error } = rulingSchema.safeParse(input);
  if (!ruling)
    return `${isRecord(input) && typeof input.id === "string" ? input.id : "a ruling"}: ${explainRefusal(error)}`;
  const { id, status } = ruling;
  const criterion = against.criteria.byId.get(id);
  if (!criterion) return `${id}: the criteria have no such ID`;
  if (criterion.checks.length) return `${id}: its checks decide it, so it takes no ruling`;
  if (!appliesIn(against.setting, criterion)) return `${id}: it does not apply to this tier or backend`;
  if (status === "OK" && !ruling.evidence.length) return `${id}: an OK must cite evidence`;

  const evidence: Citation[] = [];
  for (const [index, cited] of ruling.evidence.entries()) {
    const parsed = schemaFor(cited).safeParse(cited);
    const refusal = parsed.success
      ? whyFalse(withTokens(parsed.data, against.raws), against)
      : explainRefusal(parsed.error);
    if (refusal) return `${id}: citation ${index + 1}: ${refusal}`;
    evidence.push(parsed.data as Citation);
  }
  if (status === "OK" && evidence.some((citation) => isLoneAbsence(citation, evidence))) {
    return `${id}: \`count: 0\` needs another citation that shows the evidence is there`;
  }
  return { ...ruling, evidence };
}

export function describeCitation(citation: Citation): string {
  if ("report" in citation) return `the executor's word: the report says ${showValue(citation.quote)}`;
  const claim = "quote" in citation ? `has ${showValue(citation.quote)}` : describeTests(citation);
  return `${describePlace(citation)}: ${claim}`;
}
