import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaNode } from "execa";
import { afterAll, expect, it } from "vitest";
import { createTempFolder } from "../../../src/util/temp-folder.ts";
import { testContext } from "../../support/context.js";

const TOOL_USE = "fixtures/claude-code/tool-use.ndjson";
const stream = readFileSync(TOOL_USE, "utf8");
const folder = createTempFolder(testContext(), "mock");
afterAll(folder.remove);

const mock = (...args) => execaNode("bin/ft-mock-cli.js", args, { reject: false, stripFinalNewline: false });

function save(name, content) {
  writeFileSync(join(folder.path, name), content);
  return `--fixture=${join(folder.path, name)}`;
}

it("prints its version and its help", async () => {
  expect(await mock("--version")).toMatchObject({ exitCode: 0, stdout: "2.0.0 (Mock Claude Code)\n" });
  expect(await mock("--help")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("default: 20") });
});

it("plays a fixture back among Claude Code's own flags", async () => {
  const flags = ["-p", "a prompt", "--output-format", "stream-json", "--verbose", "--tools", "", "--max-turns=3"];
  expect(await mock(...flags, "--fixture", TOOL_USE)).toMatchObject({ exitCode: 0, stdout: stream });
});

it("hands over a line before it waits for the next", async () => {
  const running = mock(`--fixture=${TOOL_USE}`, "--delay=600000");
  const first = await new Promise((resolve) => running.stdout.once("data", resolve));
  running.kill();
  expect(String(first)).toBe(`${stream.split("\n")[0]}\n`);
  expect((await running).stdout).toBe(String(first));
});

it("reads a fixture saved as UTF-16 with CRLF and blank lines", async () => {
  const saved = Buffer.from(`\uFEFF${stream.replaceAll("\n", "\r\n\r\n")}`, "utf16le");
  expect(await mock(save("windows.ndjson", saved), "--delay=0")).toMatchObject({ exitCode: 0, stdout: stream });
});

it.each([
  ["no fixture", () => [], "no fixture given"],
  ["a missing fixture", () => ["--fixture=absent.ndjson"], "absent.ndjson: fixture not found"],
  ["a folder", () => ["--fixture=fixtures"], "fixtures: cannot be read"],
  ["an empty fixture", () => [save("empty.ndjson", "\n")], "the fixture is empty"],
  ["a broken line", () => [save("broken.ndjson", '{"type":"user"}\n{"type":')], "broken.ndjson:2: invalid JSON"],
  ["a line that is no message", () => [save("list.ndjson", "[1]")], "list.ndjson:1: not a message"],
  ["a bad delay", () => [`--fixture=${TOOL_USE}`, "--delay=soon"], "--delay is not a whole number"],
])("refuses %s and writes nothing", async (_, args, message) => {
  const { exitCode, stdout, stderr } = await mock(...args());
  expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: "" });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});
