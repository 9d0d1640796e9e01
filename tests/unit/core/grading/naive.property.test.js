import { expect, it, vi } from "vitest";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { stringifyJson } from "../../../../src/util/json.ts";
import { naivelyHolds } from "../../../support/naive-grader.js";
import {
  caseCount,
  createGenerator,
  createRandom,
  SEED,
  TYPOS,
  withBigIntegers,
} from "../../../support/random-checks.js";

// A deadline starts a thread, and these checks are tiny.
vi.mock("../../../../src/util/deadline.ts", async (original) => ({
  ...(await original()),
  withDeadline: (work) => work(),
}));

const HEADER = { ft: { format: 1, exactNumbers: true }, run: { status: "completed", problems: [] } };
const CASES = caseCount(6000);

/** The naive grader knows no slips, so the grader may be stricter, but only where the check can hold such a slip. */
function mayBeSlip(mistake, check) {
  if (mistake?.includes("misspells")) return TYPOS.some((typo) => check.path.includes(typo));
  if (mistake?.includes("counts a list")) return "count" in check;
  if (mistake?.includes("takes a")) return check.path.includes("?") || check.path.includes("..");
  return mistake?.startsWith("its filter") && check.path.includes("?");
}

it("agrees with a naive grader on whole evidence", { timeout: 0 }, () => {
  const generate = createGenerator(createRandom(SEED), { accents: false });
  const tally = { OK: 0, FAIL: 0, slips: 0 };
  let raw;
  for (let index = 0; index < CASES; index++) {
    if (index % 10 === 0) raw = generate.evidence();
    const { check, segments } = generate.check(raw);
    const exact = withBigIntegers(check);
    const { status, actual, mistake } = evaluateCheck(exact, new Map([["", { ...HEADER, ...withBigIntegers(raw) }]]));
    const naive = naivelyHolds(check, segments, raw) ? "OK" : "FAIL";
    if (status === naive) tally[status]++;
    else if (status === "FAIL" && mayBeSlip(mistake, check)) tally.slips++;
    else expect.fail(`case ${index}: ${status} (${actual}), naively ${naive}: ${stringifyJson({ check, raw })}`);
  }
  if (process.env.FT_CASES) console.log(tally);
  expect(Math.min(tally.OK, tally.FAIL)).toBeGreaterThan(CASES / 4);
  expect(tally.slips).toBeLessThan(CASES / 10);
});
