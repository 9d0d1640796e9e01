import { randomUUID } from "node:crypto";
import { readlinkSync, realpathSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { plainText } from "./encoding.ts";
import { AgentError, isMissing, messageOf } from "./errors.ts";

const MAX_FILE_MIB = 32;
const MAX_LINKS = 40;

/** Refuses what would hang or exhaust the process: devices, pipes and huge files. */
export async function readBytes(path: string): Promise<Buffer> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(`${path} is ${stats.isDirectory() ? "a directory" : "not a regular file"}`);
  if (stats.size > MAX_FILE_MIB * 2 ** 20) throw new Error(`${path} is larger than ${MAX_FILE_MIB} MiB`);
  return readFile(path);
}

export async function readIfPresent(path: string): Promise<Buffer | undefined> {
  try {
    return await readBytes(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new AgentError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

export async function readTextIfPresent(path: string): Promise<string | undefined> {
  const bytes = await readIfPresent(path);
  return bytes && plainText(bytes);
}

/** The full paths of a folder's entries in name order; none if there is no such folder. */
export async function entriesOf(folder: string, suffix = ""): Promise<string[]> {
  const names = await readdir(folder).catch((error) => {
    if (isMissing(error)) return [];
    throw new AgentError(`Cannot list ${folder}: ${messageOf(error)}`);
  });
  return names
    .filter((name) => name.endsWith(suffix))
    .sort()
    .map((name) => join(folder, name));
}

/** Writes one of the agent's own files: whole or not at all, and for its owner's eyes only. */
export async function writePrivate(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}.tmp`;
  await writeFile(draft, text, { mode: 0o600 });
  await rename(draft, path);
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where a write to `path` would land, through symbolic links, even if nothing is there yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const folder = realPath(dirname(path), links);
    const target = links < MAX_LINKS && linkTarget(path);
    return target ? realPath(resolve(folder, target), links + 1) : join(folder, basename(path));
  }
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}
