import { type Command, Option } from "commander";
import { ownPublicKeys } from "../../commands/seal/leaders.ts";
import { sealSuite } from "../../commands/seal/seal-suite.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import type { CommonOptions, Reply } from "../common/command.ts";
import { replyWithSealing } from "../common/replies.ts";

interface Options extends CommonOptions {
  recipient?: string[];
  publicKey?: boolean;
}

export const define = (command: Command) =>
  command
    .argument("[scenario...]", "slugs, numbers, or all (the default)")
    .option("--recipient <key>", "add a leader's public key (age1…); may be repeated", (key, keys?: string[]) => [
      ...(keys ?? []),
      key.trim(),
    ])
    .addOption(new Option("--public-key", "print your public key and seal nothing").conflicts("recipient"));

export async function run(
  words: string[],
  { dir, recipient = [], publicKey }: Options,
  context: Context,
): Promise<Reply> {
  const suite = locateSuite(context, dir);
  if (!publicKey) return replyWithSealing(suite, await sealSuite(suite, words, recipient));
  const publicKeys = await ownPublicKeys(suite, true);
  return { json: { publicKeys }, text: publicKeys.join("\n") };
}
