import { isUtf8 } from "node:buffer";
import { createHash, randomUUID } from "node:crypto";
import { readlinkSync, realpathSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { AgentError, isMissing, messageOf } from "./errors.ts";

/** Where the agent works and where it keeps its own files. */
export class Paths {
  /** Tells this project's files from other projects' in the data folder. */
  readonly projectId: string;

  constructor(
    readonly cwd: string,
    readonly home: string,
  ) {
    this.projectId = createHash("sha256").update(cwd).digest("hex").slice(0, 16);
  }

  data(...parts: string[]): string {
    return join(this.home, ".ft-agent", ...parts);
  }

  get memory(): string {
    return this.data("projects", this.projectId, "memory");
  }

  get userSkills(): string {
    return join(this.home, ".claude", "skills");
  }

  /** The `.claude` folders. What a later one defines replaces what an earlier one does. */
  get scopes(): { name: "user" | "project"; folder: string }[] {
    return [
      { name: "user", folder: join(this.home, ".claude") },
      { name: "project", folder: join(this.cwd, ".claude") },
    ];
  }

  resolve(path: string, base = this.cwd): string {
    return path === "~" || path.startsWith("~/") ? join(this.home, path.slice(1)) : resolve(base, path);
  }
}

/** A file's text without its byte order mark, and the way back to bytes of the same kind. */
interface TextFile {
  text: string;
  encode(text: string): Buffer;
}

const BOM = "\ufeff";

function decodeWithMark(bytes: Buffer): TextFile {
  const mark = bytes.length % 2 === 0 ? bytes.toString("hex", 0, 2) : "";
  if (mark === "feff") {
    const text = Buffer.from(bytes).swap16().toString("utf16le");
    return { text, encode: (next) => Buffer.from(next, "utf16le").swap16() };
  }
  const encoding = mark === "fffe" ? "utf16le" : isUtf8(bytes) ? "utf8" : "latin1";
  return { text: bytes.toString(encoding), encode: (next) => Buffer.from(next, encoding) };
}

export function decodeFile(bytes: Buffer): TextFile {
  const file = decodeWithMark(bytes);
  if (!file.text.startsWith(BOM)) return file;
  return { text: file.text.slice(1), encode: (next) => file.encode(BOM + next) };
}

export const plainText = (bytes: Buffer): string => decodeFile(bytes).text.replace(/\r\n?/g, "\n");

export const isBinary = (text: string): boolean => text.includes("\0");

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

/** Writes one of the agent's own files: atomically, and readable only by its owner. */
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
