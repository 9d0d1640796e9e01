import { expect, it } from "vitest";
import { cutMarker, redactedMarker } from "../../../../src/core/formats/markers.ts";
import { validate } from "../../../../src/core/grading/fits-schema.ts";

const CUT = cutMarker("1 MiB");
const GONE = redactedMarker("pattern 1");
const NUMBER = { type: "number" };
const HIDDEN = { [GONE]: 1 };
const closed = (schema) => ({ ...schema, unevaluatedProperties: false });
const closedList = (schema) => ({ ...schema, unevaluatedItems: false });
const has = (key) => ({ properties: { [key]: NUMBER }, required: [key] });

// A schema, then the values that fit, those that do not, and those of which the evidence does not tell.
it.each([
  [{}, [1, GONE], [], []],
  [{ type: ["integer", "null"] }, [1, 2n ** 70n, null], [1.5, "1"], [GONE]],
  [{ const: [1] }, [[1]], [[2]], [[CUT]]],
  [{ enum: [1, "ab"] }, [1, "ab"], [2], [`a${CUT}`]],
  [{ not: { pattern: "b" } }, ["a"], ["b", 1], [`a${CUT}`]],
  [{ allOf: [NUMBER, { minimum: 1 }] }, [1], [0, "a"], []],
  [{ anyOf: [NUMBER, { const: "ab" }] }, [1, "ab"], ["b"], [`a${CUT}`]],
  [{ oneOf: [{ pattern: "a" }, { pattern: "b" }] }, ["a"], ["ab", "c", `ab${CUT}`], [`a${CUT}`, `c${CUT}`]],
  [
    JSON.parse('{"if":{"pattern":"a"},"then":{"pattern":"b"},"else":{"pattern":"c"}}'),
    ["ab", "c"],
    ["ac", "b"],
    [`bc${CUT}`],
  ],
  [{ if: NUMBER }, [1, "a"], [], []],
  [{ $defs: { n: NUMBER }, $ref: "#/$defs/n" }, [1], ["a"], []],
  [{ minimum: 1, maximum: 2 }, [1, 2, "9"], [0, 3], []],
  [{ exclusiveMinimum: 1, exclusiveMaximum: 3 }, [2], [0, 1, 3, 4], []],
  [{ multipleOf: 2 }, [4], [3], [2 ** 60]],
  [{ minLength: 2 }, ["ab", `ab${CUT}`, 1], ["a", "😀"], [`a${CUT}`]],
  [{ maxLength: 2 }, ["", "ab"], ["abc", `abc${CUT}`], [`ab${CUT}`]],
  [{ format: "date" }, ["2020-01-31"], ["soon"], [`2020-01-31x${CUT}`]],
  [{ format: "novel" }, [1], [], ["a"]],
  [{ minItems: 2 }, [[1, 2], [1, 2, CUT], "a"], [[1]], [[1, CUT]]],
  [
    { maxItems: 1 },
    [[1]],
    [
      [1, 2],
      [1, 2, CUT],
    ],
    [[1, CUT]],
  ],
  [
    { items: NUMBER },
    [[], [1]],
    [
      [1, "a"],
      [1, "a", CUT],
    ],
    [[1, CUT]],
  ],
  [
    { prefixItems: [NUMBER, NUMBER] },
    [
      [1, 2, "a"],
      [1, 2, CUT],
    ],
    [["a"], [1, "a"]],
    [[1, CUT]],
  ],
  [{ prefixItems: [true], items: NUMBER }, [["a", 1]], [["a", "b"]], []],
  [
    { contains: NUMBER },
    [
      ["a", 1],
      [1, 2],
      [1, CUT],
    ],
    [[], ["a"]],
    [["a", CUT], [GONE]],
  ],
  [
    { contains: NUMBER, minContains: 2, maxContains: 2 },
    [[1, 2]],
    [[1], [1, 2, 3], [GONE]],
    [
      [1, 2, CUT],
      [1, 2, GONE],
      [GONE, GONE],
    ],
  ],
  [{ uniqueItems: true }, [[1, 2]], [[1, 1]], [[1, CUT]]],
  [{ uniqueItems: false }, [[1, 1]], [], []],
  [{ minProperties: 1 }, [{ a: 1 }, []], [{}], [{ [CUT]: CUT }]],
  [{ maxProperties: 1 }, [{ a: 1 }], [{ a: 1, b: 1 }], [{ a: 1, ...HIDDEN }]],
  [{ required: ["a", "b"] }, [{ a: 1, b: 1 }], [{ a: 1 }], [{ a: 1, ...HIDDEN }]],
  [{ properties: { a: NUMBER } }, [{}, { a: 1, ...HIDDEN }], [{ a: "a" }], [HIDDEN]],
  [{ dependentRequired: { a: ["b"] } }, [{}, { a: 1, b: 1 }], [{ a: 1 }], [HIDDEN]],
  [{ dependentSchemas: { a: has("b") } }, [{}, { a: 1, b: 1 }], [{ a: 1 }], [HIDDEN]],
  [{ propertyNames: { maxLength: 1 } }, [{ a: 1 }], [{ ab: 1 }], [HIDDEN]],
  [
    { patternProperties: { "^é": NUMBER } },
    [{ é: 1, b: "b" }, { "e\u0301": 1 }],
    [{ é: "a" }],
    [HIDDEN, { "e\u0301": "a" }],
  ],
  [
    { properties: { a: true }, patternProperties: { b: true }, additionalProperties: NUMBER },
    [{ a: "", b: "", c: 1 }],
    [{ c: "" }],
    [HIDDEN],
  ],
  [closed({ properties: { a: true } }), [{ a: 1 }], [{ b: 1 }], [HIDDEN]],
  [closed({ additionalProperties: true }), [{ a: 1 }], [], []],
  [closed({ allOf: [true, has("a")] }), [{ a: 1 }], [{ a: 1, b: 1 }], []],
  [closed({ anyOf: [has("a"), has("b")] }), [{ a: 1, b: 1 }], [{ a: 1, b: "b" }], [{ a: 1, b: GONE }]],
  [closed({ oneOf: [{ unevaluatedProperties: true }] }), [{ a: 1 }], [], []],
  [closed({ allOf: [{ unevaluatedItems: true }] }), [{}], [{ a: 1 }], []],
  [
    closed({ if: has("a"), ...JSON.parse('{"then":{"properties":{"b":true}}}'), else: { properties: { c: true } } }),
    [{ a: 1, b: 1 }, { c: 1 }],
    [{ b: 1 }, { a: 1, c: 1 }],
    [],
  ],
  [closed({ else: has("a") }), [{}], [{ a: 1 }], []],
  [closed({ properties: { a: true }, dependentSchemas: { a: has("b") } }), [{ a: 1, b: 1 }], [{ b: 1 }], []],
  [closed({ $defs: { a: has("a") }, $ref: "#/$defs/a" }), [{ a: 1 }], [{ a: 1, b: 1 }], []],
  [closedList({ prefixItems: [true] }), [[1]], [[1, 2]], [[1, CUT]]],
  [closedList({ items: true }), [[1]], [], []],
  [closedList({ contains: NUMBER }), [[1]], [[1, "a"]], []],
  [closedList({ dependentSchemas: { 0: { items: true } } }), [[]], [[1]], []],
  [{ unevaluatedProperties: NUMBER, unevaluatedItems: NUMBER }, [{ a: 1 }, [1]], [{ a: "a" }, ["a"]], []],
])("applies %j", (schema, fitting, unfitting, unsure) => {
  const answers = [fitting, unfitting, unsure].map((values) => values.map((value) => validate(value, schema)));
  expect(answers).toEqual([fitting.map(() => true), unfitting.map(() => false), unsure.map(() => expect.any(String))]);
});

it("refuses a $ref that leads nowhere", () => {
  expect(() => validate(1, { $ref: "#/$defs/none" })).toThrow("leads nowhere");
});
