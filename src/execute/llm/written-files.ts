import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseSpec, type Spec } from "../../suite/spec.ts";
import { checkFileSize, readText } from "../../suite/text.ts";
import { messageOf } from "../../support/errors.ts";

export interface Written {
  /** By their names in `reports/`. */
  files: Record<string, string>;
  /** Why they cannot be submitted. */
  problems: string[];
}

function checkRaw(name: string, text: string): void {
  const raw = JSON.parse(text);
  if (raw?.ft !== undefined) throw new Error(`${name} has the key "ft", which marks a file as ft's own`);
}

function checkReport(name: string, text: string, spec: Spec): void {
  const given = parseSpec(Buffer.from(text), name).assertions.map(({ id }) => id);
  const missing = spec.assertions.filter(({ id }) => !given.includes(id)).map(({ id }) => id);
  if (missing.length) throw new Error(`${name} lacks ${missing.join(", ")}`);
}

/** Reads and validates the raw files and the report that an LLM left in `reports`. */
export function readWritten(reports: string, slug: string, spec: Spec): Written {
  const report = `${slug}.report.md`;
  const entries = existsSync(reports) ? readdirSync(reports, { withFileTypes: true }) : [];
  const names = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const raws = names.filter((name) => name.startsWith(`${slug}.`) && name.endsWith(".raw.json"));
  const written: Written = { files: {}, problems: [] };
  if (raws.length === 0) written.problems.push("wrote no raw file");
  if (!names.includes(report)) written.problems.push(`wrote no ${report}`);
  for (const name of [...raws, ...names.filter((other) => other === report)]) {
    try {
      checkFileSize(statSync(join(reports, name)).size, name);
      const text = readText(readFileSync(join(reports, name)), name);
      written.files[name] = text;
      if (name.toLowerCase() === `${slug}.observed.raw.json`.toLowerCase()) throw new Error(`${name} is ft's to write`);
      if (name === report) checkReport(name, text, spec);
      else checkRaw(name, text);
    } catch (error) {
      written.problems.push(`wrote a file that cannot be used: ${messageOf(error)}`);
    }
  }
  return written;
}
