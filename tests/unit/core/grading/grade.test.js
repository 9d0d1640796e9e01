import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseRaw } from "../../../../src/core/formats/evidence.ts";
import { outcomeOf } from "../../../../src/core/formats/verdict.ts";
import { parseCriteria } from "../../../../src/core/grading/criteria.ts";
import { grade } from "../../../../src/core/grading/grade.ts";
import { reviewRuling } from "../../../../src/core/grading/rulings.ts";
import { FileError } from "../../../../src/util/errors.ts";

const criteria = parseCriteria(
  Buffer.from(`- **A1.** Two tools.
- **A2.** Both are marked read-only.
- **A3.** It answers politely.
- **A4.** It streams.

\`\`\`yaml checks
- { id: A1, path: "$.tools[*].name", set: [search, get] }
- { id: A1, path: "$.tools[*].open", none: { equals: true } }
- { id: A3, tiers: [live] }
- { id: A4, path: $.streamed, equals: true, backends: [anthropic] }
\`\`\``),
  "expected.md",
);
const raw = {
  tools: ["search", "get"].map((name) => ({ name, open: false, description: `[RO] ${name}` })),
  streamed: true,
};
const setting = { tier: "scripted", backend: "openai" };
const exhibits = { criteria, raws: new Map([["", raw]]), reportText: "Both looked fine.", setting };
const marked = {
  id: "A2",
  status: "OK",
  note: "both are",
  evidence: [{ path: "$.tools[*].description", quote: "[RO] " }],
};
const graded = (given) =>
  grade({ ids: ["A1", "A2", "A3", "A4"], claims: new Map(), rulings: [], ...exhibits, ...given });
const statuses = (given) => graded(given).map(({ status }) => status);

describe("grading", () => {
  it("leaves prose unruled, and skips what is for another tier or backend", () => {
    expect(statuses()).toEqual(["OK", "UNRULED", "SKIPPED", "SKIPPED"]);
    expect(statuses({ setting: { tier: "live", backend: "anthropic" } })).toEqual(["OK", "UNRULED", "UNRULED", "OK"]);
  });

  it("marks a ruled ID and prints its citation", () => {
    const assertions = graded({ rulings: [reviewRuling(marked, exhibits)], judge: "some-model" });
    expect(outcomeOf(assertions)).toBe("OK");
    expect(assertions[1].note).toBe('Ruled by some-model: both are. Cites $.tools[*].description: has "[RO] ".');
  });

  it("names an ID that only one of spec and criteria has, and decides nothing", () => {
    const assertions = graded({ ids: ["A1", "A2", "A3", "A9"] });
    expect(new Set(assertions.map(({ status }) => status))).toEqual(new Set(["BLOCKED"]));
    expect(assertions.slice(3).map(({ note }) => note)).toEqual([
      "A9 is declared in the spec but has no criterion.",
      "A4 has a criterion but is not declared in the spec.",
    ]);
  });

  it("adds RUN when the run went wrong, whatever the checks say", () => {
    const run = { status: "failed", problems: [{ step: "list", message: "timed out" }] };
    const assertions = graded({ raws: new Map([["", { ...raw, ft: { format: 1 }, run }]]) });
    expect(assertions.at(-1)).toEqual({ id: "RUN", status: "FAIL", note: "Step list: timed out" });
    expect(outcomeOf(assertions)).toBe("FAIL");
  });

  it.each([
    { status: "failed", problems: [] },
    { status: "completed", problems: [{ message: "A reply was not used." }] },
  ])("adds RUN for %j too", (run) => {
    expect(outcomeOf(graded({ raws: new Map([["", { ...raw, ft: { format: 1 }, run }]]) }))).toBe("FAIL");
  });

  it("fails an ID on any one of its checks, and says that the executor claimed otherwise", () => {
    const raws = new Map([["", { tools: raw.tools.map((tool) => ({ ...tool, open: true })) }]]);
    const [{ status, note }] = graded({ raws, claims: new Map([["A1", true]]) });
    expect([status, note]).toEqual([
      "FAIL",
      expect.stringMatching(/^expected\.md:8: Expected \$\.tools\[\*]\.open.* claimed a pass/),
    ]);
  });

  it("takes no ruling on one ID for another's", () => {
    const rulings = [reviewRuling(marked, exhibits)];
    expect(statuses({ rulings, setting: { tier: "live", backend: "openai" } })[2]).toBe("UNRULED");
  });

  it("is never OK with no decided ID", () => {
    expect(outcomeOf([])).toBe("BLOCKED");
    expect(outcomeOf([{ id: "A1", status: "SKIPPED" }])).toBe("BLOCKED");
  });

  it("gives no OK from damaged evidence", () => {
    const whole = JSON.stringify({ tools: raw.tools.map(({ name, open }) => ({ name, open })) });
    const holds = (text) => {
      try {
        return graded({ raws: new Map([["", parseRaw(Buffer.from(text), "raw.json")]]) })[0].status === "OK";
      } catch (error) {
        if (error instanceof FileError) return false;
        throw error;
      }
    };
    expect(holds(whole)).toBe(true);
    const damage = fc.tuple(
      fc.nat(whole.length - 1),
      fc.integer({ min: 1, max: whole.length }),
      fc.string({ maxLength: 3 }),
    );
    const property = fc.property(damage, ([at, length, noise]) => {
      const damaged = whole.slice(0, at) + noise + whole.slice(at + length);
      return !holds(damaged) || JSON.stringify(JSON.parse(damaged)) === whole;
    });
    fc.assert(property, { seed: 7, numRuns: 2000 });
  });
});

describe("a ruling", () => {
  const citing = (...evidence) => ({ ...marked, evidence });

  it.each([
    citing({ path: "$.tools[*]", count: 2 }),
    citing({ report: true, quote: "looked fine" }),
    citing({ path: "$.errors[*]", count: 0 }, { path: "$.streamed", quote: "true" }),
    { id: "A2", status: "FAIL" },
  ])("is accepted: %j", (ruling) => expect(reviewRuling(ruling, exhibits)).toMatchObject({ id: "A2" }));

  it.each([
    [citing(), "an OK must cite evidence"],
    [citing({ path: "$.tools[*].description", quote: "search" }), 'does not occur in "[RO] get"'],
    [citing({ path: "$.tools[*].description", quote: " " }), "cannot be empty"],
    [citing({ path: "$.tools[*]", quote: "name" }), "needs scalar values"],
    [citing({ path: "$.nothing[*]", quote: "x" }), "found nothing"],
    [citing({ path: "$.tools[*]", count: 3 }), "exactly 3 values"],
    [citing({ path: "$.errors[*]", count: 0 }), "needs another citation"],
    [citing({ path: "$.errors[*]", count: 0 }, { report: true, quote: "fine" }), "needs another citation"],
    [citing({ report: true, quote: "perfect" }), "the report does not contain"],
    [citing(marked.evidence[0], { path: "$.streamed", equals: false }), "citation 2"],
    [{ id: "A2", evidence: marked.evidence }, "status"],
    [{ ...marked, id: "A1" }, "its checks decide it"],
    [{ ...marked, id: "A3" }, "does not apply"],
    [{ ...marked, id: "Z9" }, "no such ID"],
    ["OK", "a ruling"],
  ])("is refused: %j", (ruling, reason) => expect(reviewRuling(ruling, exhibits)).toContain(reason));
});
