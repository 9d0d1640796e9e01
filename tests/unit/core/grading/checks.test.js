import { describe, expect, it } from "vitest";
import { cutMarker, redactedMarker } from "../../../../src/core/formats/markers.ts";
import { checkSchema } from "../../../../src/core/grading/check.ts";
import { evaluateCheck, explainResult } from "../../../../src/core/grading/evaluate-check.ts";

const raw = {
  tools: [
    { name: "search", annotations: { readOnlyHint: true }, description: "[RO] finds" },
    { name: "get", annotations: { readOnlyHint: true }, description: "[RO] reads" },
    { name: "drop", description: "removes" },
  ],
  twice: ["a", "a", "b"],
  count: 3,
  digits: "3",
  empty: [],
  blank: "",
  killed: null,
  huge: 2 ** 53,
  secrets: [{ id: 1, text: redactedMarker("secret") }],
  token: "t0k3n",
  out: "saw t0k3n here",
  cut: `all is well${cutMarker("1 MiB")}`,
  hidden: `key=${redactedMarker("API key")}`,
  calls: [{ name: "read" }, cutMarker("500 items")],
  logs: [{ text: `fine${cutMarker("1 MiB")}` }],
};
const evaluate = (check) =>
  evaluateCheck(checkSchema.parse(check), new Map(Object.entries({ "": raw, guest: { name: "drop" } })));

