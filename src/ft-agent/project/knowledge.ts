import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { messageOf } from "../support/errors.ts";
import { entriesOf, type Paths, readTextIfPresent, realPath } from "../support/files.ts";
import { firstLines, paragraphs, reminder } from "../support/text.ts";
import { loadAgentTypes, loadSkills } from "./definitions.ts";
import { loadMemories } from "./memory.ts";

const MAX_INCLUDE_DEPTH = 5;
const INCLUDE = /^\s*@((?:\.{1,2}|~)?\/.*?|\S+\.md)\s*$/;
const FENCE = /^\s*(```|~~~)/;

const fromRootTo = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [...fromRootTo(dirname(folder)), folder];

/** Every CLAUDE.md that applies, nearest last, then the rules; empty if there are none. */
async function loadInstructions(paths: Paths, warn: (text: string) => void): Promise<string> {
  // A file is read once, however it is reached. This also ends cycles.
  const seen = new Set<string>();

  async function load(file: string, depth: number): Promise<string | undefined> {
    const identity = realPath(file);
    if (seen.has(identity)) return "";
    const text = await readTextIfPresent(file);
    if (text === undefined) return undefined;
    seen.add(identity);
    const lines: string[] = [];
    let fenced = false;
    for (const line of text.split("\n")) {
      if (FENCE.test(line)) fenced = !fenced;
      const target = fenced ? undefined : INCLUDE.exec(line)?.[1];
      lines.push(target ? await include(target, file, depth + 1) : line);
    }
    return lines.join("\n").trim();
  }

  async function include(target: string, from: string, depth: number): Promise<string> {
    let problem = "there is no such file";
    try {
      if (depth > MAX_INCLUDE_DEPTH) throw new Error(`includes nest more than ${MAX_INCLUDE_DEPTH} deep`);
      const text = await load(paths.resolve(target, dirname(from)), depth);
      if (text !== undefined) return text;
    } catch (error) {
      problem = messageOf(error);
    }
    warn(`${from}: @${target} was not included: ${problem}.`);
    return "";
  }

  const folders = [...paths.scopes.map((scope) => scope.folder), ...fromRootTo(paths.cwd)];
  const rules = await Promise.all(paths.scopes.map((scope) => entriesOf(join(scope.folder, "rules"), ".md")));
  const sections: string[] = [];
  for (const file of [...folders.map((folder) => join(folder, "CLAUDE.md")), ...rules.flat()]) {
    const text = await load(file, 0);
    if (text) sections.push(`From ${file}:\n${text}`);
  }
  if (sections.length === 0) return "";
  return reminder(paragraphs("The user's standing instructions for this project follow. Keep to them.", ...sections));
}

/** What the agent knows about the project. It is read once a conversation, so that the prompt stays cacheable. */
export type Knowledge = Awaited<ReturnType<typeof loadKnowledge>>;

async function readGitStatus(cwd: string): Promise<string | undefined> {
  // A repository's own configuration can name a program as its file monitor.
  const args = ["-c", "core.fsmonitor=false", "--no-optional-locks", "status", "--short", "--branch"];
  const status = await promisify(execFile)("git", args, { cwd, timeout: 5000 }).catch(() => undefined);
  return status && firstLines(status.stdout.trimEnd().split("\n"), 30);
}

export async function loadKnowledge(paths: Paths, warn: (text: string) => void) {
  const [instructions, skills, agentTypes, memories, gitStatus] = await Promise.all([
    loadInstructions(paths, warn),
    loadSkills(paths),
    loadAgentTypes(paths),
    loadMemories(paths),
    readGitStatus(paths.cwd),
  ]);
  return { instructions, skills, agentTypes, memories, gitStatus };
}
