import { homedir } from "node:os";
import { join } from "node:path";
import { readText } from "../suite/text.ts";
import { readIfPresent } from "../support/files.ts";

export const keyFile = () =>
  process.env.FT_AGE_KEY_FILE || join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "ft", "age.key");

/** The lines of an age identity or recipients file that hold a key. */
export const keysIn = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));

/** The leader's private keys: from `FT_AGE_KEY`, or else from the key file. */
export function findIdentities(): string[] {
  const bytes = process.env.FT_AGE_KEY ? Buffer.from(process.env.FT_AGE_KEY) : readIfPresent(keyFile());
  return bytes ? keysIn(readText(bytes, keyFile())) : [];
}