describe("a check", () => {
  it.each([
    { path: "$.count", equals: 3 },
    { path: "$.count", gte: 3, lte: 3 },
    { path: "$.out", contains: { from: "$.token" } },
    { path: "$.out", startsWith: "saw", matches: "(?i)HERE$" },
    { path: "$.out", not: { contains: "error" } },
    { path: "$.out", not: { equals: null } },
    { path: "$.twice", contains: "b" },
    { path: "$.tools[0]", schema: { type: "object", required: ["name"] } },
    { path: "$.tools[*].name", set: ["get", "drop", "search"] },
    { path: "$.tools[*].name", sequence: ["search", "get", { from: "$.name", raw: "guest" }] },
    { path: "$.tools[*].name", count: 3, none: { equals: "write" }, some: { equals: "get" } },
    { path: "$.tools[?@.annotations].description", every: { startsWith: "[RO] " } },
    { path: "$.tools[?match(@.name, '\\\\w+')]", count: { gte: 3 } },
    { path: "$.empty[*]", count: 0 },
    { path: "$.empty[*]", count: { lte: 5 } },
    { path: "$.name", raw: "guest", equals: "drop" },
    { path: "$.cut", contains: "well" },
    { path: "$.hidden", contains: "[ft:redacted" },
    { path: "$.tools[0].error", count: 0 },
    { path: "$.tools[0].errors[*]", count: 0 },
    { path: "$.secrets[?@.id == 2]", count: 0 },
    { path: "$.calls[*].name", some: { equals: "read" } },
  ])("holds: %j", (check) => expect(evaluate(check).status).toBe("OK"));

  it.each([
    ["no coercion", { path: "$.digits", equals: 3 }],
    ["no coercion in a bound", { path: "$.digits", gte: 1 }],
    ["several values at the top level", { path: "$.twice[0:2]", equals: "a" }],
    ["an empty selection", { path: "$.absent", not: { equals: 1 } }],
    ["every on nothing", { path: "$.empty[*]", every: { equals: 1 } }],
    ["none on nothing", { path: "$.empty[*]", none: { equals: 1 } }],
    ["an upper bound on a list that is not there", { path: "$.absent[*]", count: { lte: 5 } }],
    ["every, where a node lacks the rest", { path: "$.tools[*].annotations.readOnlyHint", every: { equals: true } }],
    ["none, where a node lacks the rest", { path: "$.tools[*].annotations.readOnlyHint", none: { equals: false } }],
    ["every, where a named member is absent", { path: "$['count','absent']", every: { equals: 3 } }],
    ["the wrong type under not", { path: "$.count", not: { contains: "x" } }],
    ["null under not", { path: "$.killed", not: { equals: 0 } }],
    ["the wrong type under none", { path: "$.tools[*]", none: { matches: "x" } }],
    ["members of the wrong type", { path: "$.tools", not: { contains: "drop" } }],
    ["a schema for another type", { path: "$.count", schema: { minLength: 1 } }],
    ["a repeated member", { path: "$.twice[*]", set: ["a", "b"] }],
    ["the wrong order", { path: "$.twice[*]", sequence: ["b", "a", "a"] }],
    ["an empty operand", { path: "$.out", contains: { from: "$.blank" } }],
    ["a missing operand", { path: "$.out", not: { contains: { from: "$.absent" } } }],
    ["an ambiguous operand", { path: "$.out", contains: { from: "$.twice[*]" } }],
    ["a redacted operand", { path: "$.hidden", equals: { from: "$.hidden" } }],
    ["absence in a cut value", { path: "$.cut", not: { contains: "error" } }],
    ["absence stated by a pattern", { path: "$.cut", matches: "^(?!.*error)" }],
    ["absence stated by a schema", { path: "$.cut", schema: { not: { pattern: "error" } } }],
    ["a length that counts the marker", { path: "$.cut", schema: { minLength: 20 } }],
    ["absence in a redacted value", { path: "$.hidden", not: { contains: "sk-" } }],
    ["absence in a cut list", { path: "$.calls[?@.name == 'write']", count: 0 }],
    ["absence below a cut list", { path: "$..written", count: 0 }],
    ["absence by a filter on cut text", { path: "$.logs[?search(@.text, 'error')]", count: 0 }],
    ["absence by a comparison with redacted text", { path: "$.secrets[?@.text == 'sk-1']", count: 0 }],
    ["absence among the members of a string", { path: "$.out[*]", count: 0 }],
    ["absence among the members of null", { path: "$.killed[*]", count: 0 }],
    ["absence on a path that leads nowhere", { path: "$.steps.ask.errors[*]", count: 0 }],
    ["a word of a marker", { path: "$.hidden", contains: "API" }],
    ["a pattern that only a marker matches", { path: "$.secrets[0].text", matches: "\\w+" }],
    ["the absence of a Unicode class that is there", { path: "$.out", not: { matches: "\\p{L}" } }],
    ["an integer too large to compare", { path: "$.huge", equals: 2 ** 53 }],
    ["a number that a pattern would match as text", { path: "$[?match(@, '3')]", count: 2 }],
  ])("fails on %s", (_, check) => expect(evaluate(check).status).toBe("FAIL"));

  it("says what was expected, what was found and where", () => {
    expect(explainResult(evaluate({ path: "$.tools[*].description", every: { startsWith: "[RO] " } }))).toBe(
      'Expected $.tools[*].description: every value starts with "[RO] "; found "removes" at $.tools[2].description.',
    );
  });

  it("is blocked by a raw file that was not delivered, and by a filter that cannot run", () => {
    expect(evaluate({ path: "$.x", raw: "admin", count: 0 }).status).toBe("BLOCKED");
    expect(evaluate({ path: "$.out", equals: { from: "$.x", raw: "admin" } }).status).toBe("BLOCKED");
    expect(evaluate({ path: "$.tools[?search(@.name, '(')]", count: 0 }).status).toBe("BLOCKED");
  });

  it("stops a pattern that backtracks without end", () => {
    const check = checkSchema.parse({ path: "$.text", not: { matches: "^(a+)+$" } });
    const result = evaluateCheck(check, new Map([["", { text: `${"a".repeat(60)}!` }]]));
    expect(result).toMatchObject({ status: "BLOCKED", actual: expect.stringContaining("simplify its pattern") });
  });

  it.each([
    { path: "$.a" },
    { path: "tools", equals: 1 },
    { path: "$.a", equal: 1 },
    { path: "$.a", every: {} },
    { path: "$.a", contains: "" },
    { path: "$.a", set: [] },
    { path: "$.a", matches: "(" },
    { path: "$.a", schema: {} },
    ...["/error/i", "\\Aerror", "[[:digit:]]"].map((matches) => ({ path: "$.a", not: { matches } })),
    { path: "$.a", schema: { type: "string", format: "e-mail" } },
    { path: "$.a", schema: { minLength: "ten" } },
    { path: "$.a", schema: { properties: { a: { required: true } } } },
    { path: "$.a", not: { schema: { type: "strng" } } },
    { path: "$.a", not: { contains: { from: "tokens.x" } } },
    { path: "$.a", not: { equals: { from: "$.b", rwa: "guest" } } },
    { path: "$.a", schema: { properties: { a: { requierd: ["b"] } } } },
  ])("is refused when it is malformed or could not fail: %j", (check) => {
    expect(checkSchema.safeParse(check).success).toBe(false);
  });
});
