import { armor, Decrypter, Encrypter } from "age-encryption";
import { readText } from "../suite/text.ts";
import { environmentFailed, FileError, messageOf } from "../support/errors.ts";
import { findIdentities, keyFile, keysIn } from "./key.ts";

/** Armoured, so that no line-end conversion can damage it. */
export async function encrypt(clear: Uint8Array | string, recipients: Buffer | undefined, recipientsFile: string) {
  const keys = recipients ? keysIn(readText(recipients, recipientsFile)) : [];
  const nextStep = "List each leader's public key (age1…) in it, one a line.";
  if (!keys.length) throw new FileError(recipientsFile, undefined, "names no public key", nextStep);
  const encrypter = new Encrypter();
  try {
    for (const key of keys) encrypter.addRecipient(key);
  } catch {
    throw new FileError(recipientsFile, undefined, "holds a line that is not an age public key", nextStep);
  }
  return armor.encode(await encrypter.encrypt(clear));
}

export async function decrypt(sealed: Buffer, file: string): Promise<Buffer> {
  const nextStep = `Put a leader's private key in FT_AGE_KEY or in ${keyFile()}.`;
  const identities = findIdentities();
  if (!identities.length) throw environmentFailed(`${file} is sealed and there is no key`, nextStep);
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
