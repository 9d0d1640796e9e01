import { compilePattern } from "../suite/values.ts";
import { withDeadline } from "../support/deadline.ts";

export const CHECK_DEADLINE_MS = 2000;

/** An upper bound on backtracking: each quantifier tries every length, from every start, in every alternative. */
function isSurelyQuick(pattern: string, length: number): boolean {
  if (/\)[*+{]/.test(pattern)) return false;
  const count = (marks: RegExp) => pattern.match(marks)?.length ?? 0;
  return (length + 1) ** (1 + count(/[*+{]/g)) * 2 ** count(/[|?]/g) < 1e7;
}

/** Throws `DeadlinePassed` on a pattern that backtracks without end. */
export function testPattern(pattern: string, text: string): boolean {
  const test = () => compilePattern(pattern).test(text);
  return isSurelyQuick(pattern, text.length) ? test() : withDeadline(test, CHECK_DEADLINE_MS);
}
