import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { isEnvelope, parseRaw } from "../../core/formats/evidence.ts";
import { groupReportFiles, type Layout, type ReportFile } from "../../core/formats/layout.ts";
import { parseReport } from "../../core/formats/report.ts";
import { checkFileSize, readText } from "../../core/formats/text.ts";
import { messageOf } from "../../util/errors.ts";

export interface Written {
  /** By their names in `reports/`. */
  files: Record<string, string>;
  /** Why they cannot be submitted. */
  problems: string[];
}

/** Links are passed over, and so is a verdict, which is not the executor's to write. */
function listWritten(workspace: string, layout: Layout, slug: string): ReportFile[] {
  const folder = join(workspace, layout.reports);
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const paths = entries.filter((entry) => entry.isFile()).map(({ name }) => `${layout.reports}/${name}`);
  return (groupReportFiles(paths, layout, new Set([slug])).get(slug) ?? []).filter(({ kind }) => kind !== "verdict");
}

function checkRaw(bytes: Buffer, name: string, rawName: string): void {
  if (rawName.toLowerCase() === "observed") throw new Error(`${name} is ft's to write`);
  if (isEnvelope(parseRaw(bytes, name))) throw new Error(`${name} claims to be written by ft`);
}

/** Reads and validates the raw files and the report that an LLM left in its workspace. */
export function readWritten(workspace: string, layout: Layout, slug: string, ids: string[]): Written {
  const found = listWritten(workspace, layout, slug);
  const missing = ["raw", "report"].filter((wanted) => !found.some(({ kind }) => kind === wanted));
  const written: Written = { files: {}, problems: missing.map((kind) => `wrote no ${kind} file`) };
  for (const { path, kind, rawName } of found) {
    const name = basename(path);
    try {
      checkFileSize(statSync(join(workspace, path)).size, name);
      const bytes = readFileSync(join(workspace, path));
      written.files[name] = readText(bytes, name);
      if (kind === "raw") checkRaw(bytes, name, rawName);
      else parseReport(bytes, name, ids);
    } catch (error) {
      written.problems.push(`wrote a file that cannot be used: ${messageOf(error)}`);
    }
  }
  return written;
}
