import { createHash } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import * as z from "zod";
import { type Agent, defineTool } from "../core/agent.ts";
import { rebuildIndex } from "../project/memory.ts";
import { messageOf, ToolError } from "../support/errors.ts";
import { decodeFile, isBinary, isInside, plainText, readBytes, readIfPresent, realPath } from "../support/files.ts";
import { firstLines, numbered } from "../support/text.ts";

const digest = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("hex");

function markSeen(agent: Agent, path: string, bytes: Buffer): void {
  agent.seenFiles.set(realPath(path), digest(bytes));
}

/** The bytes of a file that is about to change, if it exists. A model may change only what it has seen. */
async function readForChange(agent: Agent, file: string, verb: string): Promise<Buffer | undefined> {
  const path = agent.session.paths.resolve(file);
  const bytes = await readIfPresent(path);
  if (!bytes) return undefined;
  const seen = agent.seenFiles.get(realPath(path));
  if (!seen) throw new ToolError(`Error: You must read this file before ${verb}. Call read_file on ${file} first.`);
  if (seen === digest(bytes)) return bytes;
  throw new ToolError(`Warning: ${file} was modified externally since you read it. Read it again before ${verb}.`);
}

async function saveChange(agent: Agent, file: string, bytes: Buffer): Promise<void> {
  const { paths } = agent.session;
  const path = paths.resolve(file);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, bytes);
  markSeen(agent, path, bytes);
  if (isInside(paths.memory, path)) await rebuildIndex(paths);
}

export const readFileTool = defineTool({
  name: "read_file",
  description: "Read a text file. Each line comes with its number, which is not part of the file.",
  effect: "read",
  input: z.object({
    file_path: z.string().min(1),
    offset: z.number().min(1).optional().describe("The first line to show"),
    limit: z.number().min(1).optional().describe("How many lines to show"),
  }),
  subject: (input) => input.file_path,
  async run({ file_path, offset = 1, limit = Number.POSITIVE_INFINITY }, { agent }) {
    const path = agent.session.paths.resolve(file_path);
    try {
      const bytes = await readBytes(path);
      const text = plainText(bytes);
      if (isBinary(text)) throw new Error(`${file_path} is not a text file`);
      const lines = numbered(text.split("\n"));
      if (offset > lines.length) throw new Error(`${file_path} ends at line ${lines.length}`);
      markSeen(agent, path, bytes);
      return lines.slice(offset - 1, offset - 1 + limit).join("\n");
    } catch (error) {
      throw new ToolError(`Error reading file: ${messageOf(error)}`);
    }
  },
});

const PREVIEW_LINES = 30;

export const writeFileTool = defineTool({
  name: "write_file",
  description: "Create a file and any missing folders, or replace the whole of a file that you have read.",
  effect: "write",
  input: z.object({ file_path: z.string().min(1), content: z.string() }),
  subject: (input) => input.file_path,
  async run({ file_path, content }, { agent }) {
    await readForChange(agent, file_path, "writing");
    await saveChange(agent, file_path, Buffer.from(content));
    const lines = numbered(content.split("\n"));
    return `Successfully wrote to ${file_path} (${lines.length} lines)\n\n${firstLines(lines, PREVIEW_LINES)}`;
  },
});

/** Keeps the length, so that a position in the result is the same position in the original. */
const straightenQuotes = (text: string): string => text.replace(/[‘’′]/g, "'").replace(/[“”″]/g, '"');

const withCrlf = (text: string): string => text.replace(/\r?\n/g, "\r\n");

function positionsOf(needle: string, text: string): number[] {
  const positions: number[] = [];
  for (let at = text.indexOf(needle); at !== -1; at = text.indexOf(needle, at + 1)) positions.push(at);
  return positions;
}

/** Finds the passage as written, then with the line ends that read_file hides, then with quotes straightened. */
function locate(text: string, passage: string, file: string) {
  for (const normalized of [false, true]) {
    const fold = normalized ? straightenQuotes : (same: string) => same;
    for (const needle of text.includes("\r\n") ? [withCrlf(passage), passage] : [passage]) {
      const [start, ...others] = positionsOf(fold(needle), fold(text));
      if (start === undefined) continue;
      if (others.length === 0) return { start, end: start + needle.length, normalized };
      const advice = "Include more of the text around it, so that it matches once.";
      throw new ToolError(`Error: old_string found ${others.length + 1} times in ${file}. ${advice}`);
    }
  }
  throw new ToolError(`Error: old_string not found in ${file}`);
}

async function describeChange(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import("diff");
  const { hunks } = structuredPatch("", "", before, after, "", "", { context: 0, stripTrailingCr: true });
  const rows = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.filter((line) => !line.startsWith("\\")).map((line) => `${line[0]} ${line.slice(1)}`),
  ]);
  return rows.join("\n");
}

export const editFileTool = defineTool({
  name: "edit_file",
  description: "Replace one passage in a file that you have read.",
  effect: "write",
  input: z.object({
    file_path: z.string().min(1),
    old_string: z.string().min(1).describe("The exact text to replace. It must occur once"),
    new_string: z.string(),
  }),
  subject: (input) => input.file_path,
  async run({ file_path, old_string, new_string }, { agent }) {
    const bytes = await readForChange(agent, file_path, "editing");
    if (!bytes) throw new ToolError(`Error: ${file_path} does not exist. Use write_file to create it.`);
    const { text, encode } = decodeFile(bytes);
    const { start, end, normalized } = locate(text, old_string, file_path);
    const lineEnd = /\r?\n/.exec(text.slice(start)) ?? /\r?\n/.exec(text);
    const edited =
      text.slice(0, start) + (lineEnd?.[0] === "\r\n" ? withCrlf(new_string) : new_string) + text.slice(end);
    const encoded = encode(edited);
    if (decodeFile(encoded).text !== edited) {
      throw new ToolError(`Error: new_string has characters that the encoding of ${file_path} cannot hold.`);
    }
    await saveChange(agent, file_path, encoded);
    const note = normalized ? " (matched via quote normalization)" : "";
    return `Successfully edited ${file_path}${note}\n\n${await describeChange(text, edited)}`;
  },
});
