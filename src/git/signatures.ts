// Git's SSH commit signatures. Git and ssh-keygen do all of the cryptography.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Signature } from "../core/rules/signers.ts";
import { environmentFailed } from "../util/errors.ts";
import { findProgram } from "../util/files.ts";
import { createTempFolder } from "../util/temp-folder.ts";
import { AS_PUSHED } from "./history.ts";
import { gitAnswer, gitText, type Repo } from "./run.ts";

/** Without it git calls every signature bad, which would blame the executor. */
async function requireSshKeygen(repo: Repo): Promise<void> {
  if (findProgram(repo.context.env, "ssh-keygen") || (await gitAnswer(repo, ["config", "gpg.ssh.program"]))) return;
  throw environmentFailed(
    "the suite has allowed_signers, and ssh-keygen is not on PATH",
    "Install OpenSSH, as with `sudo apt-get install openssh-client`.",
  );
}

/** Checks the commits against these allowed-signers lines alone, whatever list the user's own git has. */
export async function readSignatures(repo: Repo, commits: string[], list: string): Promise<Map<string, Signature>> {
  if (!commits.length) return new Map();
  await requireSshKeygen(repo);
  const folder = createTempFolder(repo.context, "signers");
  const file = join(folder.path, "allowed_signers");
  writeFileSync(file, list);
  const args = ["log", "--no-walk", "--stdin", "--no-show-signature", "--format=%H%x00%G?%x00%GF%x00%GS"];
  const options = { input: `${commits.join("\n")}\n`, config: { "gpg.ssh.allowedSignersFile": file }, env: AS_PUSHED };
  const lines = (await gitText(repo, args, options).finally(() => folder.remove())).split("\n");
  const found = new Map(commits.map((commit): [string, Signature] => [commit, {}]));
  for (const [commit = "", status, key = "", name] of lines.map((line) => line.split("\0"))) {
    // The user's own GPG keyring can call a signature good as well.
    if (key.startsWith("SHA256:") && (status === "G" || status === "U"))
      found.set(commit, status === "G" ? { name, key } : { key });
  }
  return found;
}
