import { expect, test } from "vitest";
import { numberedSlug } from "../../../../src/commands/setup/files/rows.ts";

test.each([
  ["Refund flow", [], "01-refund-flow"],
  ["x", ["09-a", "03-b", "smoke"], "10-x"],
  ["x", ["007-a"], "008-x"],
  ["x", ["99-a"], "100-x"],
  ["40-later", ["01-a"], "40-later"],
  ["404 page", ["01-a"], "02-404-page"],
  ["Café | crème", [], "01-café-crème"],
])("%s after %j is %s", (name, known, slug) => expect(numberedSlug(name, known)).toBe(slug));

test.each(["", "!!", "../up", "a".repeat(200), "1-taken"])("%s is refused", (name) => {
  expect(() => numberedSlug(name, ["01-a"])).toThrow(/no scenario name|has that number/);
});
