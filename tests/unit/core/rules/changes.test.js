import { expect, it } from "vitest";
import { layoutOf } from "../../../../src/core/formats/layout.ts";
import { Changes } from "../../../../src/core/rules/changes.ts";

/** Oldest first, each commit as the new blob ids by path. A commit's id is its index. */
function changesOf(commits, merge) {
  const tree = {};
  const logged = commits.map((files, at) => {
    const changes = Object.entries(files).map(([path, after]) => ({ path, mode: "100644", before: tree[path], after }));
    Object.assign(tree, files);
    return { id: `c${at}`, merges: `c${at}` === merge, changes };
  });
  return new Changes(logged.reverse(), layoutOf("."));
}

const SPEC = "scenarios/01/spec.md";

it("lists the frozen files that differ from what they were at the turn", () => {
  const commits = [
    { [SPEC]: "1", "ft.yaml": "1", "fixtures/gone": "1" },
    { "fixtures/early": "1" },
    { [SPEC]: "2", "ft.yaml": "2", "scenarios/02/spec.md": "1", "STATE.md": "1", "recipients.txt": "1" },
    { [SPEC]: "3", "ft.yaml": "1", "fixtures/gone": undefined },
  ];
  const changed = ["fixtures/gone", "recipients.txt", SPEC];
  expect(changesOf(commits).changedSince("c1", "01").sort()).toEqual(changed);
  expect(changesOf(commits, "c1").changedSince("c1", "01").sort()).toEqual(["fixtures/early", ...changed]);
  expect(changesOf(commits).changedSince("unknown", "03")).toContain("ft.yaml");
  expect(changesOf([{}]).changedSince("c0", "01")).toEqual([]);
});

it("takes no report of an earlier run for this one's", () => {
  const changes = changesOf([{ old: "1" }, { squashed: "1" }, { fresh: "1" }, { fresh: "2" }]);
  const written = (run) => ["old", "squashed", "fresh"].map((path) => changes.writtenIn(path, run)?.commit);
  expect(written({ opened: "c1" })).toEqual([undefined, undefined, "c3"]);
  expect(written({ opened: "c1", handoff: {} })).toEqual([undefined, "c1", "c3"]);
  expect(written({})).toEqual(["c0", "c1", "c3"]);
});

it("shows a folder as it was at a commit", () => {
  const changes = changesOf([
    { "fixtures/a/x": "1", "fixtures/a/y": "1", "fixtures/ab/x": "1" },
    { "fixtures/a/y": undefined },
    { "fixtures/a/x": "2", "fixtures/a/z": "1" },
    { "fixtures/ab/x": "2" },
  ]);
  expect(changes.filesAt("c1", "fixtures/a")).toEqual([{ path: "fixtures/a/x", mode: "100644", id: "1" }]);
  expect(["c1", "c2"].map((commit) => changes.idAt(commit, "fixtures/a/z"))).toEqual([undefined, "1"]);
  const folders = ["fixtures/a", "fixtures", "scenarios/01"];
  expect(folders.map((folder) => changes.lastChangeOf(folder))).toEqual(["c2", "c3", undefined]);
  expect(changesOf([{ "fixtures/a": "1", "fixtures/b": "1" }, { "fixtures/a": "2" }]).lastChangeOf("fixtures")).toBe(
    "c1",
  );
  expect(changesOf([{ "fixtures/a": "1", "fixtures/b": "1" }, { "fixtures/b": "2" }]).lastChangeOf("fixtures")).toBe(
    "c1",
  );
  expect(changesOf([{ "fixtures/link": "1" }]).filesAt("c0", "fixtures/link/through")).toHaveLength(1);
  expect([changes.has("c3"), changes.has("c4")]).toEqual([true, false]);
});
