import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "./checkout.ts";
import type { IndexEntry, WorkingTreeOptions } from "./export.ts";
import { exportWorkingTree, listWorkingTree } from "./export.ts";
import type { Repo } from "./run.ts";
import { git, gitText } from "./run.ts";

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
  denyCurrentBranch = updateInstead
[gc]
  auto = 0
[maintenance]
  auto = false
[fastimport]
  unpackLimit = 0
[remote "origin"]
  url = .
  fetch = +refs/heads/*:refs/remotes/origin/*
`;

async function createRepository(repo: Repo): Promise<string> {
  const gitDir = join(repo.root, ".git");
  mkdirSync(join(gitDir, "info"), { recursive: true });
  await git(repo, ["init", `--initial-branch=${THROWAWAY_BRANCH}`]);
  writeFileSync(join(gitDir, "config"), CONFIG, { flag: "a" });
  writeFileSync(join(gitDir, "info", "attributes"), "* -text -filter -ident -working-tree-encoding\n");
  return gitDir;
}

/** The files of a scratch folder, as a throwaway repository would commit them. */
export async function listAsTheyAre(scratch: Repo): Promise<IndexEntry[]> {
  await createRepository(scratch);
  await git(scratch, ["add", "--all", "--force"]);
  return listWorkingTree(scratch, ".");
}

/**
 * A repository at `root` for both sides to play in, made from the files in `source`. `prepare` may edit the first commit.
 * It is its own remote, so that a later ft can go on in it as in any clone.
 */
export async function createThrowaway(
  root: string,
  source: Repo,
  options: WorkingTreeOptions,
  prepare: () => void,
): Promise<Checkout> {
  const repo = { root, context: source.context };
  const [gitDir] = await Promise.all([createRepository(repo), exportWorkingTree(source, root, options)]);
  prepare();
  await git(repo, ["add", "--all", "--force"]);
  await git(repo, ["commit", "--quiet", "--message", "The working tree"]);
  return {
    ...repo,
    gitDir,
    commonDir: gitDir,
    shallow: false,
    branch: THROWAWAY_BRANCH,
    detached: false,
    remote: "origin",
    config: new Map(),
    unshared: { tip: await gitText(repo, ["rev-parse", "HEAD"]) },
  };
}
