import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Repo } from "./run.ts";
import { git, gitFields } from "./run.ts";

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

/** What git would see in `from`: tracked and untracked files, but not ignored ones. A submodule counts as its files. */
async function visibleFiles(repo: Repo, emptyRepository: string): Promise<string[]> {
  const from = repo.root;
  const env = existsSync(join(from, ".git"))
    ? undefined
    : { GIT_DIR: join(emptyRepository, ".git"), GIT_WORK_TREE: from };
  const list = (...kinds: string[]) => gitFields(repo, ["ls-files", "-z", "--deduplicate", ...kinds], { env });
  const [tracked, untracked] = await Promise.all([list("--cached"), list("--others", "--exclude-standard")]);
  // An untracked .env holds keys. The system under test gets only those that ft.yaml names.
  return [...tracked, ...untracked.filter((path) => path !== ".env")];
}

export interface Throwaway {
  leader: string;
  executor: string;
}

/** A bare remote and two clones under `folder`, made from the files in `source`. `prepare` may edit the first commit. */
export async function createThrowaway(
  folder: string,
  source: Repo,
  also: string,
  prepare: (leader: string) => void,
): Promise<Throwaway> {
  const from = source.root;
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

  const files = await visibleFiles(source, leader);
  const filter = (path: string) => basename(path) !== ".git";
  // The suite is copied even if git ignores it.
  for (const path of also === "." || files.includes(`${also}/STATE.md`) ? files : [...files, also]) {
    if (!existsSync(join(from, path))) continue;
    mkdirSync(dirname(join(leader, path)), { recursive: true });
    cpSync(join(from, path), join(leader, path), { recursive: true, verbatimSymlinks: true, filter });
  }
  prepare(leader);
  await git(at(leader), ["add", "--all", "--force"]);
  await git(at(leader), ["commit", "--quiet", "--message", "The working tree"]);
  await git(at(leader), ["push", "origin", THROWAWAY_BRANCH]);
  await git(at(executor), ["pull", "--quiet", "--ff-only", "origin", THROWAWAY_BRANCH]);
  return { leader, executor };
}
