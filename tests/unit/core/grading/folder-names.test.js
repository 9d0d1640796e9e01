import { expect, it } from "vitest";
import { checkSchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck } from "../../../../src/core/grading/evaluate-check.ts";

const evaluate = (check, raw) => evaluateCheck(checkSchema.parse(check), new Map([["", raw]]));
const on = (json, { path = "", ...tests }) =>
  evaluate(
    { path: `$.steps.s.json${path}`, ...tests },
    { ft: { format: 1, exactNumbers: true }, steps: { s: { json, outcome: "completed" } } },
  );

it.each([
  [{ not: { matches: "^/" } }, "a.txt", "${workspace}\n"],
  [{ not: { contains: "/tmp/" } }, "wrote a.txt", "wrote ${project}/a.txt"],
  [{ not: { startsWith: "/" } }, "a", "${home}/a"],
  [{ not: { matches: "/(home|Users)/" } }, "took ~5 ms", "at ~/src/a.js"],
  [{ not: { matches: "~/|/tmp/" } }, "a", "${workspace}"],
  [{ not: { matches: '\\{"at":"/' } }, '{"at":"a"}', '{"at":"${workspace}"}'],
  [{ not: { matches: "^/" } }, "~a", "~"],
  [{ not: { contains: "/var/folders/" } }, "${project}", "${workspace}"],
  [{ not: { contains: "/var/folders/" } }, "${suite}", "${home}"],
  [{ not: { contains: "/root/" } }, "a", "~/a"],
  [{ not: { contains: "/home/x/" } }, "${workspace}", "${project}"],
  [{ path: "[?search(@.file, '^/') && @.bad]", count: 0 }, [{ file: "${ft}" }], [{ file: "${ft}", bad: 1 }]],
  [{ matches: "^[^/]" }, "a/b", "${suite}/b"],
  [{ schema: { items: { not: { pattern: "^/" } } } }, ["a"], ["a", "${ft}/a"]],
  [{ path: "[?search(@.file, '^/')]", count: 0 }, [{ file: "a" }], [{ file: "${workspace}/a" }]],
  [{ path: "['~/.rc']", not: { contains: "/home/" } }, { "~/.rc": "a" }, { "~/.rc": "~/a" }],
])("%j holds on %j, and not on %j", (check, relative, absolute) => {
  expect(on(relative, check).status).toBe("OK");
  expect(on(absolute, check)).toMatchObject({ status: "FAIL", actual: expect.stringContaining("absolute path") });
});

it.each([
  { not: { contains: "error" } },
  { not: { matches: "tmp|root|\\d" } },
  { not: { contains: "/etc/passwd" } },
  { not: { contains: "${project}/" } },
  { contains: "/a.txt" },
  { equals: "${workspace}/a.txt ~/b" },
  { matches: "^${workspace}/a\\.txt" },
  { matches: "^\\$\\{(workspace|home)\\}/a" },
  { matches: "^\\$\\{\\w+\\}/a" },
  { contains: "~/b" },
])("%j still holds beside a folder's name", (check) => {
  expect(on("${workspace}/a.txt ~/b", check).status).toBe("OK");
});

it("takes a raw file that was made by hand as it stands", () => {
  expect(evaluate({ path: "$.shown", not: { contains: "/home/" } }, { shown: "~/notes" }).status).toBe("OK");
});

it("spells the names out beside a raw file that has none", () => {
  const raws = new Map([
    ["", { ft: { format: 1 }, out: "${workspace}" }],
    ["guest", {}],
  ]);
  expect(evaluateCheck({ path: "$.out", not: { matches: "^/" } }, raws).status).toBe("FAIL");
});
