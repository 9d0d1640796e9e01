import { join } from "node:path";
import { parseRaw } from "../../suite/evidence.ts";
import type { ReportFile } from "../../suite/layout.ts";
import { readText } from "../../suite/text.ts";
import { FileError } from "../../support/errors.ts";
import { readIfPresent } from "../../support/files.ts";
import type { Run } from "./source.ts";

export function readRunFile({ root, files }: Run, ending: string): { path: string; bytes: Buffer } | undefined {
  const path = files.find((file) => file.path.endsWith(ending))?.path;
  const bytes = path && readIfPresent(join(root, path));
  return bytes ? { path, bytes } : undefined;
}

export function readRunText(run: Run, ending: string): string | undefined {
  const file = readRunFile(run, ending);
  return file && readText(file.bytes, file.path);
}

export const rawFilesOf = ({ files }: Run) =>
  files.filter(({ kind }) => kind === "raw").sort((a, b) => (a.rawName < b.rawName ? -1 : 1));

export function readRaw({ root }: Run, { path }: ReportFile): unknown {
  const bytes = readIfPresent(join(root, path));
  if (!bytes) throw new FileError(path, undefined, "not found", "Run the scenario again.");
  return parseRaw(bytes, path);
}
