/** The citation check of one ruling: why it is refused, or undefined. */
export type Review = (ruling: unknown) => string | undefined;

/** What the judge gave for one ID. */
export interface Finding {
  ruling?: unknown;
  /** Set unless the ruling passed review. */
  problem?: string;
  /** The judge said FAIL or BLOCKED, whatever else was wrong with its answer. */
  adverse: boolean;
}

const ONLY_A_FENCE = /^```(?:json)?[ \t]*\r?\n([\s\S]*)\n```$/i;

const field = (value: unknown, key: string): unknown => (value as Record<string, unknown> | null)?.[key];

/** JSON is never picked out of prose, where it may be a quotation from the evidence and not the judge's view. */
function parseRulings(answer: string): unknown[] | undefined {
  const text = answer.trim();
  try {
    const value: unknown = JSON.parse(ONLY_A_FENCE.exec(text)?.[1] ?? text);
    const rulings = field(value, "rulings") ?? value;
    return Array.isArray(rulings) ? rulings : undefined;
  } catch {
    return undefined;
  }
}

function findRuling(id: string, rulings: unknown[], review: Review): Finding {
  const given = rulings.filter((ruling) => field(ruling, "id") === id);
  const statuses = given.map((ruling) => field(ruling, "status"));
  const adverse = statuses.some((status) => typeof status === "string" && /^(fail|block)/i.test(status));
  if (given.length === 0) return { adverse, problem: "the judge gave no ruling" };
  if (given.length > 1) return { adverse, problem: "the judge gave more than one ruling" };
  const refusal = review(given[0]);
  if (refusal !== undefined) return { adverse, problem: `the judge's ruling was refused: ${refusal}` };
  return { adverse, ruling: given[0] };
}

/** One finding for each ID that was asked about. Rulings on any other ID are dropped. */
export function readAnswer(answer: string, ids: string[], review: Review): Map<string, Finding> {
  const rulings = parseRulings(answer);
  const malformed = { adverse: false, problem: "the judge's answer was not a JSON list of rulings" };
  return new Map(ids.map((id) => [id, rulings ? findRuling(id, rulings, review) : malformed]));
}

/** The second answer may mend a ruling, but not turn an adverse one into an OK. */
export function mendFinding(first: Finding | undefined, second: Finding): Finding {
  if (!first?.adverse || field(second.ruling, "status") !== "OK") return second;
  return { adverse: true, problem: "the judge ruled against this ID, then for it" };
}
