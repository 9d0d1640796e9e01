import { describe, expect, it } from "vitest";
import { cutMarker, redactedMarker } from "../../../../src/core/formats/markers.ts";
import { checkSchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { reviewRuling } from "../../../../src/core/grading/rulings.ts";

const CUT = cutMarker("1 MiB");
const GONE = redactedMarker("pattern 1");

const evaluate = (check, raw) => evaluateCheck(checkSchema.parse(check), new Map([["", raw]]));
const statusOn = (value, { path = "", ...tests }) => evaluate({ path: `$.v${path}`, ...tests }, { v: value }).status;

// A check, a whole value on which it holds, and a value with a loss that may hide what would fail it.
describe.each([
  ["a key of a cut object", { path: "['zz.lock']", count: 0 }, { a: "" }, { a: "", [CUT]: CUT }],
  ["a key beside a redacted one", { path: "['cust-1']", count: 0 }, { other: 1 }, { [GONE]: 1 }],
  ["a flag beside a redacted key", { path: ".failed", absentOr: false }, { a: 1 }, { [`x${GONE}`]: true }],
  ["a flag that was redacted", { path: ".failed", absentOr: "" }, { failed: "" }, { failed: GONE }],
  ["the members of a cut object", { path: ".*", every: { equals: 1 } }, { a: 1 }, { a: 1, [CUT]: CUT }],
  ["a search through a redacted key", { path: "..error", count: 0 }, { a: { b: 1 } }, { a: { [GONE]: 1 } }],
  ["a search through a lost branch", { path: "..error", count: 0 }, { a: {} }, { a: CUT }],
  ["a word in UTF-16 output", { not: { contains: "ERROR" } }, "fine", Buffer.from("ERROR", "utf16le").toString()],
  ["a key of a lost value", { path: ".error", count: 0 }, {}, GONE],
  ["the last member", { path: "[-1]", equals: 1 }, [1], [1, CUT]],
  ["an index at the cut", { path: "[1]", count: 0 }, [1], [1, CUT]],
  ["a slice past the cut", { path: "[:2]", count: 1 }, [1], [1, CUT]],
  ["a slice from the end", { path: "[-1:]", some: { equals: 1 } }, [1], [1, CUT]],
  ["the only match of a filter", { path: "[?@ > 0]", equals: 1 }, [1], [1, CUT]],
  ["a count that takes in the marker", { path: "[*]", count: { gte: 2 } }, [1, 2], [1, CUT]],
  ["a count of a list that was cut twice", { path: "[*]", count: { gte: 2 } }, [1, 2], [1, CUT, CUT]],
  ["a count of a cut list itself", { count: 1 }, [1], [1, CUT]],
  ["!= in a filter", { path: "[?@.a != 'cust-1']", count: 1 }, [{ a: "x" }], [{ a: GONE }]],
  ["!= under some", { path: "[?@.a != 'cust-1']", count: { gte: 1 } }, [{ a: "x" }], [{ a: `cust${GONE}` }]],
  ["== of two values", { path: "[?@.a == @.b]", count: 1 }, [{ a: "x", b: "x" }], [{ a: GONE, b: GONE }]],
  ["< in a filter", { path: "[?@ < 'b']", count: 0 }, ["c"], [`c${CUT}`]],
  ["a negated search", { path: "[?!search(@, 'x')]", count: 1 }, ["a"], [`a${CUT}`]],
  ["a filter one level too high", { path: "[?@.error]", count: 0 }, { a: {} }, { a: {}, [GONE]: true }],
  ["a negated test for a key", { path: "[?!@.error]", count: 1 }, [{}], [{ [GONE]: 1 }]],
  ["length() of a text", { path: "[?length(@) > 3]", count: 1 }, ["four"], [`a${CUT}`]],
  ["length() of a list", { path: "[?length(@) == 2]", count: 1 }, [[1, 2]], [[1, CUT]]],
  ["length() of an object", { path: "[?length(@) == 1]", count: 1 }, [{ a: 1 }], [{ [CUT]: CUT }]],
  ["count() of a list", { path: "[?count(@[*]) == 1]", count: 1 }, [[1]], [[1, CUT]]],
  [
    "a pattern from the evidence",
    { path: "[?search(@.a, @.b)]", count: 1 },
    [{ a: "t", b: "t" }],
    [{ a: "t", b: GONE }],
  ],
  ["the type of a redacted number", { schema: { type: "string" } }, "x", GONE],
  ["the digits left of a number", { contains: "41" }, "41x", `41${GONE}`],
  ["the end of a word", { matches: "error\\b" }, "an error", `an error${CUT}`],
  ["the start of a word", { matches: "\\berror" }, "error x", `${GONE}error x`],
  ["the end of a text", { matches: "done$" }, "done", `done${CUT}`],
  ["the start of a text", { matches: "^ok" }, "ok", `${CUT}ok`],
  ["the start of a scrolled screen", { startsWith: "\n" }, "\nok", `\n${CUT}\nok`],
  ["a lookahead to the end", { matches: "(?=.*done$)d" }, "done", `done${CUT}`],
  ["a lookbehind to the start", { matches: "(?<=^a)b" }, "ab", `${CUT}ab`],
  ["a member of a cut list", { not: { contains: 2 } }, [1], [1, CUT]],
  ["inequality with a cut object", { not: { equals: { a: 1, b: 2 } } }, { a: 1 }, { a: 1, [CUT]: CUT }],
  ["minItems", { schema: { minItems: 2 } }, [1, 2], [1, CUT]],
  ["maxItems", { schema: { maxItems: 2 } }, [1], [1, CUT]],
  ["items", { schema: { items: { type: "number" } } }, [1], [1, CUT]],
  ["prefixItems", { schema: { prefixItems: [true, { const: 2 }] } }, [1], [1, CUT]],
  ["maxContains", { schema: { contains: { const: 1 }, maxContains: 1 } }, [1], [1, CUT]],
  ["uniqueItems", { schema: { uniqueItems: true } }, ["a", "b"], [`a${GONE}`, `b${GONE}`]],
  ["properties", { schema: { properties: { a: { const: 1 } } } }, { b: 2 }, { [GONE]: 2 }],
  ["a forbidden key", { schema: { not: { required: ["a"] } } }, { b: 2 }, { [GONE]: 2 }],
  ["propertyNames", { schema: { propertyNames: { minLength: 2 } } }, { bb: 2 }, { [GONE]: 2 }],
  ["minProperties", { schema: { minProperties: 1 } }, { b: 2 }, { [CUT]: CUT }],
  ["a format", { schema: { not: { format: "email" } } }, "x", `me${GONE}`],
  ["oneOf", { schema: { oneOf: [{ pattern: "a" }, { pattern: "b" }] } }, "a", `a${CUT}`],
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
  ["if", { schema: { if: { pattern: "b" }, then: false } }, "a", `a${CUT}`],
  ["a decomposed accent", { not: { contains: "échec" } }, "réussi", "un e\u0301chec"],
  ["a composed accent", { not: { equals: "e\u0301chec" } }, "réussi", "échec"],
  ["an accent in a pattern", { not: { matches: "^échec" } }, "réussi", "e\u0301chec"],
  ["an accent in a filter", { path: "[?@ == 'échec']", count: 0 }, ["réussi"], ["e\u0301chec"]],
  ["an accent in another encoding", { not: { startsWith: "échec" } }, "r\ufffdussi", "\ufffdchec"],
  [
    "bytes that are not UTF-8",
    { path: ".a", equals: { from: "$.v.b" } },
    { a: "é", b: "é" },
    { a: "\ufffd", b: "\ufffd" },
  ],
  ["such bytes in a filter", { path: "[?@[0] == @[1]]", count: 1 }, [["é", "é"]], [["\ufffd", "\ufffd"]]],
  ["an operand from a cut list", { path: "[0]", equals: { from: "$.v[*]" } }, [1], [1, CUT]],
])("%s", (_, check, whole, damaged) => {
  it("holds on whole evidence", () => expect(statusOn(whole, check)).toBe("OK"));
  it("fails after the loss", () => expect(statusOn(damaged, check)).toBe("FAIL"));
});

it.each([
  [{ path: "[0]", equals: 1 }, [1, CUT]],
  [{ path: "[:1]", sequence: [1] }, [1, CUT]],
  [{ path: "[*]", count: { gte: 1 }, some: { equals: 1 } }, [1, CUT]],
  [{ contains: 1, schema: { minItems: 1, contains: { const: 1 } } }, [1, CUT]],
  [{ path: ".*", sequence: [1] }, { [GONE]: 1 }],
  [
    { path: ".a", equals: 1 },
    { a: 1, [CUT]: CUT },
  ],
  [{ schema: { required: ["a"], properties: { a: { type: "string" } } } }, { a: `key=${GONE}` }],
  [{ path: "[?@.id == 2 && @.text == 'x']", count: 0 }, [{ id: 1, text: `x${GONE}` }]],
  [{ path: "[?@.id == 1 || @.text == 'x']", count: 1 }, [{ id: 1, text: `x${GONE}` }]],
  [{ path: "[?@ == '/gate']", count: 1 }, ["/gate", `/login?key=${GONE}`]],
  [{ matches: "^an error\\b" }, `an error here${CUT}`],
  [{ matches: "\\bdone$" }, `${CUT} done`],
  [{ matches: "^(?=.*b)a" }, `ab${CUT}`],
  [{ equals: `key=${GONE}` }, `key=${GONE}`],
  [{ matches: "ft:redacted" }, GONE],
  [{ not: { contains: "error" } }, "caf\ufffd"],
  [{ contains: "\ufffd", equals: "caf\ufffd" }, "caf\ufffd"],
])("%j still holds on %j, where the loss cannot matter or is asked for", (check, value) => {
  expect(statusOn(value, check)).toBe("OK");
});

it("does not take one Unicode form for the other", () => expect(statusOn("e\u0301", { equals: "é" })).toBe("FAIL"));

describe("evidence that ft wrote", () => {
  const ran = (fields) => ({ exitCode: 0, stdout: "", outcome: "completed", ...fields });
  const envelope = (steps, problems = [], more = {}) => ({
    ft: { format: 1, exactNumbers: true },
    run: { status: problems.length ? "failed" : "completed", problems },
    steps,
    ...more,
  });
  const one = (fields, problems) => envelope({ s: ran(fields) }, problems);
  const TIMED_OUT = [{ step: "s", message: "timed out" }];
  const NOT_REACHED = [{ step: "t", message: "not reached" }];
  const parsed = one({ stdout: "[]", json: [] });
  const answered = one({ result: {}, notifications: [] });

  it.each([
    ["output that is not JSON", { path: "$.steps.s.json[*]", count: 0 }, parsed, one({ stdout: "warning\n[1]" })],
    ["no output at all", { path: "$.steps.s.json.errors", count: 0 }, one({ json: {} }), one({})],
    [
      "a search of unparsed output",
      { path: "$..error", count: 0 },
      one({ stdout: "[ok] fine" }),
      one({ stdout: 'x {"error":1}' }),
    ],
    ["a search of cut output", { path: "$.steps..error", count: 0 }, parsed, one({ stdout: `[${CUT}` })],
    ["a filter over the steps", { path: "$.steps[?@.json.failed]", count: 0 }, one({ json: {} }), one({})],
    ["a skipped step", { path: "$.steps.s.error", count: 0 }, answered, envelope({ t: ran() })],
    ["a search of a skipped step", { path: "$.steps.s..error", count: 0 }, parsed, envelope({ t: ran() })],
    ["a step not reached", { path: "$.steps.*.exitCode", every: { equals: 0 } }, parsed, one({}, NOT_REACHED)],
    ["a search past it", { path: "$..[?@.isError == true]", count: 0 }, parsed, one({}, NOT_REACHED)],
    [
      "what it would have visited",
      { path: "$.pages[*]", count: 0 },
      envelope({}, [], { pages: [] }),
      envelope({}, NOT_REACHED, { pages: [] }),
    ],
    [
      "output up to a timeout",
      { path: "$.steps.s.stdout", not: { contains: "x" } },
      parsed,
      one({ outcome: "timeout" }),
    ],
    [
      "a list up to a crash",
      { path: "$.steps.s.log[*]", count: 0 },
      one({ log: [], outcome: "crash" }),
      one({ log: [], outcome: "crash" }, TIMED_OUT),
    ],
    [
      "an answer that never came",
      { path: "$.steps.s.error", count: 0 },
      answered,
      one({ notifications: [], outcome: "crash" }),
    ],
    [
      "an object up to a timeout",
      { path: "$.steps.s.env.*", count: 0 },
      one({ env: {} }),
      one({ env: {}, outcome: "timeout" }),
    ],
    [
      "files that were cut",
      { path: "$.steps.f.content.lock", count: 0 },
      envelope({ f: { paths: [], content: {} } }),
      envelope({ f: { paths: [], content: CUT } }),
    ],
    ...['{ "a"', "[[", "[ [", "[1]", "[-1]", "[12.5e3 ,", "[true]"].map((stdout) => [
      `a search of output that holds ${stdout}`,
      { path: "$..error", count: 0 },
      one({ stdout: "[1 of 2] {ok}" }),
      one({ stdout }),
    ]),
    ["a filter for `json` itself", { path: "$.steps[?@.json]", count: 0 }, envelope({}), one({})],
    ["a step's absence", { path: "$.steps.s", count: 0 }, { steps: {} }, envelope({})],
    [
      "a binary file",
      { path: "$.steps.f.content[?search(@, 'secret')]", count: 0 },
      envelope({ f: { paths: ["a"], content: { a: "text" } } }),
      envelope({ f: { paths: ["a", "b"], content: { a: "text", b: { bytes: 9 } } } }),
    ],
  ])("%s", (_, check, whole, damaged) => {
    expect([whole, damaged].map((raw) => evaluate(check, raw).status)).toEqual(["OK", "FAIL"]);
  });

  it.each([
    [{ path: "$.steps.f.content.b", equals: { bytes: 9 } }, "OK"],
    [{ path: "$.steps.f.content.b.bytes", gte: 1 }, "OK"],
    [{ path: "$.steps.f.content.b", not: { contains: "secret" } }, "FAIL"],
    [{ path: "$.steps.f.content.*", none: { matches: "secret" } }, "FAIL"],
    [{ path: "$.steps.f..[?search(@, 'secret')]", count: 0 }, "FAIL"],
  ])("knows only the size of a binary file: %j is %s", (check, status) => {
    const raw = envelope({ f: { paths: ["a", "b"], content: { a: "text", b: { bytes: 9 } } } });
    expect(evaluate(check, raw).status).toBe(status);
  });

  it("still shows what a step did before it was stopped", () => {
    const raw = one({ stdout: "started", outcome: "timeout" }, TIMED_OUT);
    expect(evaluate({ path: "$.steps.s.stdout", contains: "started" }, raw).status).toBe("OK");
    expect(evaluate({ path: "$.steps.s.exitCode", equals: 0 }, raw).status).toBe("OK");
    expect(evaluate({ path: "$.steps.s.outcome", equals: "timeout" }, raw).status).toBe("OK");
  });

  it("says what was lost, and where", () => {
    const { actual } = evaluate({ path: "$.steps.s.json[*]", count: 0 }, one({}));
    expect(actual).toBe(
      "that the selection may be incomplete at $.steps.s: the step has no `json`, as its output is not whole JSON",
    );
  });

  it("doubts the digits that an older release may have rounded", () => {
    const older = (id) => ({ ...one({ id }), ft: { format: 1 } });
    const status = (tests, raw) => evaluate({ path: "$.steps.s.id", ...tests }, raw).status;
    const rounded = 1234567890123456800n;
    for (const tests of [{ equals: rounded }, { not: { equals: rounded - 11n } }, { schema: { multipleOf: 2 } }]) {
      expect([one({ id: rounded }), older(rounded)].map((raw) => status(tests, raw))).toEqual(["OK", "FAIL"]);
    }
    expect(status({ equals: 10n ** 21n }, older(1e21))).toBe("FAIL");
    expect(status({ gte: 10n ** 18n }, older(rounded))).toBe("OK");
    expect(status({ equals: rounded - 11n }, older(rounded - 11n))).toBe("OK");
    expect([one({ id: 1e30 }), older(1e30)].map((raw) => status({ equals: 10n ** 30n }, raw))).toEqual(["OK", "FAIL"]);
  });
});

describe("a quote", () => {
  const criteria = { byId: new Map([["A1", { checks: [] }]]) };
  const isAccepted = (citation, v) => {
    const input = { criteria, raws: new Map([["", { v }]]), reportText: `key ${GONE}`, setting: { tier: "live" } };
    return typeof reviewRuling({ id: "A1", status: "OK", evidence: [citation] }, input) !== "string";
  };

  it.each([
    [{ path: "$.v", quote: "pattern" }, "a pattern", `a ${GONE}`],
    [{ path: "$.v", quote: "41" }, 4111, `41${GONE}`],
    [{ path: "$.v[*]", quote: "ok" }, [`ok${CUT}`], ["ok", CUT]],
    [{ path: "$.v", quote: "800" }, 1234567890123456800n, Number(1234567890123456789n)],
  ])("%j is found in what the system wrote, and nowhere else", (citation, whole, damaged) => {
    expect([whole, damaged].map((value) => isAccepted(citation, value))).toEqual([true, false]);
  });

  it("is not found in a marker of the report", () => {
    expect(["key", "pattern"].map((quote) => isAccepted({ report: true, quote }))).toEqual([true, false]);
  });
});
