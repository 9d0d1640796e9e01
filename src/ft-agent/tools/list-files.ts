import * as z from "zod";
import { firstLines } from "../support/text.ts";
import { findFiles } from "./find-files.ts";
import { defineTool } from "./tool.ts";

const MAX_FILES = 200;

export const listFiles = defineTool({
  name: "list_files",
  description: "List the files that match a glob, outside .git and node_modules.",
  effect: "read",
  input: z.object({
    pattern: z.string().min(1).describe("A glob such as src/**/*.ts"),
    path: z.string().optional().describe("The folder to start from; the working directory if absent"),
  }),
  subject: ({ path }) => path || ".",
  label: ({ pattern, path }) => (path ? `${path}/${pattern}` : pattern),
  async run({ pattern, path }, context) {
    const files = await findFiles(path || ".", pattern, context);
    return firstLines(files, MAX_FILES, "files") || "No files found matching the pattern.";
  },
});
