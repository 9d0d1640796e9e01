import { expect, it } from "vitest";
import { layoutOf } from "../../../../src/core/formats/layout.ts";
import { editedMidRun, frozenIds, mayBeOut } from "../../../../src/core/rules/freeze.ts";

const layout = layoutOf(".");
const handoff = { frozen: frozenIds((path) => `id of ${path}`, layout, ["01", "02"]) };

function edited(paths, changed, facts) {
  const idOf = (path) => (paths.includes(path) ? "another" : `id of ${path}`);
  return editedMidRun("01", { layout, handoff, idOf, sealed: false, changed: () => changed, ...facts });
}

it.each(["ft.yaml", "fixtures", "scenarios/01"])("names an edit of %s even where history shows none", (path) => {
  expect(edited([path], [])).toEqual([path]);
});

it("names the files of an edited folder, and none that the ids show to be restored", () => {
  expect(edited(["fixtures"], ["fixtures/a", "fixtures-old/a", "ft.yaml"])).toEqual(["fixtures/a"]);
});

it("leaves other scenarios free, and the keys unless the scenario is sealed", () => {
  expect(edited(["scenarios/02", "recipients.txt"], [])).toEqual([]);
  expect(edited(["recipients.txt"], [], { sealed: true })).toEqual(["recipients.txt"]);
});

it("goes by history when the turn was given by hand", () => {
  const changed = ["ft.yaml", "scenarios/01/spec.md", "scenarios/011/spec.md"];
  expect(edited([], changed, { handoff: undefined })).toEqual(["ft.yaml", "scenarios/01/spec.md"]);
});

it.each([
  ["executor", "pending", undefined, true],
  ["executor", "done", undefined, true],
  ["executor", "OK", { rows: ["01"] }, false],
  ["leader", "pending", { rows: ["01"] }, true],
  ["leader", "pending", { rows: ["01"], void: ["01"] }, false],
  ["leader", "pending", { rows: ["02"] }, false],
  ["leader", "pending", undefined, false],
  ["leader", "done", { rows: ["01"] }, false],
])("with the %s, a row that is %s under %j may be out: %s", (holder, status, handoff, out) => {
  expect(mayBeOut({ slug: "01", status }, { holder, handoff })).toBe(out);
});
