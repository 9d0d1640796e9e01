import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve, sep } from "node:path";
import { locateSuite, type Suite } from "../suite/locate.ts";
import { readText } from "../suite/text.ts";
import { environmentFailed } from "../support/errors.ts";
import { readIfPresent } from "../support/files.ts";

export const keyFile = () =>
  process.env.FT_AGE_KEY_FILE || join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "ft", "age.key");

/** The lines of an age identity or recipients file that hold a key. */
export const keysIn = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));

const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

/** A key in the repository is one `git add` away from the executor. */
export function refuseKeyInside({ root, inRepository }: Suite): void {
  if (process.env.FT_AGE_KEY || !inRepository || !realPath(resolve(keyFile())).startsWith(realPath(root) + sep)) return;
  throw environmentFailed(
    `the private key ${keyFile()} is inside the repository, where a commit would give it away`,
    "Keep it outside, and name it with FT_AGE_KEY_FILE.",
  );
}

/** The leader's private keys: from `FT_AGE_KEY`, or else from the key file. */
export function findIdentities(): string[] {
  refuseKeyInside(locateSuite(undefined));
  const bytes = process.env.FT_AGE_KEY ? Buffer.from(process.env.FT_AGE_KEY) : readIfPresent(keyFile());
  return bytes ? keysIn(readText(bytes, keyFile())) : [];
}
