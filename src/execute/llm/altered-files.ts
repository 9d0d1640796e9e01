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
 * A file that a program changed unasked, such as a cache, is not the LLM's doing.
 */
export function alteredFiles(copy: Copy, calls: ToolCall[]): string[] {
  const inputs = calls.flatMap(({ input, denied }) => (isRecord(input) && !denied ? [input] : []));
  const edited = new Set(
    inputs
      .filter((input) => "content" in input || "new_string" in input)
      .map(({ file_path }) => relative(copy.workspace, resolve(copy.workspace, String(file_path)))),
  );
  const commands = inputs.map(({ command }) => command).join("\n");
  return copy.files
    .filter((file) => edited.has(file) || (commands.includes(basename(file)) && differs(copy, file)))
    .sort();
}
