import { readFileSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { PACKAGE_ROOT } from "../support/package.ts";

/** A file of ft's own package. */
export const readShipped = (path: string): Buffer => readFileSync(join(PACKAGE_ROOT, path));

/** The files under a folder of ft's own package, by their paths from that folder. */
export const listShipped = (folder: string): string[] =>
  globSync("**", { cwd: join(PACKAGE_ROOT, folder), dot: true, ignore: ["**/__pycache__/**"] }).sort();

export const fillTemplate = (name: string, values: Record<string, string> = {}): string =>
  readShipped(`templates/${name}.tmpl`)
    .toString()
    .replace(/\{\{(\w+)\}\}/g, (placeholder, key: string) => values[key] ?? placeholder);
