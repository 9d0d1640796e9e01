import { describe, expect, it } from "vitest";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";
import { reviewRuling } from "../../../../src/core/grading/rulings.ts";

const criteriaOf = (yaml) => parseCriteria(Buffer.from(`\`\`\`yaml checks\n${yaml}\n\`\`\`\n`), "expected.md");

/** The test stands on line 4 of the file. */
const checkOf = (test, path = "$.out") => criteriaOf(`- id: A1\n  path: ${path}\n  ${test}`).byId.get("A1").checks[0];
const statusOn = (raw, test, path) => evaluateCheck(checkOf(test, path), new Map([["", raw]])).status;

function refusalOf(read) {
  try {
    read();
  } catch ({ line, problem, nextStep }) {
    return { line, words: `${problem}. ${nextStep}` };
  }
  return undefined;
}

describe("a check that would not mean what it says", () => {
  it.each([
    // Variables
    ['not: { contains: "${steps.zebra.json.id}" }', "{ from: $.steps.… }"],
    ['equals: "${steps.zebra.stdout}"', "cannot use a spec's ${steps.…}"],
    ['not: { contains: "${env.ZEBRA}" }', "cannot use a spec's ${env.…}"],
    ['not: { contains: "zebra:${port}" }', "cannot use a spec's ${port}"],
    ['not: { contains: "${token.zebra}" }', "Did you mean ${tokens.NAME}?"],
    ['none: { matches: "${ tokens.zebra }" }', "Did you mean ${tokens.NAME}?"],
    ['not: { contains: "{{tokens.zebra}}" }', "Did you mean ${tokens.NAME}?"],
    ['contains: "${step.zebra.id}"', "Did you mean `{ from: $.steps.… }`?"],
    ['not: { contains: "${workspce}/zebra" }', "Did you mean ${workspace}?"],
    ['not: { equals: { "${token.zebra}": 1 } }', "Did you mean ${tokens.NAME}?"],
    // References
    ["not: { equals: { form: $.zebra } }", "its key is not `from`"],
    ["equals: { From: $.zebra, raw: guest }", "its key is not `from`"],
    ["not: { equals: { path: $.zebra } }", "its key is not `from`"],
    ["not: { equals: {from:$.zebra} }", "its key is not `from`"],
    ["not: { contains: $.tokens.zebra }", "compared as plain text"],
    ['not: { contains: "{ from: $.tokens.zebra }" }', "compared as plain text"],
    ["not: { from: $.zebra }", "a reference needs an operator"],
    // Backslashes
    ['not: { matches: "\\bzebra\\b" }', "single quotes"],
    ['matches: "\\bzebra|ok"', "backspace"],
    ['schema: { not: { pattern: "zebra\\b" } }', "single quotes"],
    ['not: { matches: "\\P{L}zebra" }', "control character"],
    ['not: { contains: "C:\\bin\\\\zebra" }', "control character"],
    ['not: { matches: "zebra\\d" }', "a backslash starts an escape"],
    // Comments
    ["equals: #zebra", "so there is no value"],
    ["not:\n    equals: # zebra", "so there is no value", 5],
    ["set:\n    - a\n    - #zebra", "in quotes if it starts with #"],
    ["equals:", "there is no value"],
    ["contains: zebra #42", "the text would end there"],
    ["contains: posted to #zebra", "the text would end there"],
    ["matches: zebra #\\d+", "the text would end there"],
    ["equals: zebra #42", "the text would end there"],
    ["equals: zebra # 42", "the text would end there"],
    ["not:\n    equals: in #zebra", "the text would end there", 5],
    ["not: { equals: #zebra }", "hides the closing bracket"],
    ["contains: &lt;zebra&gt; bold", "leading & or !"],
    ["contains: *zebra", "leading * or !"],
    // Keys
    ["equal: zebra", 'Did you mean "equals"?'],
    ["startswith: zebra", 'Did you mean "startsWith"?'],
    ["not: { contians: zebra }", 'Did you mean "contains"?'],
    ["includes: zebra", 'Did you mean "contains"?'],
    ["every: { count: 2 }", "cannot stand inside"],
    ["not: { contains: a, zebra }", "a comma ends"],
    ["contains: a\n  contains: zebra", "a key is given twice", 5],
    // Numbers
    ["schema: { minimum: .nan }", "no .nan or .inf"],
    ["not: { equals: [-.inf] }", "no .nan or .inf"],
    ["lte: .inf", "no .nan or .inf"],
    ["equals: 0.1000000000000000000001", "cannot be held exactly"],
    ['gte: "3"', "the quotes make this number text"],
    ["count: { lte: '3' }", "the quotes make this number text"],
    ["startsWith: 404", "Put it in quotes"],
    // Schemas
    ["schema: { description: zebra }", "asserts nothing"],
    ["schema: { properties: { zebra: { title: a } }, required: [] }", "asserts nothing"],
    ["schema: { anyOf: [{ type: string }, {}] }", "asserts nothing"],
    ["schema: { then: { const: zebra } }", "asserts nothing"],
    ["schema: { $defs: { zebra: { type: string } } }", "asserts nothing"],
    ["schema: { requierd: [zebra] }", 'Did you mean "required"?'],
    ["schema: { type: strng }", 'Did you mean "string"?'],
    ["schema: { not: { pattern: /zebra/i } }", "not JavaScript's syntax"],
    ["schema: { pattern: '(?i)zebra' }", "takes no flags"],
    // Typing
    ["\tequals: zebra", "a tab indents"],
    ["equals:\u00a0zebra", "no-break space"],
    ["equals\u00a0: zebra", "no-break space"],
    ["not: { contains:\u00a0zebra }", "no-break space"],
    ["not: { contains: zebra\u00a0 }", "no-break space"],
    ["not: { contains: “zebra” }", "smart quotes"],
    ["equals:zebra", "no space after"],
  ])("is refused by its line, with the mend and without its text: %j", (test, mend, line = 4) => {
    const refusal = refusalOf(() => checkOf(test));
    expect(refusal).toEqual({ line, words: expect.stringContaining(mend) });
    expect(refusal.words).not.toMatch(/zebra/i);
  });

  it.each([
    ["$.a[?search(@.text, '\\bzebra')]", "backspace"],
    ["$.a[?@.id == '${step.zebra.id}']", "Did you mean"],
    ["$.a[?@.title == 'zebra #1']", "` #` starts a comment"],
  ])("is refused for its path: %s", (path, mend) => {
    const refusal = refusalOf(() => checkOf("count: 1", path));
    expect(refusal).toEqual({ line: 3, words: expect.stringContaining(mend) });
    expect(refusal.words).not.toMatch(/zebra/i);
  });

  it("is refused as a citation too", () => {
    const against = { criteria: parseCriteria(Buffer.from("- **A1.** Quiet."), "e.md"), setting: { tier: "scripted" } };
    const raws = new Map([["", { out: "an error" }]]);
    const cite = (not) =>
      reviewRuling({ id: "A1", status: "OK", evidence: [{ path: "$.out", not }] }, { ...against, raws });
    expect(cite({ matches: "\berror\b" })).toContain("backspace");
    expect(cite({ contains: "${tokens.absent}" })).toContain("no whole token");
    expect(cite({ contains: "panic" })).toMatchObject({ status: "OK" });
    const evidence = [{ path: "$['${tokens.t}']", quote: "panic" }];
    const withToken = { ...against, raws: new Map([["", { tokens: { t: "out" }, out: "an error" }]]) };
    expect(reviewRuling({ id: "A1", status: "OK", evidence }, withToken)).toContain("does not occur");
  });
});

