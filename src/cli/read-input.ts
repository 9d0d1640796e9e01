import { statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { FileError } from "../support/errors.ts";
import { readIfPresent } from "../support/files.ts";

/** A file named on the command line; `-` is stdin. */
export async function readInput(path: string): Promise<{ bytes: Buffer; file: string }> {
  if (path === "-") return { bytes: await buffer(process.stdin), file: "stdin" };
  const bytes = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? undefined : readIfPresent(path);
  if (!bytes) throw new FileError(path, undefined, "is not a file", "Check the path, or pass - to read stdin.");
  return { bytes, file: path };
}
