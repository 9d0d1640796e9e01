import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { isPublicKey, readRecipients } from "../../core/formats/cipher.ts";
import { readText } from "../../core/formats/text.ts";
import { keyFile } from "../../suite/key-file.ts";
import { findIdentities, refuseKeyInside } from "../../suite/keys.ts";
import { listSuiteFolder, readSuiteFile, type Suite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { environmentFailed, invalid } from "../../util/errors.ts";

/** Whom files are sealed to. */
export interface Leaders {
  keys: string[];
  /** The content that recipients.txt should have. */
  file: Buffer;
  /** The keys that it lacks so far. */
  added: string[];
  digest: string;
}

async function createKey(context: Context): Promise<void> {
  const identity = await generateIdentity();
  mkdirSync(dirname(keyFile(context)), { recursive: true, mode: 0o700 });
  // Never over an existing file: a lost key cannot be made again.
  writeFileSync(keyFile(context), `# public key: ${await identityToRecipient(identity)}\n${identity}\n`, {
    mode: 0o600,
    flag: "wx",
  });
  context.notice(`Made a private key in ${keyFile(context)}. Back it up: without it, nothing sealed can be opened.`);
}

/** This leader's public keys. `mayCreate` makes a private key if there is none. */
export async function ownPublicKeys(suite: Suite, mayCreate: boolean): Promise<string[]> {
  const { context } = suite;
  refuseKeyInside(suite);
  if (mayCreate && !findIdentities(context).length) await createKey(context);
  try {
    return await Promise.all(findIdentities(context).map((identity) => identityToRecipient(identity)));
  } catch {
    const source = context.env.FT_AGE_KEY ? "FT_AGE_KEY" : keyFile(context);
    throw environmentFailed(`${source} holds no age private key`, "Put the AGE-SECRET-KEY-1… line there.");
  }
}

/** recipients.txt with the new keys. Until something is sealed, this leader's own key joins them. */
export async function chooseLeaders(suite: Suite, wanted: string[]): Promise<Leaders> {
  const { layout, context } = suite;
  if (!wanted.every(isPublicKey)) {
    throw invalid("--recipient is not an age public key", "Give the age1… line that `ft seal --public-key` prints.");
  }
  const stored = readSuiteFile(suite, layout.recipients);
  const listed = readRecipients(stored, layout.recipients);
  const isFirst = !listSuiteFolder(suite, layout.scenarios, "folders").some((slug) =>
    readSuiteFile(suite, layout.sealedCriteria(slug)),
  );
  const own = await ownPublicKeys(suite, isFirst);
  const isLeader = own.some((key) => listed.includes(key) || wanted.includes(key));
  if (!isLeader && !(own.length && (isFirst || !listed.length))) {
    throw environmentFailed(
      own.length ? `your key is not in ${layout.recipients}` : "the suite is sealed and there is no key",
      `Put a leader's private key in FT_AGE_KEY or in ${keyFile(context)}. A new leader runs \`ft seal --public-key\`, and gives the result to a leader for \`ft seal --recipient\`.`,
    );
  }
  const added = [...new Set([...(isLeader ? [] : own.slice(0, 1)), ...wanted])].filter((key) => !listed.includes(key));
  const opening = stored ? readText(stored, layout.recipients).trimEnd() : "# The leaders' public keys, one a line.";
  const file = stored && !added.length ? stored : Buffer.from(`${[opening, ...added].join("\n")}\n`);
  const keys = [...listed, ...added];
  return { keys, file, added, digest: createHash("sha256").update(keys.toSorted().join()).digest("hex").slice(0, 16) };
}
