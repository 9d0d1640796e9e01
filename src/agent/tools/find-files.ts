import { stat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { ToolError } from "../support/errors.ts";
import type { CallContext } from "./tool.ts";

const NOISE = ["**/.git/**", "**/node_modules/**"];

/** The readable files under `root` that match, in name order, spelled so that other tools can take them. */
export async function findFiles(root: string, pattern: string, { agent, signal }: CallContext): Promise<string[]> {
  const { paths, permissions } = agent.session;
  const cwd = paths.resolve(root);
  const stats = await stat(cwd).catch(() => undefined);
  if (!stats) throw new ToolError(`Error: ${root} does not exist.`);
  let files = [root];
  if (stats.isDirectory()) {
    const { glob } = await import("tinyglobby");
    const options = { cwd, signal, dot: true, ignore: NOISE, expandDirectories: false, absolute: isAbsolute(pattern) };
    files = (await glob(pattern, options)).map((file) => (isAbsolute(file) ? file : join(root, file)));
  }
  return files.filter((file) => !permissions.rules.hides(file)).sort();
}
