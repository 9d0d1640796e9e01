export const ASSERTION_STATUSES = ["OK", "FAIL", "BLOCKED", "UNRULED", "SKIPPED"] as const;

export interface Assertion {
  id: string;
  status: (typeof ASSERTION_STATUSES)[number];
  note: string;
}

/** Only `OK` and `FAIL` are final. The other two leave the row `done`. */
export type Outcome = "OK" | "FAIL" | "UNRULED" | "BLOCKED";

export function outcomeOf(assertions: readonly Assertion[]): Outcome {
  const has = (status: Assertion["status"]) => assertions.some((assertion) => assertion.status === status);
  if (has("FAIL")) return "FAIL";
  if (has("UNRULED")) return "UNRULED";
  return has("OK") && !has("BLOCKED") ? "OK" : "BLOCKED";
}
