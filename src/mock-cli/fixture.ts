import { readFileSync } from "node:fs";
import { readText } from "../core/formats/text.ts";
import { readMessage } from "../runner/claude/events.ts";
import { codeOf, FileError, messageOf } from "../util/errors.ts";

const NEXT_STEP = "Write one JSON object a line, each with a `type`.";

function readBytes(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    const problem = codeOf(error) === "ENOENT" ? "fixture not found" : `cannot be read: ${messageOf(error)}`;
    throw new FileError(file, undefined, problem, "Give --fixture the path of an NDJSON file.");
  }
}

function checkLine(line: string, file: string, number: number): void {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch (error) {
    throw new FileError(file, number, `invalid JSON: ${messageOf(error)}`, NEXT_STEP);
  }
  if (!readMessage(value)) throw new FileError(file, number, "not a message", NEXT_STEP);
}

/** A fixture's messages. All are checked first, so that a broken fixture writes nothing. */
export function loadFixture(file: string): string[] {
  const lines = readText(readBytes(file), file)
    .split("\n")
    .map((line) => line.trim());
  for (const [index, line] of lines.entries()) if (line) checkLine(line, file, index + 1);
  const messages = lines.filter(Boolean);
  if (messages.length === 0) throw new FileError(file, undefined, "the fixture is empty", NEXT_STEP);
  return messages;
}
