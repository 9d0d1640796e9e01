import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseRaw } from "../../../../src/core/formats/evidence.ts";
import { readIdLabel } from "../../../../src/core/formats/id-label.ts";
import { parseReport } from "../../../../src/core/formats/report.ts";
import { parseSpec } from "../../../../src/core/formats/spec.ts";
import { MAX_FILE_BYTES } from "../../../../src/core/formats/text.ts";
import { parseVerdict } from "../../../../src/core/formats/verdict.ts";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";
import { FileError } from "../../../../src/util/errors.ts";
import { SAVED_FORMS } from "../../../support/saved-forms.js";

const SPEC = `---

## pr: 7

# 02: cart

1. Dump the cart:

   \`\`\`sh
   cart --json > reports/02-cart.raw.json
   \`\`\`

\`\`\`json
{ "scenario": "02-cart", "assertions": [
  { "id": "A1", "desc": "number of items", "pass": null },
  { "id": "A2",
    "desc": "the total" } ] }
\`\`\`
`;

const EXPECTED = `# For the leader

---

- **A1 — 3 items.** Three of them,
  A2 notwithstanding.
  - S3 buckets play no part.
- **A2–A4.** Twelve €.

| ID | Expected |
| -- | -------- |
| \`S1\` | a \\| b |

\`\`\`yaml checks
- id: A1
  path: $.items[*]
  count: 3
\`\`\`

## Failure diagnostics

| If FAIL on | Suspect | File |
| --- | --- | --- |
| A1, A3-A9 | rounding | cart.ts |

## Verdict rule

- S2–S4: context only.
`;
const criteriaOf = (content) => parseCriteria(Buffer.from(content), "expected.md").byId;

describe.each(Object.entries(SAVED_FORMS))("saved as %s", (_, save) => {
  it("a spec with unclosed front matter declares its IDs", () => {
    expect(parseSpec(save(SPEC), "spec.md").assertions).toEqual([
      { id: "A1", desc: "number of items", line: 15 },
      { id: "A2", desc: "the total", line: 16 },
    ]);
  });

  it("criteria give each ID its prose, checks and hints, and diagnostics add no ID", () => {
    const byId = criteriaOf(save(EXPECTED));
    expect([...byId.keys()]).toEqual(["A1", "A2", "A3", "A4", "S1"]);
    expect(byId.get("A1")).toMatchObject({
      line: 5,
      prose: expect.stringContaining("play no part"),
      checks: [{ count: 3 }],
    });
    expect(byId.get("A3")).toMatchObject({ prose: "**A2–A4.** Twelve €.", hints: ["rounding — cart.ts"] });
    expect(byId.get("A2").hints).toEqual([]);
  });

  it("a raw file is the same JSON", () => expect(parseRaw(save('{\n"a": "é€"}\n'), "raw.json")).toEqual({ a: "é€" }));
});

describe("an ID range", () => {
  const spellings = [
    "A3-A5",
    "A3–A5",
    "A3 — A5",
    "A3‑A5",
    "A3..A5",
    "A3…A5",
    "A3-5",
    "A3 to A5",
    "A3 through A5",
    "A3 à A5",
  ];
  it.each([...spellings, "**A3**-**A5**", "`A3`–`A5`", "A3, A4 and A5", "A3/A4/A5", "A3 & A4-A5"])(
    "may be spelt %s",
    (label) => {
      expect(readIdLabel(`${label}. Text`)).toEqual({ ids: ["A3", "A4", "A5"], rest: ". Text" });
    },
  );
});

describe("invalid criteria", () => {
  const withChecks = (yaml, info = "yaml checks") => `- **A1.** Words.\n\n\`\`\`${info}\n${yaml}\n\`\`\`\n`;

  it.each([
    [withChecks("- id: A1\n  path: $.a\n  zebra: 1"), "expected.md:6: A1: unknown key"],
    [withChecks("- id: A1\n  path: $.a\n  every:\n    gte: zebra"), "expected.md:7: A1.every.gte"],
    [withChecks("- id: A1\n  equals: zebra"), "A1: has no path"],
    [withChecks("- id: A1\n  path: $.a\n  equals: *zebra"), "invalid YAML"],
    [withChecks("- id: A1\n  path: $.a\n  equals: !!js/function zebra"), "invalid YAML"],
    [withChecks("- id: A1\n  path: $.a\n  equals: 1\n  equals: zebra"), "expected.md:7: invalid YAML"],
    [withChecks("- { id: A1, path: $.zebra, count: 0 }"), "stands alone"],
    [
      withChecks("- { id: A1, path: $.zebra, count: 0 }\n- { id: A1, path: $.b, count: 1, tiers: [live] }"),
      "stands alone",
    ],
    [withChecks("- id: A1\n  path: $.a\n  equals: zebra", "yaml"), "not in a fence marked `yaml checks`"],
    ...[
      '```yaml\n- path: $.a\n  id: "A1"\n  equals: zebra\n```',
      "> ```yaml checks\n> - { id: A1, path: $.a, equals: zebra }\n> ```",
      "- ```yaml checks\n  - { id: A1, path: $.a, equals: zebra }\n  ```",
      "    - id: A1\n      path: $.a\n      equals: zebra",
      '```json checks\n[{"id": "A1", "path": "$.a", "equals": "zebra"}]\n```',
      "- id: A1\n  path: $.a\n  equals: zebra\n```",
    ].map((stray) => [`${withChecks("- { id: A1, path: $.b, equals: 1 }")}\n${stray}\n`, "would not run"]),
    [withChecks("- id: A1\n  path: $.zebra\n  equals: &a [*a]"), "invalid YAML"],
    [withChecks("- id: A1\n  path: $.zebra\n  not: &a { not: *a }"), "invalid YAML"],
  ])("are refused by place, without their text (%#)", (text, message) => {
    expect(() => criteriaOf(text)).toThrow(message);
    expect(() => criteriaOf(text)).not.toThrow(/zebra/);
  });
});

describe("evidence past a limit", () => {
  it("is refused by name", () => {
    expect(() => parseRaw(Buffer.alloc(MAX_FILE_BYTES + 1, " "), "raw.json")).toThrow("over the limit of 64 MiB");
    expect(() => parseRaw(Buffer.from("[".repeat(100_000)), "raw.json")).toThrow("deeper than 256");
    expect(parseRaw(Buffer.from(JSON.stringify(['\\"', "[".repeat(300)])), "raw.json")).toHaveLength(2);
    expect(() => parseRaw(Buffer.from('{"ft": {"format": 2}}'), "raw.json")).toThrow("evidence format 2");
  });
});

it.each([
  ["spec", SPEC, parseSpec],
  ["criteria", EXPECTED, parseCriteria],
  ["report", SPEC, (bytes, file) => parseReport(bytes, file, ["A1"])],
  ["verdict", EXPECTED, parseVerdict],
])("the %s reader never crashes on damage", (_, text, parse) => {
  const noise = fc.oneof(
    fc.string({ unit: "binary", maxLength: 4 }),
    fc.constantFrom("\n", "```\n", "null", "- ", "|", "{", "&a ", ": "),
  );
  const property = fc.property(
    fc.array(fc.tuple(fc.nat(text.length), fc.nat(20), noise), { maxLength: 4 }),
    (edits) => {
      const damaged = edits.reduce((so, [at, cut, added]) => so.slice(0, at) + added + so.slice(at + cut), text);
      try {
        return typeof parse(Buffer.from(damaged), "file").text === "string";
      } catch (error) {
        return error instanceof FileError;
      }
    },
  );
  fc.assert(property, { seed: 3, numRuns: 1000 });
});
