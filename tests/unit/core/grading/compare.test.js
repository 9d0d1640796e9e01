// The three answers of each comparison. Under `not`, a wrong "false" is as bad as a wrong "true".
import { describe, expect, it } from "vitest";
import { cutMarker, redactedMarker } from "../../../../src/core/formats/markers.ts";
import * as values from "../../../../src/core/grading/compare.ts";
import * as texts from "../../../../src/core/grading/compare-text.ts";
import { holdsGap, isCutList, isLost, isRounded, piecesOf } from "../../../../src/core/grading/loss.ts";
import { both, either } from "../../../../src/core/grading/truth.ts";

const CUT = cutMarker("1 MiB");
const GONE = redactedMarker("pattern 1");
const UNSURE = expect.any(String);
const [E, E_APART, BAD] = ["\u00e9", "e\u0301", "\ufffd"];

const matches = (pattern, text) => texts.matcherFor(pattern)(text);
const isLess = (a, b) => values.compareNumbers(a, b, (order) => order < 0);

// Each row is the arguments, then the answer.
describe.each(
  [
    [
      both,
      [
        [true, "?", "?"],
        ["?", true, "?"],
        ["?", false, false],
        [false, "?", false],
      ],
    ],
    [
      either,
      [
        [false, "?", "?"],
        ["?", false, "?"],
        ["?", true, true],
        [true, "?", true],
        [false, true, true],
      ],
    ],
    [
      values.isBlank,
      [
        [null, true],
        [" \n", true],
        [[], true],
        [{}, true],
        [[0], false],
        [0, false],
        ["a", false],
      ],
    ],
    [
      isLess,
      [
        [NaN, 1, UNSURE],
        [1, NaN, UNSURE],
        [1, Infinity, true],
        [2 ** 60, 2n ** 60n, UNSURE],
        [1, 2 ** 60, true],
      ],
    ],
    [
      values.isMultiple,
      [
        [6, 3, true],
        [0, 3, true],
        [7, 3, false],
        [0.3, 0.1, true],
        [3, 0.4, false],
        [0.5, 2, false],
        [1e21, 7, false],
        [6, 0, UNSURE],
        [6, -3, UNSURE],
        [6, Infinity, UNSURE],
        [2 ** 60, 2, UNSURE],
        [2, 2 ** 60, UNSURE],
      ],
    ],
    [
      values.same,
      [
        [1, "1", false],
        ["1", 1, false],
        [1, null, false],
        [GONE, 1, UNSURE],
        [1, GONE, UNSURE],
        [1e23, 10n ** 23n, true],
        [[], {}, false],
        [{}, [], false],
        [["a"], "a", false],
        [{}, 1, false],
        [1, {}, false],
        [[1], [1, 2], false],
        [[1, CUT], [1, 2, 3], UNSURE],
        [[1, 2, 3], [1, CUT], UNSURE],
        [{ a: 1 }, { a: 1, b: 2 }, false],
        [{ [GONE]: 1 }, { a: 1 }, UNSURE],
        [{ a: 1 }, { [GONE]: 1 }, UNSURE],
        [{ a: 1 }, { b: 1 }, false],
      ],
    ],
    [
      values.sameAsWritten,
      [
        [GONE, GONE, true],
        [[1, GONE], [1, GONE], true],
        [{ a: null, b: BAD }, { a: null, b: BAD }, true],
        [CUT, GONE, UNSURE],
        [[GONE, 1], [GONE, 2], false],
        [2 ** 60, 2 ** 60, UNSURE],
        [[2 ** 60], [2 ** 60], UNSURE],
      ],
    ],
    [
      values.contains,
      [
        ["a1", 1, UNSURE],
        [{}, "a", UNSURE],
        [[GONE], 1, UNSURE],
        [[2], 1, false],
        [[GONE, 1], 1, true],
      ],
    ],
    [
      values.sameMembers,
      [
        [[1, 1, 2], [1, 2, 1], true],
        [[1, 1, 2], [1, 2, 2], false],
        [[1], [1, 2], false],
        [["true"], [true], false],
        [[2 ** 60], [2 ** 60], false],
        [[{ a: 1, b: 2 }], [{ b: 2, a: 1 }], true],
        [["Stryker"], ["other"], false],
      ],
    ],
    [
      values.allDiffer,
      [
        [[], true],
        [[1], true],
        [[CUT], UNSURE],
        [[1, GONE], UNSURE],
        [["true", true], true],
        [[1e23, 10n ** 23n], false],
        [
          [
            { a: 1, b: 2 },
            { b: 2, a: 1 },
          ],
          false,
        ],
        [[...Array(64).keys()], true],
        ...Array.from({ length: 31 }, (_, twice) => [[...Array(31).keys(), twice], false]),
      ],
    ],
    [
      texts.sameText,
      [
        [E, E_APART, UNSURE],
        [E, "\u00e8", false],
        [BAD, E, UNSURE],
        [E, BAD, UNSURE],
        [BAD + BAD, E, UNSURE],
        [BAD, BAD, UNSURE],
        [BAD, "e", false],
        [`1${GONE}`, "x", UNSURE],
        [`12${GONE}`, "x", UNSURE],
        ["x", `12${GONE}`, UNSURE],
        [`cafe${CUT}`, `caf${E}`, UNSURE],
        [`caf${E}${CUT}`, `caf${E_APART}`, UNSURE],
        [`abc${CUT}`, "xbc", false],
        [`abc${CUT}`, "abcd", UNSURE],
        ["abcd", `abc${CUT}`, UNSURE],
      ],
    ],
    [
      texts.textBefore,
      [
        ["ab", "ac", true],
        ["ac", "ab", false],
        ["ab", "ab", false],
        ["a", "a\0", true],
        ["a\0", "a", false],
        ["ab", "ba", true],
        ["\uffff", "😀", true],
        [BAD, "a", UNSURE],
        ["a", BAD, UNSURE],
        ["a", CUT, UNSURE],
      ],
    ],
    [
      texts.containsText,
      [
        [`${E}!`, `${E_APART}!`, UNSURE],
        [`${E}${E}`, `${E}e`, UNSURE],
        [`x${E_APART}`, `x${E}`, UNSURE],
      ],
    ],
    [
      texts.startsWithText,
      [
        [`${E}!`, E_APART, UNSURE],
        [`!${E}`, E_APART, false],
        [`ab${CUT}`, "a", true],
        [`ab${CUT}`, "b", UNSURE],
        [`${CUT}b`, "b", UNSURE],
        [`a${GONE}`, "a[ft:redacted", true],
        [`a${GONE}`, "a[ft", UNSURE],
      ],
    ],
    [
      matches,
      [
        [/ft:redacted/, `a${GONE}`, true],
        [/ft:redacted/, `a${CUT}`, UNSURE],
        [/(?=(a+))\1/, `a${CUT}`, UNSURE],
        [/(a)(?<=\1)/, `a${CUT}`, UNSURE],
        [/(a)\1/, `aa${CUT}`, true],
        [/(?=a)a/, `a${CUT}`, true],
        [/[b^$]/, `${CUT}b${CUT}`, true],
        [/^|\b/u, `\n${CUT}😀`, UNSURE],
        [/\B😀/u, `x${GONE}😀`, UNSURE],
        [/\u00e9/, E_APART, UNSURE],
        [/é/, E_APART, UNSURE],
        [/é/, BAD, UNSURE],
        [/é/, "\u00e8", false],
        [new RegExp(`^${E_APART}$`), E, UNSURE],
        [new RegExp(`^${"\u1ec7".normalize("NFD")}$`), "\u1ec7", UNSURE],
        [/x/, BAD, false],
      ],
    ],
    [
      isLost,
      [
        [GONE, true],
        [`1${GONE}2`, true],
        [`-1.5e+${GONE}`, true],
        [`1${CUT}`, false],
        [`x1${GONE}`, false],
        [`1x${GONE}`, false],
        ["", false],
        ["1", false],
        ["[ft:cut 1", true],
        [`[ft:redacted a${GONE}b]`, true],
      ],
    ],
    [
      isRounded,
      [
        [2 ** 53 - 1, false],
        [2 ** 53, true],
        [-(2 ** 53), true],
        [1e21, false],
        [2n ** 60n, false],
      ],
    ],
    [
      isCutList,
      [
        [[1, CUT], true],
        [[CUT, 1], false],
        [[GONE], false],
        [[`${CUT}a`], false],
        [[], false],
      ],
    ],
    [
      holdsGap,
      [
        [[1, [CUT]], true],
        [{ a: 1, b: CUT }, true],
        [{ [GONE]: 1 }, true],
        [{ a: [1, "b", null] }, false],
      ],
    ],
    [
      piecesOf,
      [
        [`\n${CUT}a`, ["", "a"]],
        [`a${GONE}b]`, ["a", "b]"]],
        [`a[ft:redacted x${GONE}y]b`, ["a", "b"]],
      ],
    ],
  ].map(([compare, rows]) => [compare.name, compare, rows]),
)("%s", (_, compare, rows) => {
  it("answers true, false or unsure", () => {
    expect(rows.map((row) => row.with(-1, compare(...row.slice(0, -1))))).toEqual(rows);
  });
});
