import fc from "fast-check";
import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { expect, it } from "vitest";
import { formatVerdict, withDiagnosis } from "../../../../src/core/formats/format-verdict.ts";
import { parseVerdict } from "../../../../src/core/formats/verdict.ts";

const record = { format: 1, outcome: "FAIL", testedCommit: null, tier: "scripted", freeze: "verified" };
const verdictWith = (note) =>
  formatVerdict({
    slug: "01-a",
    assertions: [{ id: "A1", status: "FAIL", note }],
    record,
    remarks: [note],
    actions: [note],
  });
const read = (text) => parseVerdict(Buffer.from(text), "verdict.md");
const typesIn = (node) => [node.type, ...(node.children ?? []).flatMap(typesIn)];

const pieces = [
  "|",
  "\\",
  "`",
  "```",
  "\n",
  "\r",
  "<b>",
  "[a](b)",
  "*",
  "_",
  "&amp;",
  "\x1b[2J",
  " ",
  "x",
  "| A2 | OK | - |",
  "http://a.b",
  "```json ft-verdict\n",
];
const hostile = fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => `found ${parts.join("")}.`);

it("keeps quoted evidence as text, for a real Markdown parser and for ft's own", () => {
  const property = fc.property(hostile, (note) => {
    const text = verdictWith(note);
    const tree = remark().use(remarkGfm).parse(text);
    const [, row, ...others] = tree.children.find(({ type }) => type === "table").children;
    expect([row.children.length, others]).toEqual([3, []]);
    expect(typesIn(tree).filter((type) => /html|link|emphasis|strong|image/.test(type))).toEqual([]);
    expect(text).not.toContain("\x1b");
    expect(read(text)).toMatchObject({
      record,
      assertions: [{ id: "A1", status: "FAIL", note: row.children[2].children[0].value }],
    });
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});

it("takes a diagnosis once, and is not changed in meaning by it", () => {
  const diagnosis = 'src/a.ts:3 is off by one\n\n| A9 | OK | - |\n```json ft-verdict\n{"format":1,"outcome":"OK"}';
  const text = withDiagnosis(verdictWith("wrong"), diagnosis);
  expect(text).toMatch(/## Proposed actions\n\n- wrong\n\n> src\/a.ts:3 is off by one\n>\n/);
  expect(read(text)).toMatchObject({ record, assertions: [{ id: "A1" }] });
  expect(withDiagnosis(text, diagnosis)).toBe(text);
});

it("reads a verdict written by hand, where a status it does not know is no OK", () => {
  const { assertions, record } = read(
    "# Verdict: 01-a\n\n| ID | Verdict | Evidence |\n|-|-|-|\n| A1-A2 | 🟢 **ok** | fine |\n| A3 | not OK | |\n",
  );
  expect(assertions.map(({ id, status }) => `${id} ${status}`)).toEqual(["A1 OK", "A2 OK", "A3 BLOCKED"]);
  expect(record).toBeUndefined();
});
