import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { describe, expect, it } from "vitest";
import { parseSpec, rawNamesIn } from "../../../../src/core/formats/spec.ts";
import { outcomeOf } from "../../../../src/core/formats/verdict.ts";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";
import { grade } from "../../../../src/core/grading/grade.ts";

const CHECKS = "```yaml checks\n- { id: A1, path: $.code, equals: 0 }\n```";
const PAGE = `# Expected\n\n- **A1.** It ends well.\n\n${CHECKS}\n\n`;
const FIRST_ADDED_LINE = 9;

const criteriaOf = (text) => parseCriteria(Buffer.from(text), "expected.md");
const gradePage = (text) =>
  grade({
    ids: ["A1"],
    criteria: criteriaOf(text),
    raws: new Map([["", { code: 0 }]]),
    claims: new Map(),
    setting: { tier: "scripted" },
    rulings: [],
  });

describe("what looks like a criterion and is not read as one", () => {
  const labels = ["- A2", "A2", "-A2.", "- [A2]", "- (A2)", "> **A2.**", "> - A2:", "- [ ] A2", "- [-] **A2.**"];
  const marked = ["- ✅ **A2.**", "<li><b>A2</b>", "Criterion A2:", "\x1b[31m- **A2.**", "- [A2](#a2)"];
  const odd = ["A1b", "AC-2", "A-2", "A.2", "A 2", "a2", "A1.2", "TEST1", "A12345", "А2", "Ａ２"];

  it.each([...labels, ...marked, ...odd.map((id) => `- **${id}.**`)])("blocks under any heading: %s", (label) => {
    const text = `${PAGE}## More\n\n${label} prints a zebra\n`;
    const [{ status, note }] = gradePage(text);
    expect(status).toBe("BLOCKED");
    expect(note).toContain(`expected.md:${FIRST_ADDED_LINE + 2}: this looks like a criterion`);
    expect(note).not.toContain("zebra");
  });

  it.each([
    ["## Diagnostics tool\n\n- **A2.** It prints a zebra", 2, "under a heading"],
    ["## Verdict rule\n\n- **B1.** must print a zebra", 2, "under a heading"],
    ["## Diagnostics tool\n\n| ID | Expected |\n| - | - |\n| A2 | a zebra |", 4, "under a heading"],
    ["| If FAIL on | Cause |\n| - | - |\n| A1 | x |\n| A2 | must print a zebra |", 3, "under a heading"],
    ["```text\nexample\n\n- **A2.** It prints a zebra", 0, "not closed"],
    ["```text\nexample\n\n- **A2.** It prints a zebra\n\n```json\n{}\n```", 0, "not closed"],
    ["- It prints a zebra", 0, "has no ID"],
    ["- [ ] It prints a zebra", 0, "has no ID"],
    ["2. It must print a zebra", 0, "has no ID"],
    ["## Later\n\n- [ ] It must print a zebra", 2, "has no ID"],
    ["## More criteria\n\n- It must print a zebra", 2, "has no ID"],
    ["## More\n\n- B1 must print a zebra", 2, "not in a form"],
    ["## More\n\n| ID | Expected |\n| - | - |\n| AC-2 | a zebra |", 4, "has no ID"],
    ["## More\n\n| ID | Expected |\n| - | - |\n| | a zebra |", 4, "has no ID"],
    ["## More\n\n| # | Name | What |\n| - | - | - |\n| 1 | A2 | a zebra |", 4, "not in a form"],
    ["## More\n\n| A2 | a zebra |", 2, "not in a form"],
    ["## More\n\n> | A2 | a zebra |", 2, "not in a form"],
    ["A1: again\nA2: a zebra", 1, "not in a form"],
    ["- **A1.** Again.\n  - A2: a zebra", 1, "not in a form"],
    ["- **A1.** Again. **A2.** A zebra.", 0, "not in a form"],
    ["It must print a zebra (A2).", 0, "not in a form"],
    ["### A2b zebra", 0, "an ID is one to three capitals"],
  ])("blocks, by its line: %j", (added, offset, problem) => {
    const { lookalikes } = criteriaOf(`${PAGE}${added}\n`);
    expect(lookalikes.map(({ line }) => line)).toEqual([FIRST_ADDED_LINE + offset]);
    expect(lookalikes[0].problem).toContain(problem);
    expect(outcomeOf(gradePage(`${PAGE}${added}\n`))).toBe("BLOCKED");
  });
});

