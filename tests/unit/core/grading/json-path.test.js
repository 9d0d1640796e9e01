import { expect, it } from "vitest";
import { pathSchema } from "../../../../src/core/grading/json-path.ts";
import { select } from "../../../../src/core/grading/select.ts";

const BIG = 1234567890123456789n;

it.each([
  ["$[?@ > 0.5]", [0.25, 0.75], [0.75]],
  ["$[?@ == -0.5 || @ == 0e1 || @ == 1E2]", [-0.5, 0, 100, 1], [-0.5, 0, 100]],
  [`$[?@ == ${BIG}]`, [BIG - 1n, BIG], [BIG]],
  [`$[?@ <= ${BIG} && @ >= 1e18]`, [1, BIG, BIG + 1n], [BIG]],
  ["$[?match(@, 'ok$')]", ["ok", "not ok"], ["ok"]],
  ["$[?match(@, '^ok')]", ["ok", "ok but failed"], ["ok"]],
  ["$[?match(@, 'a|b')]", ["a", "ab"], ["a"]],
  ["$[?match(@, 'a\\\\-[b\\\\-.]')]", ["a-b", "a--", "a-c"], ["a-b", "a--"]],
  ["$[?match(@, '\\\\w+\\\\.\\\\d')]", ["v.1", "vx1"], ["v.1"]],
  ["$[?match(@, '.')]", ["😀", "\u2028", "\r", "\n"], ["😀", "\u2028"]],
  ["$[?search(@, 'b')]", ["abc", 1, "c"], ["abc"]],
  ["$[?!match(@.a, @.b)].a", [{ a: "x" }, { a: "y", b: "y" }, { a: "z", b: 1 }], ["x", "z"]],
  ["$[?length(@) == 1]", ["😀", "ab", [0], { a: 0 }, 1], ["😀", [0], { a: 0 }]],
  ["$[?@ > '\uffff']", ["😀", "z"], ["😀"]],
  ["$[?@.a == @.b]", [{}, { a: null }, { a: [1], b: [1] }], [{}, { a: [1], b: [1] }]],
  ["$[?value(@[*]) == 1]", [[1], [1, 1]], [[1]]],
  ["$.a[?@[?@ == $.b]]", { a: [[1], [2]], b: 2 }, [[2]]],
  ["$[1:-1]", [0, 1, 2, 3], [1, 2]],
  ["$[9:0:-2]", [0, 1, 2, 3], [3, 1]],
  ["$.a_1[1][*].b", { a_1: [0, [{ b: 1 }, { b: 2 }]] }, [1, 2]],
  ["$.a-b", { "a-b": 1 }, [1]],
  ["$[::0]", [0], []],
  ["$[-1,0,-3]", [0, 1], [1, 0]],
  ["$..a", { a: { a: 1 }, b: [{ a: 2 }] }, [{ a: 1 }, 1, 2]],
  ["$['length','constructor']", [], []],
  ["$.constructor", {}, []],
])("%s selects as RFC 9535 says", (path, evidence, values) => {
  const { nodes, doubt } = select(path, evidence);
  expect([nodes.map(({ value }) => value), doubt]).toEqual([values, undefined]);
});

it.each([
  ["$.a[01]", "leading zero"],
  ["@.a", "start it with `$`"],
  ["tools", "start it with `$`"],
  ["$.a[?@.b == 01]", "invalid number literal, at character 13"],
  ["$[?@ == 1e999]", "a number that cannot be held exactly"],
  ["$[?@.* == 1]", "non-singular query is not comparable"],
  ["$[?!@.a == 1]", "write !(…)"],
  ["$[?@.a && length(@.b)]", "must be compared"],
  ["$[?lenght(@) == 1]", "no such function"],
])("refuses %s with the parser's reason", (path, reason) => {
  expect(pathSchema.safeParse(path).error.issues[0].message).toContain(reason);
});

it.each(["$[?'the answer']", "$[?@.a == 'x' 'the answer']", "$[?@.a == answer]", "$['the answer"])(
  "quotes no word of %s",
  (path) => {
    expect(pathSchema.safeParse(path).error.issues[0].message).not.toMatch(/answ|nswer/);
  },
);
