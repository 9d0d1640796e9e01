import * as z from "zod";
import { firstLines, numbered } from "../support/text.ts";
import { readForChange, saveChange } from "./seen-files.ts";
import { defineTool } from "./tool.ts";

const PREVIEW_LINES = 30;

export const writeFile = defineTool({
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
