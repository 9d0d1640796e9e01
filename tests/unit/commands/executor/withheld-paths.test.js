import { expect, it } from "vitest";
import { withheldPaths } from "../../../../src/commands/executor/withheld.ts";

it("the export withholds criteria and what quotes them, and nothing of the project's own", () => {
  const withheld = [
    "suite/scenarios/01-a/expected.md",
    "suite/scenarios/01-a/expected.md~",
    "suite/reports/01-a.raw.json",
    "out/ft-run.json",
    "out/report.html",
    "copied/01-a.verdict.md",
  ];
  const kept = ["suite/STATE.md", "suite/scenarios/01-a/spec.md", "STATE.md", "reports/sales.csv", "outline.md"];
  const fixtures = ["suite/fixtures/a/old.verdict.md", "suite/scenarios/01-a/fixture/scenarios/x/expected.md"];
  expect(withheldPaths([...withheld, ...kept, ...fixtures])).toEqual(withheld);
});
