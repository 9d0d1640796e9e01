import { describe, expect, it } from "vitest";
import { blobId } from "../../../../src/core/formats/blob.ts";
import { groupReportFiles, layoutOf } from "../../../../src/core/formats/layout.ts";
import { fenced } from "../../../../src/core/formats/markdown.ts";
import { parseSpec } from "../../../../src/core/formats/spec.ts";
import { Changes } from "../../../../src/core/rules/changes.ts";
import { indexFiles, inputsOf } from "../../../../src/core/rules/inputs.ts";
import { assess, findChangedInput } from "../../../../src/core/rules/standing.ts";

const layout = layoutOf("suite");
const [SPEC, CRITERIA, SCRIPT, REPLAY] = ["spec.md", "expected.md", "script.yaml", "replay.yaml"].map(
  (name) => `scenarios/01/${name}`,
);
const [SEALED, RAW, VERDICT] = [`${CRITERIA}.age`, "reports/01.raw.json", "reports/01.verdict.md"];

const declaring = (...ids) => fenced("json", JSON.stringify({ assertions: ids.map((id) => ({ id })) }));
const specOf = (steps) => `${fenced("yaml steps", steps)}\n\n${declaring("A1")}\n`;
const configOf = (more = "", cli = "a", web = "b") => `targets: { cli: ${cli}, web: ${web} }\n${more}`;
const FILES = {
  "ft.yaml": configOf(),
  "fixtures/shop/stock": "3\n",
  "fixtures/shop/till": "0\n",
  "fixtures/other/x": "1\n",
  "scenarios/01/fixture/own": "1\n",
  [SPEC]: specOf("- fixture: shop"),
  [CRITERIA]: "A1 holds\n",
  [SCRIPT]: "- say: 3.10\n",
  [RAW]: "{}\n",
};

/** A file is its text, or `{ link }`, or `{ program }`. */
const bytesOf = (file) => Buffer.from(typeof file === "string" ? file : (file.link ?? file.program));
const idOf = (file, like = "") => (file === undefined ? undefined : blobId(bytesOf(file), like));
const modeOf = (file) => (file?.program ? "100755" : typeof file === "object" ? "120000" : "100644");

/** The suite after these commits, oldest first. A commit's id is its index. */
function viewOf(commits, overrides) {
  const [tree, blobs] = [new Map(), new Map()];
  const log = commits.map((files, at) => {
    const changes = Object.entries(files).map(([name, file]) => {
      const path = layout.file(name);
      const change = { path, mode: modeOf(file), before: idOf(tree.get(path)), after: idOf(file) };
      if (file === undefined) tree.delete(path);
      else tree.set(path, file);
      if (file !== undefined) blobs.set(change.after, bytesOf(file));
      return change;
    });
    return { id: `c${at}`, merges: false, changes };
  });
  const history = new Changes(log.reverse(), layout);
  const files = [...tree].map(([path, file]) => ({ path, mode: modeOf(file), id: idOf(file) }));
  return {
    layout,
    seals: { scenarios: {} },
    idOf: (path, like) => idOf(tree.get(path), like),
    read: (path) => (tree.has(path) ? bytesOf(tree.get(path)) : undefined),
    blob: (id) => blobs.get(id),
    hasFolder: () => true,
    reportFiles: (slug) => groupReportFiles(tree.keys(), layout, new Set([slug])).get(slug) ?? [],
    filesUnder: indexFiles(files, layout),
    mayHold: (path) => files.some((file) => file.path.startsWith(path) || path.startsWith(file.path)),
    history: () => history,
    ...overrides,
  };
}

const table = (status = "OK") => `| ID | Status |\n| --- | --- |\n| A1 | ${status} |\n`;

function verdictOn(files, { listsInputs = true, like = "", ...facts } = {}) {
  const view = viewOf([files]);
  const record = {
    format: 1,
    outcome: "OK",
    tier: "scripted",
    target: "cli",
    evidenceCommit: "c0",
    spec: idOf(files[SPEC], like),
    criteria: idOf(files[SEALED] ?? files[CRITERIA], like),
    raws: { "": idOf(files[RAW], like) },
    ...facts,
  };
  const source = { ...view, readLink: ({ id }) => view.blob(id), config: view.read(layout.config) };
  if (listsInputs) record.inputs = inputsOf("01", parseSpec(bytesOf(files[SPEC]), SPEC), record, source);
  return `${table()}\n${fenced("json ft-verdict", JSON.stringify(record))}\n`;
}

const standingOf = (commits, { status = "OK", view, options } = {}) =>
  assess({ slug: "01", status }, viewOf(commits, view), options).standing;
const flagsOf = (...given) =>
  Object.entries(standingOf(...given))
    .flatMap(([flag, value]) => (value === true ? flag : []))
    .join();

