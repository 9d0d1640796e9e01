import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { editState } from "../../../../src/core/formats/edit-state.ts";
import { parseState } from "../../../../src/core/formats/state.ts";
import { chooseSlugs } from "../../../../src/core/rules/choose-slugs.ts";
import { FileError } from "../../../../src/util/errors.ts";
import { SAVED_FORMS } from "../../../support/saved-forms.js";

const CLEAN = `---
branch: feature/cart
current_run: 0123456 # kept
holder: leading
---

# Runs

Café prose, with a | pipe.

| Scenario | Status  | Last update |
| -------- | ------- | ----------- |
| 01-login | OK      | 2031-02-03  |
| 02-cart  | pending | -           |
`;
const parse = (content) => parseState(Buffer.from(content), "STATE.md");
const meaning = ({ branch, holder, rows }) => [
  branch,
  holder,
  ...[...rows.values()].map((row) => `${row.slug} ${row.status}`),
];
const MEANING = ["feature/cart", "leading", "01-login OK", "02-cart pending"];
const MOVE = { holder: "executor", statuses: new Map([["02-cart", "done"]]) };

describe("STATE.md", () => {
  it.each(Object.entries(SAVED_FORMS))("saved as %s changes only in the cells and keys concerned", (_, save) => {
    const state = parse(save(CLEAN));
    expect(meaning(state)).toEqual(MEANING);
    const edited = CLEAN.replace("holder: leading", "holder: executor").replace(
      "pending | -         ",
      "done    | 2031-04-05",
    );
    expect(editState(state, MOVE, "2031-04-05")).toEqual(save(edited));
  });

  it.each([
    ["upper case", CLEAN.replace("pending", "PENDING").replace("leading", "Leading")],
    [
      "emphasis",
      CLEAN.replace("pending", "**pending**").replace("02-cart", "`02-cart`").replace("Status", "**Status**"),
    ],
    ["a link and an emoji", CLEAN.replace("02-cart", "[02-cart](scenarios/02-cart)").replace("OK ", "✅ OK")],
    ["a title above", `# Suite\n\n${CLEAN}`],
    [
      "a blank line and quotes in the front matter",
      CLEAN.replace("---\n", "---\n\n").replace("leading", '"leading" # turn'),
    ],
    ["other columns", CLEAN.replace(/^\|(.*?)\|(.*?)\|(.*?)\|$/gm, (_, a, b, c) => `|${c}|${b}| --- |${a}|`)],
    ["no outer pipes", CLEAN.replace(/^\| (.*) \|$/gm, "$1")],
    ["a blank line between rows", CLEAN.replace("| 02", "\n| 02")],
    ["a rule between rows", CLEAN.replace("| 02", "| --- | --- | --- |\n| 02")],
    ["a legend", `${CLEAN}\n## Legend\n\n| Status | Meaning |\n| - | - |\n| OK | fine |\n`],
    ["an example in a fence", CLEAN.replace("# Runs", "```\n| Scenario | Status |\n| - | - |\n| 09-x | OK |\n```")],
  ])("with %s reads and edits the same", (_, text) => {
    expect(meaning(parse(text))).toEqual(MEANING);
    expect(meaning(parse(editState(parse(text), MOVE)))).toEqual([
      "feature/cart",
      "executor",
      "01-login OK",
      "02-cart done",
    ]);
  });

  it.each([
    [CLEAN.replace("pending", "pendng"), /STATE.md:14: 02-cart has the unknown status "pendng"/],
    [CLEAN.replace("OK ", "~~OK~~"), /unknown status/],
    [CLEAN.replace("02-cart", "01-LOGIN"), /:14: 01-LOGIN has a duplicate row, on line 13/],
    [`${CLEAN}\n## More\n\n| 03-pay | FAIL | - |\n`, /:18: the row 03-pay is outside the table/],
    [CLEAN.replace("02-cart", "../../etc"), /not a scenario name/],
    [CLEAN.replace("02-cart", "--force"), /not a scenario name/],
    [CLEAN.replace("feature/cart", "--upload-pack=x"), /not a branch name/],
    [CLEAN.replace("holder: leading", "holder: me"), /holder "me" is unknown/],
    [CLEAN.replace("holder: leading", "holder: leading\nholder: executor"), /:5: invalid YAML/],
    [CLEAN.replace("| 02", "<<<<<<< HEAD\n=======\n>>>>>>> theirs\n| 02"), /:14: holds git conflict markers/],
    [CLEAN.replace("leading\n---", "leading"), /not closed/],
    [CLEAN.replace("Status", "State"), /no table of scenarios/],
    ["", /no front matter/],
  ])("refuses a malformed file (%#)", (text, message) => expect(() => parse(text)).toThrow(message));

  it.each(["js", "JS", "javascript", " js"])("never runs ---%s front matter", (language) => {
    expect(() => parse(`---${language}\n{ holder: (globalThis.ran = "leading") }\n---\n`)).toThrow("not YAML");
    expect(globalThis.ran).toBeUndefined();
  });

  it("keeps a branch that looks like a number as text, and adds rows in the table's shape", () => {
    const edited = editState(parse(CLEAN.trimEnd()), { branch: "1234e56", added: ["03-pay"] });
    expect(parse(edited).branch).toBe("1234e56");
    expect(edited.toString()).toMatch(/\| 02-cart .*\n\| 03-pay {3}\| pending \| - {11}\|$/);
  });

  it("never crashes on damage, and loses no byte on rewrite", () => {
    const noise = fc.oneof(
      fc.uint8Array({ maxLength: 6 }),
      fc.constantFrom("\r", "\r\n", "\n", "|", "---\n", "```\n", "*", " ").map(Buffer.from),
    );
    const damage = fc.array(fc.tuple(fc.nat(CLEAN.length), fc.nat(3), noise), { maxLength: 3 });
    let readable = 0;
    const property = fc.property(damage, (edits) => {
      const splice = (bytes, [at, cut, added]) =>
        Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + cut)]);
      const bytes = edits.reduce(splice, Buffer.from(CLEAN));
      let state;
      try {
        state = parse(bytes);
      } catch (error) {
        return error instanceof FileError;
      }
      readable++;
      expect(editState(state, {})).toEqual(bytes);
      const edited = editState(state, { statuses: MOVE.statuses });
      expect(meaning(parse(edited))).toEqual(
        meaning(state).map((row) => (row === "02-cart pending" ? "02-cart done" : row)),
      );
      const otherLines = (content) =>
        content
          .toString("latin1")
          .split(/(?<=[\r\n])/)
          .filter((line) => !line.includes("02-cart"));
      expect(otherLines(edited)).toEqual(otherLines(bytes));
    });
    fc.assert(property, { seed: 11, numRuns: 1500 });
    expect(readable).toBeGreaterThan(500);
  });
});

describe("choosing scenarios", () => {
  const slugs = ["01-login", "02-cart", "10-pay", "10-refund"];

  it("takes names, numbers and all, in the suite's order", () => {
    expect(chooseSlugs(["2", "01-login", "02"], slugs)).toEqual(["01-login", "02-cart"]);
    expect(chooseSlugs(["all"], slugs)).toEqual(slugs);
  });

  it.each([
    ["02-crat", "Did you mean 02-cart?"],
    ["login", "Did you mean 01-login?"],
    ["scenarios/02-cart/", "Did you mean 02-cart?"],
    ["10", "Give the whole name."],
    ["elephant", "Choose from: 01-login, 02-cart, 10-pay, 10-refund."],
  ])("refuses %s with a next step", (word, nextStep) => {
    expect(() => chooseSlugs([word], slugs)).toThrow(expect.objectContaining({ exitCode: 2, nextStep }));
  });
});
