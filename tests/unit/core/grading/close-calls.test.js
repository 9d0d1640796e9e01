// Checks that just one rule of the grader stops. Mutation testing found each rule to be otherwise untested.
import { expect, it } from "vitest";
import { cutMarker, redactedMarker } from "../../../../src/core/formats/markers.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";

const CUT = cutMarker("1 MiB");
const GONE = redactedMarker("pattern 1");
const LONG = "[ft:cut number 1.5000000000000000001]";
const NONE = { count: 0 };
const SOME = { count: { gte: 1 } };

// A path, its tests, evidence on which they hold, and evidence that is all but the same.
it.each([
  ["$[*]", { every: { equals: 1 }, none: { equals: 3 } }, [1], [2]],
  ["$[*]", { equals: 1, every: { gte: 0 } }, [1], [2]],
  ["$[*]", { some: { equals: 1 }, count: 1 }, [1], [1, CUT]],
  ["$[*]", { sequence: [1, 2] }, [1, 2], [1]],
  ["$[*].a", { absentOr: false, count: 1 }, [{ a: false }], [{ a: false }, {}]],
  ["$[*].a", { absentOr: false }, [{ a: false }], [{ a: false }, CUT]],
  ["$[0]", { count: 1 }, ["a"], [GONE]],
  ["$[0]", { count: 1 }, [[1]], [[CUT]]],
  ["$[0]", { gte: 1, schema: {} }, [1], ["a"]],
  ["$[0]", { not: { equals: "xbc" } }, ["abc"], [`abc${CUT}`]],
  ["$[0]", { not: { contains: { a: 1 } } }, [[{ a: 2, b: "" }]], [[{ a: 2, b: CUT }]]],
  ["$[0]", { gte: { from: "$[1]" } }, [2, 1], [2, "1"]],
  ["$[0]", { startsWith: { from: "$[1]" } }, ["1a", "1"], ["1a", 1]],
  ["$.a", { equals: { from: "$.b[*].id" } }, { a: 1, b: [{ id: 1 }] }, { a: 1, b: [{ id: 1 }, {}] }],
  ["$[0]", { equals: { from: "$[1]", to: 1 } }, [{ from: "$[1]", to: 1 }, 1], [1, 1]],
  ["$.a[0]", NONE, { a: [] }, { a: "abc" }],
  ["$.a['b',*]", NONE, { a: {} }, {}],
  ["$[*]..[0]", { every: { equals: 1 } }, [[1]], [[1], []]],
  ["$.a..*", { some: { equals: "b" } }, { a: ["b"] }, { a: "b" }],
  ["$[0]", { schema: {} }, [1], [GONE]],
  ["$[0]", { gte: 1 }, [LONG], [`x${LONG}`]],
  ["$[0]", { gte: 1 }, [LONG], [`${LONG}x`]],
  ["$[0]", { gte: 1 }, [LONG], [[LONG]]],
  ["$[0]", { not: { equals: 1 } }, [2], [LONG]],
  ["$[?@.a == @.b]", SOME, [{ a: 1, b: 1 }], [{ a: LONG, b: LONG }]],
  ["$[0]", { not: { startsWith: "fail" } }, ["a\0b"], ["f\0a\0i\0l\0"]],
  ["$[0]", { not: { matches: "fail" } }, ["\0\0\0\0\0\0\0\0"], ["f\0a\0i\0l\0"]],
  ["$[?@.a]", NONE, { b: {} }, { [GONE]: {} }],
  ["$.erro", NONE, {}, { error: 1 }],
  ["$..isErorr", NONE, { a: { b: {} } }, { a: { b: { isError: true } } }],
  ["$[*].nmae", NONE, [{}, {}], [{}, { name: 1 }]],
  ["$[*]..nmae", NONE, [{}, {}], [{}, { name: 1 }]],
  ["$..['nmae','x']", { count: 1 }, { x: 1 }, { x: 1, name: 1 }],
  ["$[?@.a[0]]", NONE, [{ a: null }, { a: [] }], [{ a: null }, { a: {} }]],
  ["$[?@.a[0:1]]", NONE, [{ a: [] }], [{ a: {} }]],
  ["$[?count(@.a.b) == 0]", SOME, [{ a: {} }], [{}]],
  ["$[?length(@.a) > 0]", NONE, [{ a: "" }], [{}]],
  ["$[?@.a <= @.b]", SOME, [{ a: 1, b: 1 }], [{}]],
  ["$[?'500' == @.a]", NONE, [{ a: "200" }], [{ a: 500 }]],
  ["$[?@.isErrorFree == true]", NONE, [{ isErrorFree: false }], [{}]],
  ["$[?@.hisError == true]", NONE, [{ hisError: false }], [{}]],
  ["$[?@.isError != 'x']", SOME, [{ isError: "y" }], [{}]],
  ["$[?@.a, ?@.a == 1]", NONE, [], [{}]],
  ["$[?@.a == 1 && @.b == 1]", NONE, [{ a: 0, b: 0 }], [{ a: 0, [GONE]: 0 }]],
  ["$[?@.a == 1 && @.b == 1]", NONE, [{ a: 0, b: 0 }], [{ a: 0, b: GONE }]],
])("%s with %j holds on %j, and not on %j", (path, tests, ...evidence) => {
  const statuses = evidence.map((raw) => evaluateCheck({ path, ...tests }, new Map([["", raw]])).status);
  expect(statuses).toEqual(["OK", "FAIL"]);
});
