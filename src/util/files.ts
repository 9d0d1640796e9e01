import {
  accessSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "./errors.ts";

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Unlike `!existsSync`, it is false for a path that cannot be looked at. */
export function isAbsent(path: string): boolean {
  try {
    return !statSync(path, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}

/** Whether the path is a file, and this user has the given access to it. */
export function isFileWith(access: number, path: string): boolean {
  try {
    accessSync(path, access);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A kill or a full disk leaves the old content or the new, never a part. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Keeps the file's mode, and a link stays one, as AGENTS.md often is. True if the file was there. */
export function rewriteFile(path: string, content: Buffer): boolean {
  const old = statSync(path, { throwIfNoEntry: false });
  writeAtomically(old ? realpathSync(path) : path, content, old?.mode);
  return old !== undefined;
}