it.each([
  ["equals: saved # what it answers", "saved"],
  ["equals: saved #what it answers", "saved"],
  ["contains: saved  #what it answers", "it saved"],
  ["contains: saved # see #42", "saved"],
  ['contains: "issue #42" #why', "issue #42"],
  ["contains: issue#42", "issue#42"],
  ["equals: 3 #42", 3],
  ["not: # why\n    contains: error #42", "fine"],
  ["equals: null # none", null],
  ["equals: ~", null],
  ["equals: { a: , b: 1 }", { a: null, b: 1 }],
  ["equals: |- # why\n    a #1", "a #1"],
  ["equals: a\n  hint: see #42 and ${steps.x}", "a"],
  ["equals: { path: $.a }", { path: "$.a" }],
  ["equals: $.steps.a", "$.steps.a"],
  ["equals: “hi”", "“hi”"],
  ['equals: "a\\fb\\bc"', "a\fb\bc"],
  ['not: { contains: "\\e[" }', "plain"],
  ['not: { contains: "\\b" }', "plain"],
  ['not: { matches: "[\\x00-\\b]" }', "plain"],
  ["not: { matches: '\\berror\\b' }", "errors"],
  ['not: { matches: "\\\\berror\\\\b" }', "errors"],
  ['contains: "${HOME} and ${port} and $${price}"', "${HOME} and ${port} and $${price}"],
  ['equals: "$${steps.a.b} $${token.c} $${tokens.d}"', "${steps.a.b} ${token.c} ${tokens.d}"],
  ["gte: 0.33333333333333333333333", 1],
  ["schema: { minItems: 0 }", []],
  ["schema: { description: a, $ref: '#/$defs/a', $defs: { a: { type: string } } }", "a"],
  ["schema: { type: [object, 'null'], anyOf: [{ required: [a] }] }", null],
])("an honest check still passes: %j", (test, out) => expect(statusOn({ out }, test)).toBe("OK"));

