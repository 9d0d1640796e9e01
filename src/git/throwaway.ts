import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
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

async function createRepository(folder: string, remote?: string): Promise<void> {
  mkdirSync(folder, { recursive: true });
  await git(folder, ["init", `--initial-branch=${THROWAWAY_BRANCH}`, ...(remote ? [] : ["--bare"])]);
  const gitDir = remote ? join(folder, ".git") : folder;
  const origin = remote
    ? `[remote "origin"]\n  url = ${JSON.stringify(remote)}\n  fetch = +refs/heads/*:refs/remotes/origin/*\n`
    : "";
  writeFileSync(join(gitDir, "config"), CONFIG + origin, { flag: "a" });
  mkdirSync(join(gitDir, "info"), { recursive: true });
  writeFileSync(join(gitDir, "info", "attributes"), "* -text -filter -ident -working-tree-encoding\n");
}

/** What git would see in `from`: tracked and untracked files, but not ignored ones. A submodule counts as its files. */
async function visibleFiles(from: string, emptyRepository: string): Promise<string[]> {
  const env = existsSync(join(from, ".git"))
    ? undefined
    : { GIT_DIR: join(emptyRepository, ".git"), GIT_WORK_TREE: from };
  const list = (...kinds: string[]) => gitFields(from, ["ls-files", "-z", "--deduplicate", ...kinds], { env });
  const [tracked, untracked] = await Promise.all([list("--cached"), list("--others", "--exclude-standard")]);
  // An untracked .env holds keys. The system under test gets only those that ft.yaml names.
  return [...tracked, ...untracked.filter((path) => path !== ".env")];
}

export interface Throwaway {
  leader: string;
  executor: string;
}

/** A bare remote and two clones under `folder`, made from the files in `from`. `prepare` may edit the first commit. */
export async function createThrowaway(
  folder: string,
  from: string,
  also: string,
  prepare: (leader: string) => void,
): Promise<Throwaway> {
  const [remote, leader, executor] = ["remote.git", "leader", "executor"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
  ];
  await Promise.all([createRepository(remote), createRepository(leader, remote), createRepository(executor, remote)]);

  const files = await visibleFiles(from, leader);
  const filter = (path: string) => basename(path) !== ".git";
  // The suite is copied even if git ignores it.
  for (const path of also === "." || files.includes(`${also}/STATE.md`) ? files : [...files, also]) {
    if (!existsSync(join(from, path))) continue;
    mkdirSync(dirname(join(leader, path)), { recursive: true });
    cpSync(join(from, path), join(leader, path), { recursive: true, verbatimSymlinks: true, filter });
  }
  prepare(leader);
  await git(leader, ["add", "--all", "--force"]);
  await git(leader, ["commit", "--quiet", "--message", "The working tree"]);
  await git(leader, ["push", "origin", THROWAWAY_BRANCH]);
  await git(executor, ["pull", "--quiet", "--ff-only", "origin", THROWAWAY_BRANCH]);
  return { leader, executor };
}
