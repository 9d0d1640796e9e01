import { describe, expect, it } from "vitest";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";

const criteriaOf = (yaml) => parseCriteria(Buffer.from(`\`\`\`yaml checks\n${yaml}\n\`\`\`\n`), "expected.md");
const CHECK = "- id: A1\n  path: $.a\n  ";

describe.each(["plain", "R&D", "see 0x1F", "within -.5"])("a fence with the hint %j", (hint) => {
  it.each([
    ["set: [a,\n  b]", { set: ["a", "b"] }],
    ["set: [\na,\nb\n]", { set: ["a", "b"] }],
    ['equals: "two\n  words"', { equals: "two words" }],
    ['equals: "a"# why', { equals: "a" }],
    ["equals: &one [1]\n  not: { contains: *one }", { equals: [1], not: { contains: [1] } }],
    ["set: [0x1F, 0o17, 0755, -.5, 1e3]", { set: [31, 15, 755, -0.5, 1000] }],
    [
      "set: [0b1, -0x1, 1_000, 12e4567, no, 2031-02-03]",
      { set: ["0b1", "-0x1", "1_000", "12e4567", "no", "2031-02-03"] },
    ],
    ['set: ["\x1b[31m", a\x7f, \x9d, 😀]', { set: ["\x1b[31m", "a\x7f", "\x9d", "😀"] }],
  ])("reads %j the same", (test, meaning) => {
    const { checks } = criteriaOf(`${CHECK}${test}\n- id: A1\n  hint: ${hint}`).byId.get("A1");
    expect(checks).toEqual([{ id: "A1", path: "$.a", line: 2, ...meaning }]);
  });
});

it("gives each check its line", () => {
  const yaml = `# why\n${CHECK}set: [a,\n  b]\n\n- &same { id: A1, path: $.b, equals: 1 }\n-\n  id: A1\n  path: $.c\n  gte: 1\n- *same`;
  expect(
    criteriaOf(yaml)
      .byId.get("A1")
      .checks.map(({ line }) => line),
  ).toEqual([3, 8, 10, 13]);
});

it.each([
  [`${CHECK}set: [a,\n  b]\n${CHECK}every:\n    gte: x`, "expected.md:9: A1.every.gte"],
  [`${CHECK}equals: "open\n${CHECK}equals: "x"`, "expected.md:4: invalid YAML"],
  ["[{ id: A1, path: $.a, gte: 1 },\n { id: A1, path: $.a, gte: x }]", "expected.md:3: A1.gte"],
])("names the line of a mistake (%#)", (yaml, message) => expect(() => criteriaOf(yaml)).toThrow(message));

it("refuses aliases that stand for billions of values", () => {
  const levels = Array.from({ length: 10 }, (_, n) => `&n${n + 1} [${Array(10).fill(`*n${n}`).join(", ")}]`);
  expect(() => criteriaOf(`${CHECK}equals: [&n0 [1], ${levels.join(", ")}]`)).toThrow("invalid YAML");
});
