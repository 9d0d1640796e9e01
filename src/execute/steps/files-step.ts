import { createReadStream, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { join, posix } from "node:path";
import * as z from "zod";
import { cutMarker } from "../../support/markers.ts";
import { BoundedOutput, MAX_OUTPUT_BYTES } from "../bounded-output.ts";
import { locate, placeSchema } from "./places.ts";
import type { Scenario, StepKind } from "./step-kind.ts";

const MAX_FILES = 1000;
const MAX_TOTAL_BYTES = 8 * MAX_OUTPUT_BYTES;

function listFiles(folder: string, withGit: boolean): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === ".git" && !withGit) return [];
    if (!entry.isDirectory()) return [entry.name];
    return listFiles(join(folder, entry.name), withGit).map((path) => `${entry.name}/${path}`);
  });
}

/** Matching files, by their names in the evidence. Links are listed and never followed. */
async function findFiles(globs: string[], scenario: Scenario): Promise<Map<string, string>> {
  const { default: picomatch } = await import("picomatch");
  const found = new Map<string, string>();
  for (const glob of globs) {
    const excluding = glob.startsWith("!");
    const { root, path: pattern } = locate(glob.slice(excluding ? 1 : 0), scenario);
    // A folder's name stands for all that it holds.
    const patterns = pattern.includes("*") ? pattern : [pattern, posix.join(pattern, "**")];
    const matches = picomatch(patterns, { dot: true });
    for (const path of listFiles(root, pattern.split("/").includes(".git")).filter((path) => matches(path))) {
      const name = root === scenario.home ? `~/${path}` : path;
      if (excluding) found.delete(name);
      else found.set(name, join(root, path));
    }
  }
  return found;
}

async function readContent(path: string): Promise<string | object> {
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) return { link: readlinkSync(path) };
  if (!stats.isFile()) return { special: true };
  const output = new BoundedOutput();
  for await (const chunk of createReadStream(path, { end: MAX_OUTPUT_BYTES })) output.add(chunk);
  const text = output.text();
  return text.includes("\0") ? { bytes: stats.size } : text;
}

export const filesStep: StepKind<string[]> = {
  schema: z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(placeSchema).min(1)),
  async run(globs, { scenario }) {
    const found = await findFiles(globs, scenario);
    const paths = [...found.keys()].sort();
    const content: [string, unknown][] = [];
    let size = 0;
    for (const name of paths.slice(0, MAX_FILES)) {
      const value = size < MAX_TOTAL_BYTES ? await readContent(found.get(name) as string) : cutMarker("8 MiB");
      size += typeof value === "string" ? value.length : 0;
      content.push([name, value]);
    }
    const marker = cutMarker(`${MAX_FILES} files`);
    if (paths.length > MAX_FILES) content.push([marker, marker]);
    return { paths: content.map(([name]) => name), content: Object.fromEntries(content) };
  },
};
