import { RAW_LOG } from "./history.ts";
import type { Repo } from "./run.ts";
import { GitFailure, git, gitFields, gitText, literal } from "./run.ts";

/** What sealing needs to know of a repository, which may have no commit and no remote yet. */
export interface Repository {
  /** Shared by linked worktrees, so that removing one loses no draft. */
  commonDir: string;
  /** An object id of this repository's hash, for `blobId`. */
  zeroId: string;
  /** The suite's files in HEAD. */
  committed: Set<string>;
}

export async function openRepository(repo: Repo, folder: string): Promise<Repository> {
  const facts = await gitText(repo, [
    "rev-parse",
    "--path-format=absolute",
    "--git-common-dir",
    "--show-object-format",
  ]);
  const [commonDir = "", hash] = facts.split("\n");
  const head = await gitText(repo, ["rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"]);
  const paths = head ? await gitFields(repo, ["ls-tree", "-r", "-z", "--name-only", head, "--", literal(folder)]) : [];
  return { commonDir, zeroId: "0".repeat(hash === "sha256" ? 64 : 40), committed: new Set(paths) };
}

/** Puts these paths of the index back as HEAD has them. */
export async function unstage(repo: Repo, paths: string[]): Promise<void> {
  const input = paths.map((path) => `${literal(path)}\0`).join("");
  if (input) await git(repo, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
}

/** The paths and blob ids of every `expected.md` in any commit that `refs` reach. */
export async function clearCriteriaIn(repo: Repo, refs: "--all" | "--remotes"): Promise<Set<string>> {
  const shape = ["--format=", ...RAW_LOG, "-m"];
  const fields = await gitFields(repo, ["log", refs, "--full-history", "--no-follow", ...shape, "--", "*expected.md"]);
  return new Set(fields.flatMap((field) => (field.trimStart().startsWith(":") ? field.split(" ").slice(2, 4) : field)));
}

/** Brings the changes from `base` to `theirs` into `ours`. Returns whether it left conflict markers. */
export async function mergeInto(folder: Repo, ours: string, base: string, theirs: string): Promise<boolean> {
  try {
    await git(folder, ["merge-file", "-L", "draft", "-L", "base", "-L", "sealed", ours, base, theirs]);
    return false;
  } catch (error) {
    // Its exit status is the number of conflicts.
    if (error instanceof GitFailure && (error.status ?? 128) < 128) return true;
    throw error;
  }
}
