import { posix } from "node:path";
import type { Layout } from "../suite/layout.ts";
import { plural } from "../support/words.ts";
import type { Saved } from "./draft.ts";

const MOST_FILES = 4;

/** A line for each file, or one for a folder that got many. */
export function describeSaved({ created, updated }: Saved, layout: Layout): string[] {
  const folders = [layout.fixtures, layout.scenarios]
    .map((folder) => ({ folder, files: created.filter((path) => path.startsWith(folder + posix.sep)) }))
    .filter(({ files }) => files.length > MOST_FILES);
  const folded = new Set(folders.flatMap(({ files }) => files));
  const entries = [
    ...created.filter((path) => !folded.has(path)),
    ...folders.map(({ folder, files }) => `${folder}/ (${plural(files.length, "file")})`),
  ];
  return [...entries.sort().map((entry) => `created  ${entry}`), ...updated.map((path) => `updated  ${path}`)];
}
