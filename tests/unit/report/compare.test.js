import { expect, test } from "vitest";
import { compare } from "../../../src/report/gather/assertions.ts";

test("a comparison spells out a token, and names a value's place only where the path does not", () => {
  const raws = new Map([["", { tokens: { word: "okapi" }, said: ["okapi", "zebra"] }]]);
  const operand = { equals: { from: "$.tokens.word" } };
  expect(compare({ path: "$.said[1]", ...operand }, raws)).toEqual({
    status: "FAIL",
    expected: '$.said[1]: equals "okapi"',
    actual: '"zebra"',
  });
  expect(compare({ path: "$.said[*]", every: operand }, raws).actual).toBe('"zebra" at $.said[1]');
});