const FIXTURE = { "fixtures/other/x": "2\n" };
const steps = (text, more) => ({ [SPEC]: specOf(text), ...more });
const BY_HAND = { [SPEC]: `Use the shop.\n\n${declaring("A1")}\n` };

describe.each([
  ["ft", (files) => verdictOn(files)],
  ["an older ft", (files) => verdictOn(files, { listsInputs: false })],
  ["hand", () => table()],
])("a verdict written by %s", (_, write) => {
  const flagsAfter = (edit, start) => {
    const files = { ...FILES, ...start };
    return flagsOf([files, { [VERDICT]: write(files) }, edit]);
  };

  it.each([
    ["the spec", { [SPEC]: specOf("- fixture: shop # and more") }],
    ["the spec's IDs", { [SPEC]: declaring("A1", "A2") }],
    ["the spec's syntax", { [SPEC]: declaring("?") }],
    ["the spec's presence", { [SPEC]: undefined }],
    ["the criteria", { [CRITERIA]: "A1 is hard\n" }],
    ["the criteria's presence", { [CRITERIA]: undefined }],
    ["sealed criteria beside the plain", { [SEALED]: "age" }],
    ["sealed criteria", { [SEALED]: "other" }, { [SEALED]: "age", [CRITERIA]: undefined }],
    ["a number's spelling in the script", { [SCRIPT]: "- say: 3.1\n" }],
    ["a value's type in the script", { [SCRIPT]: '- say: "3.10"\n' }],
    ["the script's presence", { [SCRIPT]: undefined }],
    ["a script that is new", { [SCRIPT]: "- say: 1\n" }, { [SCRIPT]: undefined }],
    ["a script that is a map", { [SCRIPT]: "install: 2\n" }, { [SCRIPT]: "install: 1\n" }],
    ["a script that never parsed", { [SCRIPT]: "[b" }, { [SCRIPT]: "[a" }],
    ["the row's target", { "ft.yaml": configOf("", "z") }],
    ["an unknown key of ft.yaml", { "ft.yaml": configOf("novel: 1") }],
    ["targets that are no map", { "ft.yaml": "targets: b" }, { "ft.yaml": "targets: a" }],
    ["a fixture", { "fixtures/shop/stock": "4\n" }],
    ["a fixture's line ends", { "fixtures/shop/stock": "3\r\n" }],
    ["a fixture's mode", { "fixtures/shop/stock": { program: "3\n" } }],
    ["a fixture's name", { "fixtures/shop/stock": undefined, "fixtures/shop/stick": "3\n" }],
    ["the scenario's own fixture", { "scenarios/01/fixture/own": "2\n" }],
    ["a fixture's presence", { "scenarios/01/fixture/own": undefined }],
    ["a fixture that is new", { "scenarios/01/fixture/own": "1\n" }, { "scenarios/01/fixture/own": undefined }],
    ...["spec.md", "scenarios/01/spec.md", "my.DS_Store", "Thumbs.db.txt"].map((name) => [
      `a fixture named ${name}`,
      { [`scenarios/01/fixture/${name}`]: "1" },
    ]),
    ...["spec.md.in", "my-expected.md", "expected.md.d/x"].map((name) => [
      `${name} beside a spec with no steps`,
      { [`scenarios/01/${name}`]: "1" },
      BY_HAND,
    ]),
    ["a fixture that prose names", { "fixtures/shop/stock": "4\n" }, BY_HAND],
    ["the model of a spec with no steps", { "ft.yaml": configOf("llm: b") }, BY_HAND],
    ...[
      "- run: ${suite}",
      "- run: sh fixtures/shop/go",
      "- run: ls a/fixtures",
      "- fixture: ${name}",
      "- fixture: x-${name}",
      "- { 'fixture': *name }",
      "- fixture: ../x",
      '- { "fixture":"../x" }',
      "- fixture:  '../x'",
      "- run: echo '#' other",
      "# first\n- fixture: other",
    ].map((text) => [`any fixture under ${text}`, FIXTURE, steps(text)]),
    ["any fixture where ft.yaml names the folder", FIXTURE, { "ft.yaml": configOf("", "fixtures/shop/go") }],
    ["a file beside a program run in place", { "scenarios/01/go.sh": "2" }, steps("- run: ${suite}")],
    ["another scenario's file", { "scenarios/02-b.c/x": "2" }, steps("- run: cat scenarios/02-b.c/x")],
    ["a folder of the suite", { "data-1.x/x": "2" }, steps("- run: cat ${suite}/data-1.x/x")],
    ["a folder that starts with a digit", { "2/x": "2" }, steps("- run: cat ${suite}/2/x")],
    ["a scenario that starts with a letter", { "scenarios/b/x": "2" }, steps("- run: cat scenarios/b/x")],
    ["what a link leads to", FIXTURE, { "fixtures/shop/to": { link: "../other/" } }],
    ["a hidden folder that a link leads to", { ".data/x": "2" }, { "fixtures/shop/to": { link: "../../.data" } }],
    ["a folder that ends in a dot", { "data./x": "2" }, { "fixtures/shop/to": { link: "../../data." } }],
    [
      "what a link in place of fixtures leads to",
      { "data/shop/x": "2" },
      {
        ...Object.fromEntries(
          Object.keys(FILES).flatMap((path) => (/^fixtures/.test(path) ? [[path, undefined]] : [])),
        ),
        fixtures: { link: "data" },
      },
    ],
  ])("is stale after a change to %s", (_, edit, start) => {
    expect(flagsAfter({}, start)).toBe("");
    expect(flagsAfter(edit, start)).toBe("stale");
  });

  it.each([
    ["line ends", { [SPEC]: FILES[SPEC].replaceAll("\n", "\r\n"), [CRITERIA]: "A1 holds\r" }],
    ["an encoding's mark", { [CRITERIA]: "\ufeffA1 holds\n" }],
    ["a comment", { [SCRIPT]: "# why\n- say: 3.10\n", "ft.yaml": configOf("# fixtures/other") }],
    ["the order of ft.yaml", { "ft.yaml": "b: 1\nc: 1\na: 1" }, { "ft.yaml": "c: 1\na: 1\nb: 1" }],
    ["keys that no run reads", { "ft.yaml": configOf("install: a\nthresholds: b\nllm: c") }],
    ["another fixture", FIXTURE, steps("  # other\n- fixture: shop")],
    ["a file manager's litter", { "fixtures/shop/.DS_Store": "1" }],
    ["a note beside the spec", { "scenarios/01/notes.md": "1" }],
    ["an editor's copy of the criteria", { "scenarios/01/.expected.md.swp": "1" }, BY_HAND],
  ])("stands after a change to %s", (_, edit, start) => {
    expect(flagsAfter(edit, start)).toBe("");
  });
});

