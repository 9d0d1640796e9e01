import { stat } from "node:fs/promises";
import { join } from "node:path";
import { createContext, Script } from "node:vm";
import * as z from "zod";
import { type CallContext, defineTool } from "../core/agent.ts";
import { ToolError } from "../support/errors.ts";
import { isBinary, isInside, plainText, readBytes, realPath } from "../support/files.ts";
import { firstLines } from "../support/text.ts";

const NOISE = ["**/.git/**", "**/node_modules/**"];

/** The readable files under `root` that match, in name order, spelled so that other tools can take them. */
async function findFiles(root: string, pattern: string, { agent, signal }: CallContext): Promise<string[]> {
  const { paths, permissions } = agent.session;
  const cwd = paths.resolve(root);
  const stats = await stat(cwd).catch(() => undefined);
  if (!stats) throw new ToolError(`Error: ${root} does not exist.`);
  if (!stats.isDirectory()) return permissions.rules.hides(root) ? [] : [root];
  if (!isInside(cwd, paths.resolve(pattern, cwd))) {
    throw new ToolError(`Error: the pattern leads out of ${root}. Give the folder to look in as "path".`);
  }
  const { glob } = await import("tinyglobby");
  const found = await glob(pattern, { cwd, signal, dot: true, ignore: NOISE, expandDirectories: false });
  // Permission was given for `root`, not for wherever a link in it leads.
  const permitted = [cwd, paths.cwd].map((folder) => realPath(folder));
  const staysInside = (file: string) => permitted.some((folder) => isInside(folder, realPath(paths.resolve(file))));
  const files = found.map((file) => join(root, file));
  return files.filter((file) => staysInside(file) && !permissions.rules.hides(file)).sort();
}

const MAX_LISTED = 200;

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
    return firstLines(files, MAX_LISTED, "files") || "No files found matching the pattern.";
  },
});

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
