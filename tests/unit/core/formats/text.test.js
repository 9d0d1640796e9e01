import fc from "fast-check";
import { expect, it } from "vitest";
import { decode, encode, readText } from "../../../../src/core/formats/text.ts";

const OPTIONS = { seed: 5, numRuns: 1000 };
const wide = (text) => Buffer.from(text, "utf16le");
const UNICODE = [Buffer.from, wide, (text) => wide(text).swap16()];

it("reads Unicode with or without a BOM, and an edit keeps the other bytes", () => {
  const words = fc.string({ unit: "grapheme", maxLength: 6 });
  const property = fc.property(
    fc.constantFrom(...UNICODE),
    fc.constantFrom("", "\uFEFF"),
    words,
    words,
    (save, bom, before, after) => {
      const decoded = decode(save(`${bom}#${before}<old>${after}`), "file");
      expect(decoded.text).toBe(`#${before}<old>${after}`);
      const text = decoded.text.replace("<old>", "newer");
      expect(encode({ ...decoded, text })).toEqual(save(`${bom}#${before}newer${after}`));
    },
  );
  fc.assert(property, OPTIONS);
});

it("writes back any bytes as they were, and adds to them without changing one", () => {
  const start = fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf], [35, 0], [0, 35]);
  const property = fc.property(start, fc.uint8Array({ maxLength: 40 }), (first, rest) => {
    const bytes = Buffer.from([...first, ...rest]);
    const decoded = decode(bytes, "file");
    expect(encode(decoded)).toEqual(bytes);
    expect(encode({ ...decoded, text: `${decoded.text}more` }).subarray(0, bytes.length)).toEqual(bytes);
  });
  fc.assert(property, OPTIONS);
});

it("reads Windows-1252, its five undefined bytes included", () => {
  expect(readText(Buffer.from("caf\xe9", "latin1"), "file")).toBe("café");
  expect(readText(Buffer.from("\x93\x80\x94\r\n\x81\x8d\x8f\x90\x9d", "latin1"), "file")).toBe(
    "“€”\n\x81\x8d\x8f\x90\x9d",
  );
});

it("adds to a Windows-1252 file only what it can hold", () => {
  const decoded = decode(Buffer.from([0xe9]), "AGENTS.md");
  expect([...encode({ ...decoded, text: "é—" })]).toEqual([0xe9, 0x97]);
  expect(() => encode({ ...decoded, text: "é→" })).toThrow("AGENTS.md: is in Windows-1252");
});