it.each([
  ["another target", { "ft.yaml": configOf("", "a", "z") }, {}, ""],
  ["the live model", { "ft.yaml": configOf("live: z") }, {}, ""],
  ["the live model", { "ft.yaml": configOf("live: z") }, { tier: "stub" }, ""],
  ["the live model", { "ft.yaml": configOf("live: z") }, { tier: "live" }, "stale"],
  ["the judge", { "ft.yaml": configOf("llm: z") }, { judge: "m" }, "stale"],
  ["the recording", { [REPLAY]: "- 1" }, {}, ""],
  ["the recording", { [REPLAY]: "- 1" }, { tier: "replay" }, "stale"],
  ["the evidence", { [RAW]: "[]" }, {}, "unsupported"],
  ["a second raw file", {}, { raws: { "": idOf(FILES[RAW]), guest: idOf("{}") } }, "unsupported"],
  ["nothing, under SHA-256", {}, { like: "0".repeat(64) }, ""],
  ["nothing, with no spec on record", {}, { spec: null }, "stale"],
  ["nothing, with another outcome on record", {}, { outcome: "FAIL" }, "unsupported"],
])("weighs a change to %s by how the row was run", (_, edit, facts, flags) => {
  for (const listsInputs of [true, false])
    expect(flagsOf([FILES, { [VERDICT]: verdictOn(FILES, { ...facts, listsInputs }) }, edit])).toBe(flags);
});

const JUDGED = [FILES, { [VERDICT]: verdictOn(FILES) }];
const JUDGED_BY_HAND = [FILES, { [VERDICT]: table() }];

it.each([{ [REPLAY]: "- 1" }, { "ft.yaml": configOf("", "a", "z") }, { "ft.yaml": configOf("live: z") }])(
  "counts %j against a verdict that does not say how it was run",
  (edit) => expect(flagsOf([...JUDGED_BY_HAND, edit])).toBe("stale"),
);

it("goes by the record alone in a clone with no history", () => {
  const view = { history: () => undefined, blob: () => undefined, mayHold: undefined };
  expect(flagsOf([...JUDGED, { [CRITERIA]: "A1 holds\r\n" }], { view })).toBe("");
  for (const edit of [{ [SCRIPT]: undefined }, { [SCRIPT]: "# emptied" }, { "scenarios/01/fixture/own": undefined }])
    expect(flagsOf([...JUDGED, edit], { view })).toBe("stale");
  const bare = { ...FILES, "scenarios/01/fixture/own": undefined };
  expect(flagsOf([FILES, { [VERDICT]: verdictOn(bare) }], { view })).toBe("stale");
  expect(flagsOf(JUDGED_BY_HAND, { view })).toBe("");
  expect(flagsOf([...JUDGED_BY_HAND, { [SPEC]: declaring("A1", "A2") }], { view })).toBe("stale");
  expect(flagsOf([...JUDGED_BY_HAND, { [SPEC]: declaring("?") }], { view })).toBe("stale");
  const twoRows = { [SPEC]: declaring("A1", "A2"), [VERDICT]: `${table()}| A2 | OK |\n` };
  expect(flagsOf([FILES, twoRows], { view })).toBe("");
});

