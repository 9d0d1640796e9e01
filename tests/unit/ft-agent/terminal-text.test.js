import fc from "fast-check";
import { expect, test } from "vitest";
import { PasteFolder } from "../../../src/ft-agent/ui/input.ts";
import { Screen } from "../../../src/ft-agent/ui/screen.ts";

function shown(...events) {
  let output = "";
  const screen = new Screen({ write: (text) => (output += text) });
  for (const event of events) screen.show(event);
  return output;
}

test("a marked paste is one line of input, wherever the reads divide it", () => {
  const input = "\x1b[200~one\r\n\r\ntwo\x04\r\n\x1b[201~";
  const property = fc.property(fc.uniqueArray(fc.integer({ min: 2, max: input.length })), (cuts) => {
    const folder = new PasteFolder();
    const bounds = [0, ...cuts.sort((a, b) => a - b)];
    const keys = bounds.map((start, index) => folder.keysOf(input.slice(start, bounds[index + 1]))).join("");
    expect(keys).not.toMatch(/[\r\n]/);
    expect(folder.unfold(keys)).toBe("one\n\ntwo\n");
  });
  fc.assert(property, { seed: 1 });
});

test("results of calls that ran together say which call they answer", () => {
  const call = (id) => ({ type: "call", id, name: "read_file", label: id });
  const result = (id) => ({ type: "result", call: { id, name: "read_file" }, result: { content: id.toUpperCase() } });
  expect(shown(call("a"), result("a"))).toBe("● read_file a\n  A\n");
  expect(shown(call("a"), call("b"), result("a"), result("b"))).toMatch(/b\n {2}↳ a\n {2}A\n {2}↳ b\n {2}B\n$/);
});

test("text from a model or a file cannot redraw the screen", () => {
  const text = "a\x1b[2J\x1b]0;title\x07\rb";
  expect(shown({ type: "text", text }, { type: "print", text })).toBe("ab\nab\n");
});

test("an approval spells out hidden characters, and shows the change", () => {
  const approval = (action) => shown({ type: "approval", action });
  expect(approval({ tool: "run_shell", effect: "shell", subject: "rm x\rls" })).toContain("rm x\\u{d}ls");
  const input = { old_string: "old", new_string: "new", content: "decoy" };
  expect(approval({ tool: "edit_file", effect: "write", subject: "a", input })).toMatch(/a\n {2}- old\n {2}\+ new\n$/);
});
