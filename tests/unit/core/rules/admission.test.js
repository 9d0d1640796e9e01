import { expect, it } from "vitest";
import { layoutOf } from "../../../../src/core/formats/layout.ts";
import { fenced } from "../../../../src/core/formats/markdown.ts";
import { admitEvidence, settingFrom } from "../../../../src/core/rules/admission.ts";

const HANDOFF = { id: "h1", tier: "live", target: "cli", backend: "openai", commit: "c1" };
const FT = { format: 1, scenario: "01", handoff: "h1", tier: "live", target: "cli", backend: "openai", commit: "c1" };
const envelope = (ft, status = "completed") => ({ ft: { ...FT, ...ft }, run: { status, problems: [] } });

function admit({ raws = [envelope()], report = {}, ...rest }) {
  const text = fenced("json", JSON.stringify({ assertions: [{ id: "A1" }], ...report }));
  const files = { "reports/01.report.md": report && text, ...raws.map((raw) => raw && JSON.stringify(raw)) };
  return admitEvidence({
    layout: layoutOf("."),
    slug: "01",
    ids: ["A1"],
    run: { handoff: HANDOFF },
    rows: new Set(["01", "02"]),
    rawFiles: raws.map((_, at) => ({ rawName: `raw${at}`, path: String(at) })),
    read: (path) => (files[path] ? Buffer.from(files[path]) : undefined),
    ...rest,
  });
}

it.each([
  ["a reclaimed row", { run: { handoff: HANDOFF, reclaimed: true } }, "reclaimed handoff h1"],
  ["another row's report", { report: { scenario: "02" } }, "the report is about 02"],
  ["a report on another handoff", { report: { handoff: "h0" } }, "answers handoff h0, but this run is handoff h1"],
  ["a second raw file of another handoff", { raws: [envelope(), envelope({ handoff: "h0" })] }, "answers handoff h0"],
  ["a raw file of no handoff", { raws: [envelope({ handoff: undefined })] }, "answers no recorded handoff"],
  ["a handoff that no longer stands", { run: {} }, "no longer stands"],
  ["another scenario", { raws: [envelope({ scenario: "02" })] }, "from the scenario 02"],
  ["another tier", { raws: [envelope({ tier: "stub" })] }, "the tier stub"],
  ["another target", { raws: [envelope({ target: "web" })] }, "the target web"],
  ["another backend", { raws: [envelope({ backend: "gemini" })] }, "the backend gemini"],
  ["another commit", { raws: [envelope({ commit: "c0" })] }, "the commit c0"],
  ["a blocked run beside a sound one", { raws: [envelope(), envelope({}, "blocked")] }, "was blocked"],
  ["a raw file that is gone", { raws: [null] }, "0"],
  ["a missing report", { report: null }, "has no assertion fence"],
  ["a report that lacks an ID", { ids: ["A1", "A2"] }, "lacks A2"],
])("refuses %s", (_, given, why) => {
  expect(admit(given)).toEqual(expect.stringContaining(why));
});

it.each([
  ["the answer to the handoff", {}],
  ["a report that names its row and handoff", { report: { scenario: "01", handoff: "h1" } }],
  ["a report that names no row", { report: { scenario: "the first one" } }],
  ["a run of no one commit", { raws: [envelope({ commit: undefined })] }],
  ["a failed run", { raws: [envelope({}, "failed")] }],
  ["a backend that was left open", { run: { handoff: { ...HANDOFF, backend: undefined } } }],
  ["a turn given by hand", { run: {}, raws: [envelope({ handoff: undefined })] }],
  ["a run that history cannot show", { run: undefined, raws: [envelope({ handoff: "h0" })] }],
  ["any report for a person", { report: null, anyReport: true, rows: undefined }],
])("admits %s", (_, given) => {
  expect(admit(given)).toMatchObject({ provenance: { scenario: "01" }, report: { claims: expect.any(Map) } });
});

it("admits evidence made by hand, with no provenance", () => {
  expect(admit({ raws: [{ ok: 1 }] })).toMatchObject({ raws: new Map([["raw0", { ok: 1 }]]), provenance: undefined });
});

it("takes the tier and the backend each from the first source that names it", () => {
  const sources = [undefined, { tier: "live" }, { tier: "stub", backend: "gemini" }, { backend: "openai" }];
  expect(settingFrom(...sources)).toEqual({ tier: "live", backend: "gemini" });
  expect(settingFrom({ backend: "openai" }, { tier: "stub" }).tier).toBe("stub");
  expect(settingFrom(undefined)).toEqual({ tier: "scripted", backend: undefined });
});
