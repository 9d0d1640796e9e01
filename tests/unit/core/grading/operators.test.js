import { describe, expect, it } from "vitest";
import { cutMarker } from "../../../../src/core/formats/markers.ts";
import { checkSchema, entrySchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { OPERATORS, VALUE_OPERATORS } from "../../../../src/core/grading/operators.ts";

const statusOf = (check, values) => evaluateCheck({ path: "$[*]", ...check }, new Map([["", values]])).status;

// Operands and selections to try. An operator that passes or fails on none of them needs one added here.
const OPERANDS = [1, "a", ["a"], { type: "string" }, { equals: "a" }];
const SELECTIONS = [[0], [1], [2], ["a"], ["b"], ["a", "b"]];
// A snapshot is read from a fence of its own, so snapshot.test.js shows that it can pass and fail.
const NOT_TESTS = ["path", "raw", "id", "tiers", "backends", "hint", "snapshot", "ignore"];

describe("each key that a check may have", () => {
  it.each(Object.keys(entrySchema.shape).filter((key) => !NOT_TESTS.includes(key)))("%s can pass and fail", (key) => {
    const checks = OPERANDS.flatMap((operand) => checkSchema.safeParse({ path: "$[*]", [key]: operand }).data ?? []);
    const outcomes = checks.map((check) => [...new Set(SELECTIONS.map((values) => statusOf(check, values)))].sort());
    expect(outcomes).toContainEqual(["FAIL", "OK"]);
  });

  it.each(Object.keys(VALUE_OPERATORS))("%s never shows an absence in a cut string", (key) => {
    const inner = (operand) => (key === "not" ? { not: { not: { equals: operand } } } : { [key]: operand });
    const statuses = ["a", 1].map((operand) => statusOf({ not: inner(operand) }, [`b${cutMarker("1 MiB")}`]));
    expect(statuses).not.toContain("OK");
  });
});

it.each([
  { unheardOf: "a" },
  { equals: "a", unheardOf: "a" },
  { not: { unheardOf: "a" } },
  { every: { unheardOf: "a" } },
  { some: { toString: "a" } },
  { every: { count: 1 } },
  {},
])("blocks a check that got past the schema with no known test: %j", (check) => {
  expect(Object.keys(OPERATORS)).not.toContain("unheardOf");
  expect(statusOf(check, ["a"])).toBe("BLOCKED");
});
