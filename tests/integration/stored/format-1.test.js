import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parseHandoff } from "../../../src/suite/handoff.ts";
import { placeAt, SUITE, scratchFolder } from "../../support/repos.js";

// Written by ft 0.1.0's bridge, exec and verdict. Users hold such files, so never edit them: add a folder for a new format.
const STORED = new URL("../../stored/format-1/", import.meta.url);

it("a suite stored in format 1 still opens", async () => {
  const place = placeAt(scratchFolder(), scratchFolder());
  cpSync(STORED, join(place.root, SUITE), { recursive: true });
  const runs = await Promise.all([
    place.ft("status", "--json"),
    place.ft("show", "01"),
    place.ft("lint", "--json"),
    place.ft("report", "--format", "markdown"),
  ]);
  expect(runs.map(({ exitCode, stderr }) => [exitCode, stderr])).toEqual(Array(4).fill([0, ""]));
  const [status, show, lint, report] = runs;
  const assertions = ["A1", "A2"].map((id) => ({ id, status: "OK" }));
  expect(status.json.scenarios).toMatchObject([{ slug: "01-note", status: "OK", notes: [], assertions }]);
  expect(show.stdout).toContain("The word is ftk5f259a4a39b3.");
  expect(lint.json).toEqual({ findings: [], unchecked: [] });
  expect(report.stdout).toMatch(/01-note.*OK|OK.*01-note/);
});

it("its handoff still parses", () => {
  expect(parseHandoff(readFileSync(new URL("handoff.json", STORED)), "handoff.json")).toMatchObject({
    id: "hbf3d3770b473",
    target: "reader",
    tier: "scripted",
    rows: ["01-note"],
    frozen: { [`${SUITE}/ft.yaml`]: "8fb6badc0bf5aa2b9d647e048707d1157c078a4f" },
  });
});
