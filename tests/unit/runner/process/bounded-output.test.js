import { expect, test } from "vitest";
import { BoundedOutput, bytesToText, createTextDecoder } from "../../../../src/runner/process/bounded-output.ts";

test("no two pairs of bytes read as the same text", () => {
  const pairs = Array.from({ length: 2 ** 16 }, (_, pair) => bytesToText(Buffer.from([pair >> 8, pair & 0xff])));
  expect(new Set(pairs).size).toBe(2 ** 16);
});

test("a stream reads the same wherever its chunks end", () => {
  const bytes = Buffer.concat([Buffer.from("aé€😀\uFFFD "), Buffer.from([0xff, 0x20, 0xe2, 0x82])]);
  for (let end = 0; end <= bytes.length; end++) {
    const decode = createTextDecoder();
    expect(decode(bytes.subarray(0, end)) + decode(bytes.subarray(end)) + decode()).toBe(
      "aé€😀\uFFFD [ft:cut at invalid UTF-8 ff] [ft:cut at invalid UTF-8 e282]",
    );
  }
});

test("a cut splits no character", () => {
  const output = new BoundedOutput();
  output.add(Buffer.from(`a${"€".repeat(2 ** 19)}`));
  expect(output.text().replaceAll("€", "")).toBe("a[ft:cut at 1 MiB]");
});
