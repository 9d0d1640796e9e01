import { describe, expect, it } from "vitest";
import { checkSchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";

const statusOn = (v, { path = "", ...tests }, other) =>
  evaluateCheck(checkSchema.parse({ path: `$.v${path}`, ...tests }), new Map([["", { v, other }]])).status;

describe.each([2n ** 53n + 1n, 1234567890123456789n, -(10n ** 40n) - 1n])("the integer %s", (id) => {
  it.each([
    ["equals", { equals: id }, (n) => n],
    ["a nested equals", { equals: { id: [id] } }, (n) => ({ id: [n] })],
    ["not", { not: { equals: id - 1n } }, (n) => n],
    ["contains", { contains: id }, (n) => [1, n]],
    ["gte", { gte: id }, (n) => n],
    ["lte", { lte: -id }, (n) => -n],
    ["set", { path: "[*]", set: [id, 1] }, (n) => [1, n]],
    ["sequence", { path: "[*]", sequence: [id] }, (n) => [n]],
    ["absentOr", { absentOr: id }, (n) => n],
    ["an operand", { equals: { from: "$.other" }, gte: { from: "$.other" } }, (n) => n],
    ["a filter", { path: `[?@.id == ${id}]`, count: 1 }, (n) => [{ id: n }]],
    ["const", { schema: { type: "integer", const: id } }, (n) => n],
    ["enum", { schema: { type: "number", enum: [1, id] } }, (n) => n],
    ["minimum", { schema: { minimum: id } }, (n) => n],
    ["maximum", { schema: { maximum: -id } }, (n) => -n],
    ["exclusiveMinimum", { schema: { exclusiveMinimum: id - 1n } }, (n) => n],
    ["exclusiveMaximum", { schema: { exclusiveMaximum: 1n - id } }, (n) => -n],
    ["multipleOf", { schema: { multipleOf: 2 } }, (n) => n + 1n],
    ["uniqueItems", { schema: { uniqueItems: true } }, (n) => [{ id: id - 1n }, { id: n }]],
  ])("differs from its neighbour under %s", (_, check, around) => {
    expect([id, id - 1n].map((n) => statusOn(around(n), check, id))).toEqual(["OK", "FAIL"]);
  });
});

it.each([
  [{ multipleOf: 0.1 }, 0.3, 0.35],
  [{ type: "integer" }, 1, 1.5],
  [{ minLength: 2, maxLength: 2 }, "😀😀", "😀"],
  [{ format: "email" }, "a@b.org", "a"],
  [
    { uniqueItems: true },
    [1, "1", [1], { a: 1 }, { a: "1" }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
  [{ $defs: { list: { type: "array", items: { $ref: "#/$defs/list" } } }, $ref: "#/$defs/list" }, [[[]]], [[1]]],
  [{ anyOf: [{ properties: { a: { const: 1 } } }, true], unevaluatedProperties: false }, { a: 1 }, { a: 2 }],
  [{ $defs: { a: { properties: { a: true } } }, $ref: "#/$defs/a", unevaluatedProperties: false }, { a: 1 }, { b: 1 }],
  [
    { if: { required: ["a"] }, else: { properties: { b: true } }, unevaluatedProperties: { const: 1 } },
    { b: 2 },
    { a: 1, b: 2 },
  ],
  [
    { dependentSchemas: { a: { properties: { b: true } } }, unevaluatedProperties: { const: 1 } },
    { a: 1, b: 2 },
    { b: 2 },
  ],
  [{ contains: { const: 1 }, allOf: [{ prefixItems: [true] }], unevaluatedItems: false }, [0, 1], [0, 1, 2]],
])("the schema %j takes %j and not %j", (schema, good, bad) => {
  expect([good, bad].map((value) => statusOn(value, { schema }))).toEqual(["OK", "FAIL"]);
});

it("blocks on a $ref that leads nowhere, under not too", () => {
  expect(statusOn(1, { not: { schema: { $ref: "#/$defs/gone" } } })).toBe("BLOCKED");
});

it("grades a list too long for the stack", () => {
  const list = Array.from({ length: 130_000 }, (_, index) => index);
  expect(statusOn(list, { path: "[*]", every: { gte: 0 }, count: list.length })).toBe("OK");
  expect(statusOn(list, { path: "[*]", none: { equals: list.length - 1 } })).toBe("FAIL");
});