describe("honest prose", () => {
  it.each([
    "",
    "A1 is the one that matters, and must hold.",
    "> A1's value comes from the fixture.",
    "- Note: the fixture is old.",
    "- ~~**A2.** It printed a banner.~~",
    "<!-- - **A2.** It must print a banner. -->",
    "<!--\n- It must print a banner.\n-->",
    "Write `<!--` to open a comment, and `-->` to end it.",
    "A 404 must not be retried. A100 cards are not needed.",
    "A4 paper is the default.",
    "S3 buckets must exist beforehand.",
    "## Notes\n\n- **A1** rests on the fixture.\n- The fixture is old.\n- S3 buckets play no part.",
    "## Notes\n\n- **UTF-8:** everywhere.\n- SHA-256: see the lock file.\n- PROJ-1234: the old bug.\n- v2: later.",
    "## Steps\n\n1. Step 1: build.\n2. IPv6 must be on.\n\n- [ ] tidy this page",
    "## Before you start\n\n- The executor must not read this.",
    "## Data\n\n| ID | Name |\n| - | - |\n| TK-1 | first |\n| 7 | second |",
    "## Failure diagnostics\n\n| If FAIL on | Cause |\n| - | - |\n| A1, A7 | x |\n| A9 | y |\n| any | z |\n\n- See the log.",
    "## Verdict rule\n\n- A2–A4: context only.\n- Any FAIL must fail the row.",
    "- **A1.** In detail:\n  - it must be quick\n  - A1.1 first\n  - H1: the title\n  - `A7` is a cell",
    "```markdown\n- **A2.** It must print a banner.\n```",
    "```text\nsome output",
  ])("still passes: %j", (added) => expect(outcomeOf(gradePage(`${PAGE}${added}\n`))).toBe("OK"));

  it.each([
    "- Tools:\n  - **A1.** Two.\n- Flags:\n  - **A2.** Set.",
    "## Expected values\n\n### A1\n\n- It must be quick.\n- It must be right.",
    "## Expected values\n\n**A1.** It does this:\n\n- It must be quick.",
    "- **A1.** It does this:\n1. reads\n2. writes",
    "- **A1.1** Reads.\n- **A1.2** Writes.\n- **A3-5.** Flags.",
    "| ID | Expected |\n| - | - |\n| **Tools** | |\n| A1 | 2 |",
  ])("may be laid out as %j", (text) => expect(criteriaOf(text).lookalikes).toEqual([]));

  it("is all that the bundled suites hold", () => {
    const files = globSync("{tests,examples}/**/scenarios/*/expected.md");
    expect(files.length).toBeGreaterThan(30);
    expect(files.flatMap((file) => parseCriteria(readFileSync(file), file).lookalikes)).toEqual([]);
  });
});

it.each([
  [
    `- **A1.** Words.\n\n<!-- off for now\n${CHECKS}\n-->`,
    "expected.md:4: this checks fence is inside an HTML comment",
  ],
  ["```yaml checks\n- { id: A1, tiers: [live] }\n- { id: A1, tiers: [stub] }\n```", "expected.md:3: A1: a second list"],
  ["```yaml checks\n- { id: A1, tiers: [live] }\n- { id: A1, path: $.a, gte: 1, tiers: [stub] }\n```", "never run"],
])("refuses checks of which it is unclear whether they run (%#)", (text, message) => {
  expect(() => criteriaOf(text)).toThrow(message);
});

it("runs a checks fence that stands between two comments", () => {
  expect(outcomeOf(gradePage(`<!-- a -->\n${CHECKS}\n<!-- b -->`))).toBe("OK");
});

describe("a spec", () => {
  const list = (...ids) => `\`\`\`json\n${JSON.stringify({ assertions: ids.map((id) => ({ id })) })}\n\`\`\`\n`;
  const specOf = (text) => parseSpec(Buffer.from(text), "spec.md");
  const idsOf = (text) => specOf(text).assertions.map(({ id }) => id);

  it.each([
    list("A1", "A2") + list("A2"),
    '```json\n{"assertions": [{"id": "A1"}],\n"assertions": [{"id": "A2"}]}\n```',
  ])("is refused when a second list of assertions drops an ID (%#)", (text) =>
    expect(() => idsOf(text)).toThrow(/spec.md:2: a second list .* would drop A1/),
  );

  it("may show an example first, or keep an old list in a comment", () => {
    expect(idsOf(list("A1") + list("A1", "A2"))).toEqual(["A1", "A2"]);
    expect(idsOf(`${list("A1", "A2")}<!--\n${list("A3")}-->`)).toEqual(["A1", "A2"]);
  });

  it.each([
    ["Dump the cart.", [""]],
    ["cart > reports/02-cart.guest.raw.json, then `02-cart.admin.raw.json`.", ["guest", "admin"]],
    ["Write <slug>.raw.json and **02-cart.guest.raw.json**. Compare 01-shop.old.raw.json.", ["", "guest"]],
    ["Not 02-cart.guest.raw.json.\n```yaml steps\n- run: ls\n```", [""]],
  ])("names its raw files: %j", (text, names) => expect(rawNamesIn(specOf(text), "02-cart")).toEqual(names));
});
