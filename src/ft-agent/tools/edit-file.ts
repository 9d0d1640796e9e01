import * as z from "zod";
import { decodeFile } from "../support/encoding.ts";
import { ToolError } from "../support/errors.ts";
import { readForChange, saveChange } from "./seen-files.ts";
import { defineTool } from "./tool.ts";

/** One character for one, so that a position in the result is a position in the original. */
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

export const editFile = defineTool({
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
