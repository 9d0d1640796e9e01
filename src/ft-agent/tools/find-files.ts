import { stat } from "node:fs/promises";
import { join } from "node:path";
import { ToolError } from "../support/errors.ts";
import { isInside, realPath } from "../support/files.ts";
import type { CallContext } from "./tool.ts";

const NOISE = ["**/.git/**", "**/node_modules/**"];

/** The readable files under `root` that match, in name order, spelled so that other tools can take them. */
export async function findFiles(root: string, pattern: string, { agent, signal }: CallContext): Promise<string[]> {
  const { paths, permissions } = agent.session;
  const cwd = paths.resolve(root);
  const stats = await stat(cwd).catch(() => undefined);
  if (!stats) throw new ToolError(`Error: ${root} does not exist.`);
  if (!stats.isDirectory()) return permissions.rules.hides(root) ? [] : [root];
  if (!isInside(cwd, paths.resolve(pattern, cwd))) {
    throw new ToolError(`Error: the pattern leads out of ${root}. Give the folder to look in as "path".`);
  }
  const { glob } = await import("tinyglobby");
  const found = await glob(pattern, { cwd, signal, dot: true, ignore: NOISE, expandDirectories: false });
  // Permission was given for `root`, not for wherever a link in it leads.
  const permitted = [cwd, paths.cwd].map((folder) => realPath(folder));
  const staysInside = (file: string) => permitted.some((folder) => isInside(folder, realPath(paths.resolve(file))));
  const files = found.map((file) => join(root, file));
  return files.filter((file) => staysInside(file) && !permissions.rules.hides(file)).sort();
}
