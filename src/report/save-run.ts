import { join } from "node:path";
import type { Column } from "../rehearse/rehearse.ts";
import type { Suite } from "../suite/locate.ts";
import { createTempFolder } from "../support/cleanup.ts";
import { writeAtomically } from "../support/files.ts";
import { FORMATS, type FormatName, formatReport } from "./formats.ts";
import { openKeptSource } from "./gather/kept-source.ts";
import { gatherResults } from "./gather/results.ts";
import { keepRun } from "./keep-run.ts";

function lastingFolder(): string {
  const folder = createTempFolder("report");
  folder.keep();
  return folder.path;
}

/** Keeps a run and writes its reports beside it: in a temporary folder, unless the user names one. */
export async function saveRun(columns: Column[], suite: Suite, wanted: string | undefined, formats: FormatName[]) {
  const out = wanted || lastingFolder();
  keepRun(columns, suite, out);
  const reports: Partial<Record<FormatName, string>> = {};
  if (!formats.length) return { out, reports };
  const results = await gatherResults(openKeptSource(out, suite));
  for (const format of new Set(formats)) {
    const file = join(out, FORMATS[format].file);
    writeAtomically(file, await formatReport(format, results));
    reports[format] = file;
  }
  return { out, reports };
}
