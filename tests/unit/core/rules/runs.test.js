import { expect, it } from "vitest";
import { findRuns, isOut, keyOf } from "../../../../src/core/rules/runs.ts";

const HANDOFFS = {
  A: { id: "A", rows: ["a"] },
  AB: { id: "AB", rows: ["a", "b"] },
  "AB-void": { id: "AB", rows: ["a", "b"], void: ["a"] },
  B: { id: "B", rows: ["b"] },
  again: { id: "again", rows: ["a"] },
};

/** Oldest first, as "holder, status of a, handoff". A commit's id is its index, and `?` cannot be read. */
const momentsOf = (history) =>
  history
    .split(", ")
    .map((moment, at) => {
      const [holder, status, handoff] = moment.split(" ");
      const rows = new Map(status === "none" ? [] : [["a", { status }]]);
      const state = holder === "?" ? undefined : { holder: holder === "E" ? "executor" : "leader", rows };
      return { commit: `c${at}`, state, handoff: HANDOFFS[handoff] };
    })
    .reverse();

it.each([
  // The history, then the row's handoff, turn and opening, and the handoff that stands.
  ["L pending, E pending A, L done A", "A c1 c1 A"],
  ["E pending A", "A c0 c0 A"],
  ["L pending, E pending, L done", "- c1 c1 -"],
  ["L pending, E pending, E pending, E done", "- c1 c1 -"],
  ["L pending, E pending A, ?, E pending A, L done A", "A c1 c1 A"],
  ["E pending A, L OK A, L pending A, E pending again, L done again", "again c3 c3 again"],
  ["L pending, E pending A, E pending again, L done again", "again c2 c2 again"],
  ["E pending A, L OK A, L pending A, E pending A, L done A", "- c3 c3 -"],
  ["L pending, E pending A, L pending A, E pending, L done", "- c3 c3 -"],
  ["L pending, E pending A, L OK A, L pending A", "- c1 c3 A"],
  ["L pending, E pending A, L OK A, L pending A, L done A", "- - c3 A"],
  ["L OK, E OK, L OK, L pending, L done", "- c1 c3 -"],
  ["L OK, E OK B, E pending B, L done B", "- c2 c2 B"],
  ["L none, E none, E pending", "- c2 c2 -"],
  ["L OK, E pending B, L done B", "- c1 c1 B"],
  ["L pending, E pending AB, L pending AB, E pending B, L done B", "AB c1 c1 B"],
  ["L pending, E pending AB, L pending AB, E pending B", "- c3 c3 B"],
  ["L pending, E pending A, L done A, E done B", "A c1 c1 B"],
  ["L pending, E pending A, L done A, E done", "A c1 c1 -"],
  ["L pending, E done A", "A c1 c1 A"],
  ["L pending, L done", "- - c0 -"],
])("reads %s", (history, wanted) => {
  const { bySlug, current, settled } = findRuns(["a"], momentsOf(history), true);
  const { handoff, turn, opened, reclaimed } = bySlug.get("a");
  expect([handoff?.id, turn, opened, current?.id].map((one) => one ?? "-").join(" ")).toBe(wanted);
  expect([settled, Boolean(reclaimed)]).toEqual([true, false]);
});

it("learns of a reclaim from the handoff's newest version", () => {
  const runs = findRuns(["a", "b"], momentsOf("L pending, E pending AB, L pending AB-void, L done AB-void"), true);
  expect(["a", "b"].map((slug) => runs.bySlug.get(slug).reclaimed)).toEqual([true, false]);
  expect(["a", "b"].map((slug) => isOut(runs, slug))).toEqual([false, true]);
});

it("is settled by part of a history only when it holds the turn", () => {
  expect(findRuns(["a"], momentsOf("L pending, E pending A, L done A"), false).settled).toBe(true);
  expect(findRuns(["a"], momentsOf("E pending A, L done A"), false).settled).toBe(false);
  expect(findRuns(["a"], momentsOf("L pending, E pending A, L done A, E done B"), false).bySlug.get("a").turn).toBe(
    "c1",
  );
  expect(findRuns([], momentsOf("L pending, E pending A, L done A, L OK A"), false).current).toBe(HANDOFFS.A);
  expect(findRuns(["a"], [], true).bySlug.get("a")).toEqual({});
});

it("lets out only the rows of the handoff, or any when the turn was given by hand", () => {
  const isOutAfter = (history, slug = "a") => isOut(findRuns(["a"], momentsOf(history), true), slug);
  expect(["E pending A", "E pending", "E pending B"].map((one) => isOutAfter(one))).toEqual([true, true, false]);
  expect(isOutAfter("E pending A", "z")).toBe(false);
});

it("names a run by its handoff, its turn or its opening", () => {
  const runs = [{ handoff: HANDOFFS.A, turn: "t" }, { turn: "t", opened: "o" }, { opened: "o" }, undefined];
  expect(runs.map(keyOf)).toEqual(["A", "t", "o", "unrecorded"]);
});
