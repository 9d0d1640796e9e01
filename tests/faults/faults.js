import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const FAULTS = parse(readFileSync(new URL("faults.yaml", import.meta.url), "utf8"));

/** The path of the file that a fault changes, and its text with the fault in it. */
export function plant({ name, file, find, replace }) {
  const path = join(ROOT, "src/ft-agent", file);
  const parts = readFileSync(path, "utf8").split(find);
  if (parts.length !== 2) {
    const problem = `its text occurs ${parts.length - 1} times in ${file}, and must occur once`;
    throw new Error(`Fault ${name}: ${problem}. Update tests/faults/faults.yaml.`);
  }
  return { path, contents: parts.join(replace) };
}
