import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseJson } from "../../../src/core/formats/json.ts";
import { hasGap } from "../../../src/core/formats/markers.ts";
import { parseExactJson, stringifyJson, tryParseJson } from "../../../src/util/json.ts";

describe("numbers", () => {
  it.each([
    ["9007199254740991", 9007199254740991],
    ["9007199254740992", 9007199254740992n],
    ["-1234567890123456789012345678901234567890", -1234567890123456789012345678901234567890n],
    ["9007199254740993.0", 9007199254740993n],
    ["1.234567890123456789e18", 1234567890123456789n],
    ["0.30000000000000004", 0.30000000000000004],
    ["0.10000000000000001", 0.1],
    ["19.989999999999998436", 19.99],
    ["-0.10000000000000000555", -0.1],
    ["9.9999999999999995472e-08", 1e-7],
    ["2.6750000000000001831e+25", 2.675e25],
    ["1.50000000000000000000", 1.5],
    ["1.5e300", 1.5e300],
    ["5e-324", 5e-324],
    ["0e999", 0],
  ])("keeps %s", (written, value) => {
    expect(parseExactJson(`{"n": [${written}]}`)).toEqual({ n: [value] });
  });

  it.each([
    "1e999",
    "-1E+999",
    "1e-999",
    "2e-324",
    "0.1234567890123456789012345",
    "1.0000000000000001",
    "1.0000000000000000001",
    "1.00000000000000000000000001",
    "0.1000000000000000000001",
    "19.989999999999999999",
    "9007199254740993.5",
  ])("marks %s, which nothing holds", (written) => {
    const [value, sound] = parseExactJson(`[${written}, 1]`);
    expect([value, hasGap(value), sound]).toEqual([`[ft:cut number ${written}]`, true, 1]);
  });

  it("reads an integer the same with a small exponent as without", () => {
    expect(parseExactJson("[1e18, 1e3]")).toEqual([10n ** 18n, 1000]);
  });

  it("leaves digits in a string alone", () => {
    expect(parseExactJson('["12345678901234567890", "a\\":1e999"]')).toEqual(["12345678901234567890", 'a":1e999']);
  });
});

describe("keys", () => {
  it("marks the value of a key given twice, unless both are the same", () => {
    const value = parseExactJson('{"ok": false, "in": [{"a": 1, "\\u0061": 2}], "ok": true, "n": 1, "n": 1}');
    expect(value).toEqual({ ok: "[ft:cut duplicate key]", in: [{ a: "[ft:cut duplicate key]" }], n: 1 });
    expect(hasGap(value.ok)).toBe(true);
  });

  it.each(["1", "12345678901234567890"])("keeps __proto__ and isLosslessNumber as plain keys beside %s", (number) => {
    const text = `{"__proto__":{"admin":true},"a":{"isLosslessNumber":true},"n":${number}}`;
    const value = parseExactJson(text);
    expect(value.admin).toBeUndefined();
    expect(stringifyJson(value)).toBe(text);
  });
});

it("reads back whatever it wrote, and writes what JSON.stringify does when there is no bigint", () => {
  const large = fc.bigInt({ min: 2n ** 53n, max: 2n ** 200n }).chain((n) => fc.constantFrom(n, -n));
  const property = fc.property(fc.jsonValue(), large, fc.constantFrom(undefined, 2), (plain, big, indent) => {
    expect(stringifyJson(plain, indent)).toBe(JSON.stringify(plain, null, indent));
    const text = stringifyJson({ plain, big }, indent);
    expect(parseExactJson(text).big).toBe(big);
    expect(stringifyJson(parseExactJson(text), indent)).toBe(text);
  });
  fc.assert(property, { seed: 11, numRuns: 500 });
});

it("refuses what is not JSON, at its line", () => {
  const text = '{\n"id": 12345678901234567890,\n"a" 1}';
  expect(tryParseJson(text)).toBeUndefined();
  expect(() => parseJson(Buffer.from(text), "a.json", "")).toThrow(/^a\.json:3: is not complete, valid JSON/);
});
