import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { keysIn } from "../core/formats/seals.ts";
import { readText } from "../core/formats/text.ts";
import type { Context } from "../util/context.ts";
import { environmentFailed } from "../util/errors.ts";
import { readIfPresent } from "../util/files.ts";
import { keyFile } from "./key-file.ts";
import { locateSuite, type Suite } from "./locate.ts";

const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

/** A key in the repository is one `git add` away from the executor. */
export function refuseKeyInside({ root, inRepository, context }: Suite): void {
  if (context.env.FT_AGE_KEY || !inRepository || !realPath(keyFile(context)).startsWith(realPath(root) + sep)) return;
  throw environmentFailed(
    `the private key ${keyFile(context)} is inside the repository, where a commit would give it away`,
    "Keep it outside, and name it with FT_AGE_KEY_FILE.",
  );
}

/** The leader's private keys: from `FT_AGE_KEY`, or else from the key file. */
export function findIdentities(context: Context): string[] {
  refuseKeyInside(locateSuite(context, undefined));
  const bytes = context.env.FT_AGE_KEY ? Buffer.from(context.env.FT_AGE_KEY) : readIfPresent(keyFile(context));
  return bytes ? keysIn(readText(bytes, keyFile(context))) : [];
}

/** Opens a sealed file in memory, with the leader's key. */
export async function decrypt(context: Context, sealed: Buffer, file: string): Promise<Buffer> {
  const nextStep = `Put a leader's private key in FT_AGE_KEY or in ${keyFile(context)}.`;
  const identities = findIdentities(context);
  if (!identities.length) throw environmentFailed(`${file} is sealed and there is no key`, nextStep);
  return (await import("../core/formats/cipher.ts")).decryptWith(identities, sealed, file, nextStep);
}
