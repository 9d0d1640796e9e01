import { join } from "node:path";
import { parseRaw } from "../../core/formats/evidence.ts";
import type { ReportFile } from "../../core/formats/layout.ts";
import { withoutFences } from "../../core/formats/markdown.ts";
import { readText } from "../../core/formats/text.ts";
import { parseVerdict, type Verdict } from "../../core/formats/verdict.ts";
import { decrypt } from "../../suite/keys.ts";
import type { Context } from "../../util/context.ts";
import { FileError, invalid } from "../../util/errors.ts";
import { readIfPresent } from "../../util/files.ts";
import type { StoredRun } from "./source.ts";

export function readRunFile({ root, files }: StoredRun, ending: string): { path: string; bytes: Buffer } | undefined {
  const path = files.find((file) => file.path.endsWith(ending))?.path;
  const bytes = path && readIfPresent(join(root, path));
  return bytes ? { path, bytes } : undefined;
}

export function readRunText(run: StoredRun, ending: string): string | undefined {
  const file = readRunFile(run, ending);
  return file && readText(file.bytes, file.path);
}

export const rawFilesOf = ({ files }: StoredRun) =>
  files.filter(({ kind }) => kind === "raw").sort((a, b) => (a.rawName < b.rawName ? -1 : 1));

export function readRaw({ root }: StoredRun, { path }: ReportFile): unknown {
  const bytes = readIfPresent(join(root, path));
  if (!bytes) throw new FileError(path, undefined, "not found", "Run the scenario again.");
  return parseRaw(bytes, path);
}

export function readClearVerdict(run: StoredRun): Verdict | undefined {
  const file = readRunFile(run, ".verdict.md");
  return file && parseVerdict(file.bytes, file.path);
}

/** The sealed twin of a verdict, opened in memory with the leader's key. */
export async function openSealedVerdict(context: Context, run: StoredRun, clear: Verdict): Promise<Verdict> {
  const file = readRunFile(run, ".verdict.md.age");
  if (!file) return clear;
  const opened = parseVerdict(await decrypt(context, file.bytes, file.path), file.path);
  if (opened.record?.evidenceCommit === clear.record?.evidenceCommit) return opened;
  throw invalid(`${file.path} is the verdict on another run`, "Restore it from git history.");
}

/** The Markdown under a verdict's "Proposed actions". A result of `ft run` has no row to hand over again. */
export function proposedActions({ text }: Verdict, ranLocally: boolean): string {
  const lines = text.split("\n").filter((line) => !(ranLocally && /^- .*\brun: ft rerun /.test(line)));
  const prose = withoutFences(lines);
  const start = prose.findIndex((line) => /^#+ +Proposed actions/i.test(line));
  const end = prose.findIndex((line, index) => index > start && /^##? /.test(line));
  const actions = start < 0 ? "" : lines.slice(start + 1, end < 0 ? undefined : end).join("\n");
  return /^\s*None\b.*\s*$/.test(actions) ? "" : actions.trim();
}