it.each([
  ["schema: { anyOf: [{ required: [name] }, { required: [id] }] }", null, { id: 1 }],
  ["schema: { properties: { user: { required: [name] } } }", { user: null }, { user: { name: "a" } }],
  ["schema: { items: { minimum: 1 } }", ["0"], [1]],
])("a schema's keywords imply their type at every depth: %s", (test, broken, sound) => {
  expect([statusOn({ out: broken }, test), statusOn({ out: sound }, test)]).toEqual(["FAIL", "OK"]);
});

it("keeps the digits of an integer of any size", () => {
  expect(checkOf("set: [9007199254740993, -9007199254740993, 0xFFFFFFFFFFFFFFFF, 9007199254740991]").set).toEqual([
    9007199254740993n,
    -9007199254740993n,
    2n ** 64n - 1n,
    9007199254740991,
  ]);
  const on = (out) => statusOn({ out }, "equals: 9007199254740993");
  expect([on(9007199254740993n), on(9007199254740992n)]).toEqual(["OK", "FAIL"]);
});

describe.each(["ftk0123456789ab", `a.c+'"\\(`])("the token %s", (t) => {
  const other = t.replace(/[.0]/, "b");
  const evidence = (word) => ({ tokens: { t }, out: `saw ${word}`, notes: [{ title: word }], byName: { [word]: 1 } });

  it.each([
    ['equals: "saw ${tokens.t}"', "$.out"],
    ["contains: ${tokens.t}", "$.out"],
    ["matches: '^\\p{L}+ ${tokens.t}$'", "$.out"],
    ["schema: { pattern: ' ${tokens.t}$' }", "$.out"],
    ['set: ["${tokens.t}"]', "$.notes[*].title"],
    ['equals: { "${tokens.t}": 1 }', "$.byName"],
    ["equals: 1", "$.byName['${tokens.t}']"],
    ["equals: 1", '$.byName["${tokens.t}"]'],
    ["equals: 1", "$.byName.${tokens.t}"],
    ["equals: 1", "$..${tokens.t}"],
    ["count: 1", "$.notes[?@.title == '${tokens.t}']"],
    ["count: 1", "$.notes[?@.title == ${tokens.t}]"],
    ["count: 1", "$.notes[?match(@.title, '${tokens.t}')]"],
    [`contains: { from: "$.notes[?@.title == '\${tokens.t}'].title" }`, "$.out"],
  ])("means itself in %s at %s", (test, path) => {
    expect([statusOn(evidence(t), test, path), statusOn(evidence(other), test, path)]).toEqual(["OK", "FAIL"]);
  });

  it("is found where it is ruled out", () => {
    const test = 'not: { contains: "${tokens.t}" }';
    expect([statusOn(evidence(t), test), statusOn(evidence(other), test)]).toEqual(["FAIL", "OK"]);
  });
});

it.each([undefined, {}, { t: "" }, { t: 7 }, { t: "[ft:redacted secret]" }])(
  "never passes with the tokens %j",
  (tokens) => {
    expect(statusOn({ tokens, out: "fine" }, 'not: { contains: "${tokens.t}" }')).toBe("BLOCKED");
  },
);

it("finds a folder's variable as the text that evidence holds, in a pattern too", () => {
  const raw = { out: "wrote ${workspace}/a.txt" };
  expect(statusOn(raw, "equals: wrote ${workspace}/a.txt")).toBe("OK");
  expect(statusOn(raw, "matches: '\\$\\{workspace\\}/a'")).toBe("OK");
  expect(statusOn(raw, "matches: '\\${workspace}/a'")).toBe("OK");
  expect(statusOn(raw, "not: { matches: '${workspace}/a' }")).toBe("FAIL");
});
