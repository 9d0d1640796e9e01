import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { isEnvelope, parseRaw } from "../../core/formats/evidence.ts";
import { groupReportFiles, type Layout, type ReportFile } from "../../core/formats/layout.ts";
import { parseReport } from "../../core/formats/report.ts";
import { checkFileSize, readText } from "../../core/formats/text.ts";
import { messageOf } from "../../util/errors.ts";
import { leadsOutside } from "../../util/files.ts";
import { isRecord } from "../../util/json.ts";
import type { ToolCall } from "../claude/transcript.ts";
import type { Copy } from "./blind-copy.ts";

/** Links are passed over, and so is a verdict, which is not the executor's to write. */
function listWritten(workspace: string, layout: Layout, slug: string): ReportFile[] {
  const folder = join(workspace, layout.reports);
  const entries =
    existsSync(folder) && !leadsOutside(folder, workspace) ? readdirSync(folder, { withFileTypes: true }) : [];
  const paths = entries.filter((entry) => entry.isFile()).map(({ name }) => `${layout.reports}/${name}`);
  return (groupReportFiles(paths, layout, new Set([slug])).get(slug) ?? []).filter(({ kind }) => kind !== "verdict");
}

function checkRaw(bytes: Buffer, name: string, rawName: string): void {
  if (rawName.toLowerCase() === "observed") throw new Error(`${name} is ft's to write`);
  if (isEnvelope(parseRaw(bytes, name))) throw new Error(`${name} claims to be written by ft`);
}

/** The raw files and the report that an LLM left, by their names in `reports/`, and why they cannot be submitted. */
export function readWritten(workspace: string, layout: Layout, slug: string, ids: string[]) {
  const found = listWritten(workspace, layout, slug);
  const missing = ["raw", "report"].filter((wanted) => !found.some(({ kind }) => kind === wanted));
  const problems = missing.map((kind) => `wrote no ${kind} file`);
  const files: Record<string, string> = {};
  for (const { path, kind, rawName } of found) {
    const name = basename(path);
    try {
      checkFileSize(statSync(join(workspace, path)).size, name);
      const bytes = readFileSync(join(workspace, path));
      files[name] = readText(bytes, name);
      if (kind === "raw") checkRaw(bytes, name, rawName);
      else parseReport(bytes, name, ids);
    } catch (error) {
      problems.push(`wrote a file that cannot be used: ${messageOf(error)}`);
    }
  }
  return { files, problems };
}

/** An editing program, or code given on the command line. Either can change a file without naming it. */
const EDITING_COMMAND =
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
 * The files of the code under test that an LLM changed. If it mends the bug that it meets, its evidence is of other code.
 * An edit counts even if it was undone. Any other change counts only if a command named the file, or if the LLM ran an
 * editing command or wrote a script: a cache that the program itself rewrote is not the LLM's doing.
 */
export function alteredFiles(copy: Copy, calls: ToolCall[]): string[] {
  const inputs = calls.flatMap(({ input, denied }) => (isRecord(input) && !denied ? [input] : []));
  const edited = new Set(
    inputs
      .filter((input) => "content" in input || "new_string" in input)
      .map(({ file_path }) => relative(copy.workspace, resolve(copy.workspace, String(file_path)))),
  );
  const commands = inputs.map(({ command }) => command).join("\n");
  const editedUnseen = EDITING_COMMAND.test(commands) || [...edited].some((file) => SCRIPT.test(file));
  const isSuspect = (file: string) => editedUnseen || commands.includes(basename(file));
  return copy.files.filter((file) => edited.has(file) || (isSuspect(file) && differs(copy, file))).sort();
}
