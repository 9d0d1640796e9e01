import { expect, it } from "vitest";
import { cutMarker, redactedMarker } from "../../../../src/core/formats/markers.ts";
import { select } from "../../../../src/core/grading/select.ts";

const CUT = cutMarker("1 MiB");
const GONE = redactedMarker("pattern 1");
const HIDDEN = { [GONE]: 1 };

/** What a path selects for sure, with "?" after it where it may select more. */
function selected(path, raw) {
  const { nodes, doubt } = select(path, raw);
  return [...nodes.map(({ value }) => value), ...(doubt ? ["?"] : [])];
}

// A condition, then the members that it takes, those that it leaves, and those of which the evidence does not tell.
it.each([
  ["@.a", [{ a: null }], [{}, 1], [HIDDEN, GONE]],
  ["@.a == 1", [{ a: 1 }], [{ a: 2 }, {}], [HIDDEN, { a: GONE }]],
  ["1 == @.a", [{ a: 1 }], [{ a: 2 }, {}], [HIDDEN]],
  ["@.a == @.b", [{}], [{ a: GONE }, { b: GONE }], [{ a: GONE, b: GONE }]],
  [`@ == '${GONE}'`, [GONE], [], [CUT]],
  [`'${GONE}' == @`, [GONE], [], [CUT]],
  [
    "@.a < @.b",
    [
      { a: 1, b: 2 },
      { a: "a", b: "b" },
    ],
    [
      { a: 1, b: 1 },
      { a: 1, b: "2" },
      { a: "1", b: 2 },
      { a: "a", b: ["b"] },
      { a: [], b: "b" },
    ],
    [
      { a: GONE, b: 1 },
      { a: 1, b: GONE },
    ],
  ],
  ["@ <= 1", [0, 1], [2], [GONE]],
  ["@ >= 1", [1, 2], [0], [GONE]],
  ["length(@) == 1", ["a", [1], { a: 1 }], ["", [], {}, null], [`a${CUT}`, [CUT], HIDDEN]],
  ["length(@) == 0", [{}], [1, true], []],
  ["length(@.a) == 1", [{ a: "a" }], [{}], [HIDDEN]],
  ["count(@.*) == 1", [[5]], [[], [1, 1]], [[5, CUT]]],
  ["value(@.*) == 1", [[1]], [[], [1, 1]], [[1, CUT]]],
  [
    "search(@.a, @.b)",
    [{ a: "ab", b: "b" }],
    [
      { a: "1", b: 1 },
      { a: 1, b: "1" },
    ],
    [
      { a: "a", b: GONE },
      { a: "é", b: "\ufffd" },
    ],
  ],
  ["search(@, '\ufffd')", ["\ufffd"], ["a"], []],
  ["search(@, 'ft:redacted')", [GONE], ["a"], [CUT]],
])("?%s", (condition, taken, left, unsure) => {
  const answers = [taken, left, unsure].map((members) =>
    members.map((member) => selected(`$[?${condition}]`, [member])),
  );
  expect(answers).toEqual([taken.map((member) => [member]), left.map(() => []), unsure.map(() => ["?"])]);
});

it.each([
  ["$[-1]", [0, 1, 2], [2]],
  ["$[-3]", [0, 1, 2], [0]],
  ["$[-4]", [0, 1, 2], []],
  ["$[3]", [0, 1, 2], []],
  ["$[0]", "abc", []],
  ["$[:]", "abc", []],
  ["$[:]", [0, 1, 2], [0, 1, 2]],
  ["$[0:9]", [0, 1, 2], [0, 1, 2]],
  ["$[-9:2]", [0, 1, 2], [0, 1]],
  ["$[-2:-1]", [0, 1, 2], [1]],
  ["$[::2]", [0, 1, 2], [0, 2]],
  ["$[::0]", [0, 1, 2], []],
  ["$[2:0:0]", [0, 1, 2], []],
  ["$[::-1]", [0, 1, 2], [2, 1, 0]],
  ["$[9:-9:-1]", [0, 1, 2], [2, 1, 0]],
  ["$[1:0:-1]", [0, 1, 2], [1]],
  ["$[0]", [0, CUT], [0]],
  ["$[1]", [0, CUT], ["?"]],
  ["$[-2]", [0, CUT], ["?"]],
  ["$[0:1]", [0, CUT], [0]],
  ["$[0:1:0]", [0, CUT], ["?"]],
  ["$[0:0]", [0, CUT], []],
  ["$[:2]", [0, CUT], [0, "?"]],
  ["$[:]", [0, CUT], [0, "?"]],
  ["$[:-1]", [0, 1, CUT], ["?"]],
  ["$[-1:2]", [0, 1, CUT], ["?"]],
  ["$[1:0:-1]", [0, 1, CUT], ["?"]],
  ["$[*]", [0, CUT], [0, "?"]],
  ["$.*", { a: 0, [CUT]: CUT }, [0, "?"]],
  ["$.*", HIDDEN, [1]],
  ["$.length", [0], []],
  ["$..a", { a: 0, b: [{ a: 1 }, null] }, [0, 1]],
  ["$..a", { b: [GONE] }, ["?"]],
  ["$..a", { b: "ab" }, []],
  ["$[*][?@.a]", [CUT, [{}]], ["?"]],
])("%s in %j selects %j", (path, raw, values) => expect(selected(path, raw)).toEqual(values));
