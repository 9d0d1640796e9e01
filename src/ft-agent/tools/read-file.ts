import * as z from "zod";
import { isBinary, plainText } from "../support/encoding.ts";
import { messageOf, ToolError } from "../support/errors.ts";
import { readBytes } from "../support/files.ts";
import { numbered } from "../support/text.ts";
import { markSeen } from "./seen-files.ts";
import { defineTool } from "./tool.ts";

export const readFile = defineTool({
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
