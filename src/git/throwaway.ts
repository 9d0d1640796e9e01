import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { IndexEntry, WorkingTreeOptions } from "./export.ts";
import { exportWorkingTree, listWorkingTree } from "./export.ts";
import type { Repo } from "./run.ts";
import { git } from "./run.ts";

export const THROWAWAY_BRANCH = "main";

// Overrides whatever in the user's global configuration would prompt, run a hook or alter a file.
const CONFIG = `[user]
  name = ft
  email = ft@localhost
[commit]
  gpgsign = false
[push]
  gpgsign = false
[core]
  hooksPath = no-hooks
  autocrlf = false
  fsmonitor = false
  fsync = none
  compression = 1
[protocol "file"]
  allow = always
[merge]
  verifySignatures = false
[receive]
  autogc = false
[gc]
  auto = 0
`;

async function createRepository(repo: Repo, remote?: string): Promise<void> {
  const folder = repo.root;
  mkdirSync(folder, { recursive: true });
  await git(repo, ["init", `--initial-branch=${THROWAWAY_BRANCH}`, ...(remote ? [] : ["--bare"])]);
  const gitDir = remote ? join(folder, ".git") : folder;
  const origin = remote
    ? `[remote "origin"]\n  url = ${JSON.stringify(remote)}\n  fetch = +refs/heads/*:refs/remotes/origin/*\n`
    : "";
  writeFileSync(join(gitDir, "config"), CONFIG + origin, { flag: "a" });
  mkdirSync(join(gitDir, "info"), { recursive: true });
  writeFileSync(join(gitDir, "info", "attributes"), "* -text -filter -ident -working-tree-encoding\n");
}

/** The files of a scratch folder, as a throwaway repository would commit them. */
export async function listAsTheyAre(scratch: Repo): Promise<IndexEntry[]> {
  await createRepository(scratch, "none");
  await git(scratch, ["add", "--all", "--force"]);
  return listWorkingTree(scratch, ".");
}

export interface Throwaway {
  leader: string;
  executor: string;
}

/** A bare remote and two clones under `folder`, made from the files in `source`. `prepare` may edit the first commit. */
export async function createThrowaway(
  folder: string,
  source: Repo,
  options: WorkingTreeOptions,
  prepare: (leader: string) => void,
): Promise<Throwaway> {
  const at = (root: string): Repo => ({ root, context: source.context });
  const [remote, leader, executor] = ["remote.git", "leader", "executor"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  await Promise.all([
    createRepository(at(remote)),
    createRepository(at(leader), remote),
    createRepository(at(executor), remote),
  ]);

  await exportWorkingTree(source, leader, options);
  prepare(leader);
  await git(at(leader), ["add", "--all", "--force"]);
  await git(at(leader), ["commit", "--quiet", "--message", "The working tree"]);
  await git(at(leader), ["push", "origin", THROWAWAY_BRANCH]);
  await git(at(executor), ["pull", "--quiet", "--ff-only", "origin", THROWAWAY_BRANCH]);
  return { leader, executor };
}
