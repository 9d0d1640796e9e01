import { expect, it } from "vitest";
import { combineTrials, measure, parseThreshold } from "../../../../src/core/rules/pass-rate.ts";
import { batchExit } from "../../../../src/util/errors.ts";

const trials = (letters) =>
  [...letters].map(
    (letter) =>
      ({ P: { status: "OK", exitCode: 0 }, F: { status: "FAIL", exitCode: 1 }, B: { status: "done", exitCode: 4 } })[
        letter
      ],
  );

it("gives the Wilson interval and the unbiased pass^k", () => {
  const { interval, passK } = measure(8, 10);
  expect(interval).toEqual([expect.closeTo(0.4902, 4), expect.closeTo(0.9433, 4)]);
  expect([passK[0], passK[2], passK[8]]).toEqual([0.8, expect.closeTo(56 / 120, 10), 0]);
});

it.each([
  ["PPPPPPPPFF", "8 of 10", "OK"],
  ["PPPPPPPFFF", "8 of 10", "FAIL"],
  ["PPPPPPPBFF", "8 of 10", "done"],
  ["PPF", "8 of 10", "FAIL"],
  ["BPPF", "10 of 10", "FAIL"],
  ["PPPF", "", "FAIL"],
  ["PPPB", "", "done"],
])("%s against %j is %s", (letters, threshold, status) => {
  expect(combineTrials(trials(letters), parseThreshold(threshold)).status).toBe(status);
});

it("sets a scenario aside only if every trial did", () => {
  const aside = { status: "done", exitCode: 4, notApplicable: "it needs mcp" };
  expect(combineTrials([aside, aside])).toEqual(aside);
  const mixed = combineTrials([aside, ...trials("PF")], parseThreshold("2 of 3"));
  expect([mixed.exitCode, mixed.notApplicable, mixed.repeat.passes]).toEqual([4, undefined, 1]);
});

it("takes no threshold that cannot fail or cannot pass", () => {
  expect(["0 of 10", "11 of 10", "80%"].map(parseThreshold)).toEqual([undefined, undefined, undefined]);
});

it("ranks exit codes in a batch: 1 over 4 over 3", () => {
  expect([[0, 3, 4, 1], [0, 3, 4], [0, 3], [0]].map(batchExit)).toEqual([1, 4, 3, 0]);
});

it("reads a threshold whole", () => {
  const read = ["-8 of 10", "8 of 10.5", " 10 of 10 "].map(parseThreshold);
  expect(read).toEqual([undefined, undefined, { passes: 10, of: 10 }]);
});

it("keeps the warnings of every trial", () => {
  const { warnings, message } = combineTrials([{ ...trials("P")[0], warnings: ["unread"] }, ...trials("F")]);
  expect([warnings, message]).toEqual([["unread"], expect.stringContaining("1 of 2 passed, 2 needed (50%")]);
  expect(combineTrials(trials("P"))).not.toHaveProperty("warnings");
});
