import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { SUITE } from "./repos.js";

export const SIGNERS = `${SUITE}/allowed_signers`;

/** A new SSH key, with its line for allowed_signers. */
export function createKey(folder, name) {
  const file = join(folder, `${name}.key`);
  execaSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file]);
  const [, fingerprint] = execaSync("ssh-keygen", ["-lf", file]).stdout.split(" ");
  return { file, fingerprint, line: `${name} ${readFileSync(`${file}.pub`, "utf8")}` };
}

/** Pushes the clone's last commit, signed with the key if one is given. */
export function pushSigned(place, key) {
  if (key) place.git("-c", "gpg.format=ssh", "commit", "--quiet", "--amend", "--no-edit", `-S${key.file}`);
  place.git("push", "--quiet", "origin", "HEAD");
}
