import { createContext, Script } from "node:vm";
import * as z from "zod";
import { isBinary, plainText } from "../support/encoding.ts";
import { ToolError } from "../support/errors.ts";
import { readBytes } from "../support/files.ts";
import { findFiles } from "./find-files.ts";
import { defineTool } from "./tool.ts";

const MAX_MATCHES = 100;
const MAX_LINE_LENGTH = 500;
const TIMEOUT_PER_FILE_MS = 5000;

/** A regular expression can backtrack for hours, and only a script's timeout can stop one. */
function createMatcher(pattern: string): (lines: string[]) => number[] {
  const regex = new RegExp(pattern);
  const context = createContext();
  const script = new Script("search()");
  return (lines) => {
    context.search = () => lines.flatMap((line, index) => (regex.test(line) ? [index] : []));
    try {
      return script.runInContext(context, { timeout: TIMEOUT_PER_FILE_MS });
    } catch {
      throw new ToolError("Error: the pattern takes too long to match. Use a simpler one.");
    }
  };
}

export const grepSearch = defineTool({
  name: "grep_search",
  description: "Search text files for lines that match, outside .git and node_modules. Gives path:line:text.",
  effect: "read",
  input: z.object({
    pattern: z.string().min(1).describe("A JavaScript regular expression"),
    path: z.string().optional().describe("A file or folder; the working directory if absent"),
    include: z.string().optional().describe("Search only files with such a name, for example *.ts"),
  }),
  subject: ({ path }) => path || ".",
  label: ({ pattern, path, include }) => `"${pattern}" in ${path || "."} ${include ?? ""}`,
  async run({ pattern, path, include }, context) {
    const matchingLines = createMatcher(pattern);
    const matches: string[] = [];
    for (const file of await findFiles(path || ".", `**/${include || "*"}`, context)) {
      context.signal.throwIfAborted();
      const text = await readBytes(context.agent.session.paths.resolve(file)).then(plainText, () => "");
      if (!text || isBinary(text)) continue;
      const lines = text.split("\n");
      for (const index of matchingLines(lines)) {
        if (matches.length === MAX_MATCHES) return `${matches.join("\n")}\n... (more matches: narrow the search)`;
        matches.push(`${file}:${index + 1}:${lines[index]?.slice(0, MAX_LINE_LENGTH)}`);
      }
    }
    return matches.join("\n") || "No matches found.";
  },
});