it("dates an older verdict's inputs from its evidence, or else from the verdict", () => {
  const edit = { "fixtures/shop/stock": "4\n" };
  const older = (evidenceCommit) => ({ [VERDICT]: verdictOn(FILES, { listsInputs: false, evidenceCommit }) });
  expect(flagsOf([FILES, edit, older("c0")])).toBe("stale");
  expect(flagsOf([FILES, older("amended away")])).toBe("");
  expect(flagsOf([FILES, older("amended away"), edit])).toBe("stale");
  expect(findChangedInput(viewOf([FILES, edit]), "01", undefined, "c0")).toBe("fixtures/shop");
});

it("dates a hand-written verdict from its judgement, and not from a later touch", () => {
  const edited = [...JUDGED_BY_HAND, { [CRITERIA]: "harder" }];
  expect(flagsOf([...edited, { [VERDICT]: table().replaceAll("\n", "\r\n") }])).toBe("stale");
  const diagnosed = { [VERDICT]: `${table()}\n## Proposed actions\n\n> Mend it.\n` };
  expect(flagsOf([...edited, diagnosed])).toBe("stale");
  expect(flagsOf([...edited, { [VERDICT]: `${table()}\nLooked again.\n` }])).toBe("");
  expect(flagsOf([...edited, { [VERDICT]: undefined }, { [VERDICT]: table() }])).toBe("");
});

it("is stale when criteria are written after a verdict that had none", () => {
  const commits = [{ ...FILES, [CRITERIA]: undefined }, { [VERDICT]: table() }];
  expect([flagsOf(commits), flagsOf([...commits, { [CRITERIA]: "new" }])]).toEqual(["", "stale"]);
});

it("stands when the same criteria are sealed anew", () => {
  const seals = { scenarios: { "01": { same: [idOf(FILES[CRITERIA]), idOf("age")] } } };
  expect(flagsOf([...JUDGED, { [CRITERIA]: undefined, [SEALED]: "age" }], { view: { seals } })).toBe("");
});

it.each([
  ["no verdict", {}, "OK", "unsupported"],
  ["a verdict that fails", { [VERDICT]: table("FAIL") }, "OK", "unsupported"],
  ["a verdict that is blocked", { [VERDICT]: table("BLOCKED") }, "OK", "unsupported"],
  ["a table edited beside its record", { [VERDICT]: verdictOn(FILES).replace("| OK", "| FAIL") }, "OK", "unsupported"],
  ["a record that cannot be read", { [VERDICT]: verdictOn(FILES, { format: 99 }) }, "OK", "unsupported"],
  ["no verdict", {}, "done", ""],
  ["an earlier run's verdict", { [VERDICT]: table("FAIL") }, "done", ""],
  ["an earlier run's verdict", { [VERDICT]: table("FAIL") }, "pending", ""],
  ["a verdict that is blocked", { [VERDICT]: table("BLOCKED") }, "done", "blocked"],
])("weighs %s against the row", (_, files, status, flags) => {
  expect(flagsOf([FILES, files], { status })).toBe(flags);
});

it("lets a blocked verdict lapse only when new evidence comes", () => {
  const blocked = [{ ...FILES, "reports/01.report.md": "1" }, { [VERDICT]: table("BLOCKED") }];
  const after = (edit, view) => flagsOf([...blocked, edit], { status: "done", view });
  expect([after({ [RAW]: "[]" }), after({ [`${VERDICT}.age`]: "1" })]).toEqual(["", "blocked"]);
  expect(after({}, { history: () => undefined })).toBe("blocked");
});

it("names a missing folder, a warning and the tested commit", () => {
  expect(flagsOf(JUDGED, { view: { hasFolder: () => false } })).toBe("missingFolder");
  const view = viewOf([FILES, { [VERDICT]: verdictOn(FILES, { warnings: ["unread"], testedCommit: "c0" }) }]);
  expect(assess({ slug: "01", status: "OK" }, view)).toMatchObject({
    standing: { warnings: ["unread"], notes: ["its verdict has a warning"], assertions: [{ id: "A1" }] },
    testedCommit: "c0",
  });
  expect(standingOf(JUDGED).notes).toEqual([]);
});

it("looks only at the verdict and evidence of a run that is kept away from its suite", () => {
  const options = { withSuite: false };
  expect(flagsOf([...JUDGED, { [SPEC]: undefined, [RAW]: "[]" }], { options })).toBe("unsupported");
});
