import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, isAbsolute, join, sep } from "node:path";
import type { Environment } from "./context.ts";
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

/** The file that PATH gives for a program. A relative folder is passed over, since the code under test could fill it. */
export function findProgram(env: Environment, name: string): string | undefined {
  const endings = ["", ...(env.PATHEXT?.split(delimiter) ?? [])];
  const folders = (env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders
    .flatMap((folder) => endings.map((ending) => join(folder, name + ending)))
    .find((path) => isFileWith(constants.X_OK, path));
}

/** Whether using the path would follow a link out of the root. */
export function leadsOutside(path: string, root: string): boolean {
  let present = path;
  while (!lstatSync(present, { throwIfNoEntry: false })) present = dirname(present);
  return !existsSync(present) || !(realpathSync(present) + sep).startsWith(root + sep);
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
