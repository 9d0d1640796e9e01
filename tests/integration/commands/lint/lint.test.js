import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../../../src/util/package.ts";
import {
  createRepos,
  handMadeArtifacts,
  placeAt,
  SUITE,
  scenarioFiles,
  scratchFolder,
  stateFile,
  suiteFiles,
} from "../../../support/repos.js";

function project(files) {
  const folder = scratchFolder();
  const place = placeAt(join(folder, "project"), join(folder, "home"));
  place.write(files);
  return place;
}

const checks = (...entries) => `\`\`\`yaml checks\n${entries.map((entry) => `- ${entry}\n`).join("")}\`\`\`\n`;

test("each fault is named with its file, line and ID, and no criterion is quoted", async () => {
  const verdict = "| ID | Status | Notes |\n| - | - | - |\n| A1 | OK | seen |\n";
  const rows = { "01-ids": "pending", "02-gone": "pending", "03-bare": "OK", "04-part": "OK", "05-key": "pending" };
  const place = project({
    ...scenarioFiles("01-ids", { ids: ["A1", "A2"], expected: "- **A1.** zebra\n- **A3.** zebra\n" }),
    ...scenarioFiles("03-bare"),
    ...scenarioFiles("04-part", { ids: ["A1", "A2"], expected: "- **A1-A2.** zebra\n" }),
    ...scenarioFiles("05-key", { expected: checks("{ id: A1, path: $.zebra, zebra: 1 }") }),
    ...scenarioFiles("06-rowless", { steps: "- walk: far" }),
    [`${SUITE}/STATE.md`]: stateFile(rows),
    [`${SUITE}/reports/04-part.verdict.md`]: verdict,
  });
  const { exitCode, json, all } = await place.ft("lint", "--json");
  expect(exitCode).toBe(1);
  expect(json.findings.map(({ slug, file, line, id }) => [slug, file.split("/").at(-1), line, id])).toEqual([
    ["01-ids", "spec.md", 16, "A2"],
    ["01-ids", "expected.md", 2, "A3"],
    ["02-gone", "STATE.md", 9, undefined],
    ["03-bare", "STATE.md", 10, undefined],
    ["04-part", "04-part.verdict.md", undefined, "A2"],
    ["05-key", "expected.md", 2, undefined],
    ["06-rowless", "spec.md", 4, undefined],
  ]);
  expect(all).not.toContain("zebra");
});

test("the criteria of a row that is out stay unopened", async () => {
  const { leader } = createRepos(suiteFiles({ "01-answer": { expected: checks("{ id: A1 }") } }));
  await leader.ft("bridge", "01");
  const [plain, proving] = await Promise.all([leader.ft("lint"), leader.ft("lint", "--prove")]);
  expect(plain).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("not checked: it is handed over") });
  expect(proving.exitCode).toBe(4);
});

test.each([
  ["CRLF and a BOM", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
])("files saved with %s are proved like clean ones", async (_, save) => {
  const files = { ...suiteFiles(), ...handMadeArtifacts("01-answer") };
  const place = project(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, save(text)])));
  expect(await place.ft("lint", "--prove", "--json")).toMatchObject({ exitCode: 0, json: { proved: 1 }, stderr: "" });
});

test("--prove runs a suite that has no evidence, and finds its weak check without quoting it", async () => {
  const expected = checks(
    "{ id: A1, path: $.steps.ask.json, equals: 42 }",
    "{ id: A1, path: $.steps.ask.stdout, matches: '(zebra)?' }",
  );
  const { exitCode, json, all } = await project(suiteFiles({ "01-answer": { expected } })).ft(
    "lint",
    "--prove",
    "--json",
  );
  expect(exitCode).toBe(1);
  expect(json).toMatchObject({ proved: 1, findings: [{ slug: "01-answer", id: "A1", line: 3, kind: "cannot-fail" }] });
  expect(all).not.toContain("zebra");
});

test("--evidence takes each column of a kept run, and failing evidence proves nothing", async () => {
  const raw = (json) => JSON.stringify({ steps: { ask: { json } } });
  const place = project({ ...suiteFiles(), "out/a/01-answer.raw.json": raw(41), "out/b/01-answer.raw.json": raw(42) });
  const prove = (folder) => place.ft("lint", "--prove", "--evidence", folder);
  const [both, failing, missing] = await Promise.all(["out", "out/a", "nowhere"].map(prove));
  expect(both).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("1 check proved") });
  expect(failing).toMatchObject({ exitCode: 4, stdout: expect.stringContaining("1 check failing on this evidence") });
  expect(missing).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("holds no raw file") });
});

test("every check of the MCP example can fail", async () => {
  const { exitCode, json } = await project({}).ft(
    "lint",
    "--prove",
    "--json",
    "--dir",
    join(PACKAGE_ROOT, "examples/mcp-server"),
  );
  expect(json).toMatchObject({ findings: [], warnings: [], unproved: [], unchecked: [] });
  expect(json.proved).toBeGreaterThan(20);
  expect(exitCode).toBe(0);
});
