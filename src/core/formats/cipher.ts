import { armor, Decrypter, Encrypter } from "age-encryption";
import { environmentFailed, FileError, messageOf } from "../../util/errors.ts";
import { keysIn } from "./seals.ts";
import { lineAt, readText } from "./text.ts";

export function isPublicKey(key: string): boolean {
  try {
    new Encrypter().addRecipient(key);
    return true;
  } catch {
    return false;
  }
}

const LIST_THE_KEYS = "List each leader's public key (age1…) in it, one a line.";

/** A wrong line is never quoted, since it may be a private key. */
export function readRecipients(bytes: Buffer | undefined, file: string): string[] {
  const text = bytes ? readText(bytes, file) : "";
  const wrong = keysIn(text).find((key) => !isPublicKey(key));
  if (!wrong) return [...new Set(keysIn(text))];
  const problem = /^AGE-SECRET-KEY/i.test(wrong) ? "holds a private key" : "holds a line that is not an age public key";
  throw new FileError(file, lineAt(text, text.indexOf(wrong)), problem, LIST_THE_KEYS);
}

/** Armoured, so that no line-end conversion can damage it. */
export async function encrypt(clear: Uint8Array | string, recipients: Buffer | undefined, recipientsFile: string) {
  const keys = readRecipients(recipients, recipientsFile);
  if (!keys.length) throw new FileError(recipientsFile, undefined, "names no public key", LIST_THE_KEYS);
  const encrypter = new Encrypter();
  for (const key of keys) encrypter.addRecipient(key);
  return armor.encode(await encrypter.encrypt(clear));
}

/** `nextStep` says how to supply another key. */
export async function decryptWith(identities: string[], sealed: Buffer, file: string, nextStep: string) {
  const decrypter = new Decrypter();
  try {
    for (const identity of identities) decrypter.addIdentity(identity);
  } catch {
    throw environmentFailed(`${file} is sealed and the key given is not an age private key`, nextStep);
  }
  try {
    const binary = sealed.toString("latin1", 0, 18) === "age-encryption.org";
    return Buffer.from(await decrypter.decrypt(binary ? sealed : armor.decode(readText(sealed, file))));
  } catch (error) {
    if (/no identity matched/i.test(messageOf(error))) {
      throw environmentFailed(`${file} was not sealed for this key`, nextStep);
    }
    throw new FileError(file, undefined, `is damaged (${messageOf(error)})`, "Restore it from git history.");
  }
}
