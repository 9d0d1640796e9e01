import { expect, it } from "vitest";
import { checkSchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { parseExactJson } from "../../../../src/util/json.ts";

const THIRD = "3.3333333333333333";
const OVER_ONE = "1.0000000000000000001";

it.each([
  ["19.989999999999998436", { path: "$[0]", equals: 19.99 }, "OK"],
  [THIRD, { path: "$[0]", gte: 3, lte: 4 }, "OK"],
  [THIRD, { path: "$[0]", gte: 4 }, "FAIL"],
  [THIRD, { path: "$[?@ > 4]", count: 0 }, "OK"],
  [THIRD, { path: "$[?3 <= @]", count: 0 }, "FAIL"],
  [THIRD, { path: "$[0]", schema: { type: "number", exclusiveMinimum: 3, maximum: 4 } }, "OK"],
  [THIRD, { path: "$[0]", schema: { maximum: 3 } }, "FAIL"],
  [THIRD, { path: "$[0]", schema: { type: "string" } }, "FAIL"],
  [OVER_ONE, { path: "$[0]", lte: 1 }, "FAIL"],
  [OVER_ONE, { path: "$[0]", equals: 1 }, "FAIL"],
  [OVER_ONE, { path: "$[?@ > 1]", count: 0 }, "FAIL"],
  [OVER_ONE, { path: "$[0]", schema: { type: "integer" } }, "FAIL"],
  [OVER_ONE, { path: "$[0]", schema: { maximum: 1 } }, "FAIL"],
  ["1e-999", { path: "$[0]", lte: 0 }, "FAIL"],
])("on %s, %j is %s", (written, check, status) => {
  const raws = new Map([["", parseExactJson(`[${written}]`)]]);
  expect(evaluateCheck(checkSchema.parse(check), raws).status).toBe(status);
});
