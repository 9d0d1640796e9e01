import { expect, test } from "vitest";
import { stubAgent } from "../../support/stub-agent.js";

async function edit(content, old_string, new_string) {
  const agent = await stubAgent({ files: { "a.txt": content } });
  await agent.use("read_file", { file_path: "a.txt" });
  const result = await agent.use("edit_file", { file_path: "a.txt", old_string, new_string });
  return { result, bytes: agent.bytes("a.txt"), text: agent.read("a.txt") };
}

test("read_file numbers lines, pages, and explains what it cannot read", async () => {
  const agent = await stubAgent({ files: { "a.txt": "one\r\ntwo\r\nthree", "b.bin": "\0\x01", "dir/x": "" } });
  expect(await agent.use("read_file", { file_path: "a.txt" })).toBe("   1 | one\n   2 | two\n   3 | three");
  expect(await agent.use("read_file", { file_path: "a.txt", offset: 2, limit: 1 })).toBe("   2 | two");
  expect(await agent.use("read_file", { file_path: "a.txt", offset: 9 })).toContain("ends at line 3");
  expect(await agent.use("read_file", { file_path: "gone" })).toMatch(/^Error reading file: ENOENT/);
  expect(await agent.use("read_file", { file_path: "b.bin" })).toContain("not a text file");
  expect(await agent.use("read_file", { file_path: "dir" })).toContain("is a directory");
});

test("write_file makes folders and previews 30 lines", async () => {
  const agent = await stubAgent();
  const content = Array.from({ length: 50 }, (_, index) => `row ${index + 1}`).join("\n");
  const result = await agent.use("write_file", { file_path: "x/y/z.txt", content });
  expect(result).toMatch(/^Successfully wrote to x\/y\/z.txt \(50 lines\)\n\n {3}1 \| row 1\n/);
  expect(result).toMatch(/ {2}30 \| row 30\n\.\.\. \(50 lines total\)$/);
  expect(agent.read("x/y/z.txt")).toBe(content);
});

test("a file changes only as it was last read", async () => {
  const agent = await stubAgent({ files: { "a.txt": "old" } });
  const change = { file_path: "a.txt", old_string: "old", new_string: "new" };
  expect(await agent.use("edit_file", change)).toContain("must read this file before editing.");
  expect(await agent.use("write_file", { file_path: "a.txt", content: "" })).toContain("before writing.");
  await agent.use("read_file", { file_path: "a.txt" });
  agent.write("a.txt", "old, and the user's");
  expect(await agent.use("edit_file", change)).toContain("a.txt was modified externally");
  expect(agent.read("a.txt")).toBe("old, and the user's");
});

test("edit_file puts the new text in literally and shows the change", async () => {
  const { result, text } = await edit("a\nb\nc\n", "b", "$& $1");
  expect(text).toBe("a\n$& $1\nc\n");
  expect(result).toBe("Successfully edited a.txt\n\n@@ -2,1 +2,1 @@\n- b\n+ $& $1");
});

test("edit_file falls back to straightened quotes, and touches no other quote", async () => {
  const { result, text } = await edit('“keep” say("hi")', "say(“hi”)", 'say("bye")');
  expect(result).toContain("(matched via quote normalization)");
  expect(text).toBe('“keep” say("bye")');
});

test.each([
  ["aaa", "aa", "found 2 times"],
  ["abc", "x", "not found in a.txt"],
  [Buffer.from("caf\xe9 x", "latin1"), "x", "cannot hold"],
])("edit_file leaves %s alone", async (content, passage, complaint) => {
  const { result, bytes } = await edit(content, passage, "→");
  expect(result).toContain(complaint);
  expect(bytes).toEqual(Buffer.from(content));
});

test.each([
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
])("edit_file keeps %s", async (_name, save) => {
  const { bytes } = await edit(save("café\none\ntwo\n"), "one\ntwo", "1\n2\n3");
  expect(bytes).toEqual(save("café\n1\n2\n3\n"));
});

test("list_files and grep_search skip dependencies and give paths that other tools take", async () => {
  const files = { "src/b.ts": "x\nhit", "src/deep/a.ts": "hit", "src/c.js": "hit", "node_modules/m/i.ts": "hit" };
  const agent = await stubAgent({ files });
  expect(await agent.use("list_files", { pattern: "**/*.ts" })).toBe("src/b.ts\nsrc/deep/a.ts");
  expect(await agent.use("list_files", { pattern: "*.js", path: "src" })).toBe("src/c.js");
  expect(await agent.use("list_files", { pattern: "*.py" })).toBe("No files found matching the pattern.");
  const found = await agent.use("grep_search", { pattern: "^hi+t$", include: "*.ts" });
  expect(found).toBe("src/b.ts:2:hit\nsrc/deep/a.ts:1:hit");
  expect(await agent.use("grep_search", { pattern: "hit", path: "src/c.js" })).toBe("src/c.js:1:hit");
  expect(await agent.use("grep_search", { pattern: "hit", path: "node_modules/m" })).toBe("node_modules/m/i.ts:1:hit");
  expect(await agent.use("grep_search", { pattern: "(" })).toContain("Invalid regular expression");
  expect(await agent.use("grep_search", { pattern: "x", path: "nowhere" })).toContain("does not exist");
});

test("a large result is saved whole and previewed", async () => {
  const rows = Array.from({ length: 1000 }, (_, index) => `Row ${index}: ${"x".repeat(60)}`);
  const agent = await stubAgent({ files: { "big.txt": rows.join("\n"), "wide.txt": "y".repeat(200_000) } });
  const result = await agent.use("read_file", { file_path: "big.txt" });
  const [, saved] = /^\[Result too large \([\d.]+ KB, 1000 lines\)\. Full output saved to (\S+)\. /.exec(result);
  expect(result).toContain("Row 199:");
  expect(result).not.toContain("Row 200:");
  expect(agent.read(saved)).toContain("Row 999:");
  expect((await agent.use("read_file", { file_path: "wide.txt" })).length).toBeLessThan(30 * 1024);
});
