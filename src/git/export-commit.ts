import { mkdirSync, rmSync } from "node:fs";
import { git, gitFields } from "./run.ts";

/**
 * Writes a commit's files into `folder`, but for those that `withhold` picks, which never reach the disk.
 * `git archive` would not do: it obeys `export-ignore`, which often covers the tests.
 */
export async function exportCommit(
  root: string,
  commit: string,
  folder: string,
  withhold: (paths: string[]) => string[],
) {
  const env = { GIT_INDEX_FILE: `${folder}.index` };
  mkdirSync(folder, { recursive: true });
  await git(root, ["-c", "core.sparseCheckout=false", "read-tree", commit], { env });
  const paths = await gitFields(root, ["ls-files", "-z"], { env });
  const withheld = new Set(withhold(paths));
  const input = paths
    .filter((path) => !withheld.has(path))
    .map((path) => `${path}\0`)
    .join("");
  if (input) await git(root, ["checkout-index", `--prefix=${folder}/`, "-z", "--stdin"], { env, input });
  rmSync(env.GIT_INDEX_FILE);
}
