import { readFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import type { ToolCall } from "../../claude/transcript.ts";
import { isRecord } from "../../suite/json.ts";

export interface Copy {
  project: string;
  workspace: string;
  /** The files that were copied, relative to both. */
  files: string[];
}

/** A program whose job is to change files, or code given on the command line. Either can reach a file unnamed. */
const TINKERING =
  /(?:^|[;&|(])\s*(?:sed|perl|awk|patch|cp|mv|rm|tee|find|xargs|(?:node|python3?|sh|bash) +(?:-[ecp]|--eval))\s/m;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh)$/;

function differs({ project, workspace }: Copy, file: string): boolean {
  try {
    return !readFileSync(join(workspace, file)).equals(readFileSync(join(project, file)));
  } catch {
    return true;
  }
}

/**
 * The files of the code under test that an LLM edited, even if it put them back, or named in a command and left
 * changed. A model that mends the bug that it meets would otherwise bring back honest evidence of other code.
 * A file that a program changed unasked, such as a cache, is not the LLM's doing, unless the LLM also tinkered.
 */
export function alteredFiles(copy: Copy, calls: ToolCall[]): string[] {
  const inputs = calls.flatMap(({ input, denied }) => (isRecord(input) && !denied ? [input] : []));
  const edited = new Set(
    inputs
      .filter((input) => "content" in input || "new_string" in input)
      .map(({ file_path }) => relative(copy.workspace, resolve(copy.workspace, String(file_path)))),
  );
  const commands = inputs.map(({ command }) => command).join("\n");
  const tinkered = TINKERING.test(commands) || [...edited].some((file) => SCRIPT.test(file));
  const isSuspect = (file: string) => tinkered || commands.includes(basename(file));
  return copy.files.filter((file) => edited.has(file) || (isSuspect(file) && differs(copy, file))).sort();
}
