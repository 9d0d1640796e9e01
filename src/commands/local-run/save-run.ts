import { join } from "node:path";
import { FORMATS, type FormatName, formatReport } from "../../report/formats.ts";
import { openKeptSource } from "../../report/gather/kept-source.ts";
import { gatherResults } from "../../report/gather/results.ts";
import type { Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { writeAtomically } from "../../util/files.ts";
import { createTempFolder } from "../../util/temp-folder.ts";
import { keepRun } from "./keep-run.ts";
import type { Column } from "./matrix.ts";

function lastingFolder(context: Context): string {
  const folder = createTempFolder(context, "report");
  folder.keep();
  return folder.path;
}

/** Keeps a run and writes its reports beside it: in a temporary folder, unless the user names one. */
export async function saveRun(columns: Column[], suite: Suite, wanted: string | undefined, formats: FormatName[]) {
  const out = wanted || lastingFolder(suite.context);
  keepRun(columns, suite, out);
  const reports: Partial<Record<FormatName, string>> = {};
  if (!formats.length) return { out, reports };
  const results = await gatherResults(openKeptSource(suite.context, out, suite));
  for (const format of new Set(formats)) {
    const file = join(out, FORMATS[format].file);
    writeAtomically(file, await formatReport(format, results));
    reports[format] = file;
  }
  return { out, reports };
}
