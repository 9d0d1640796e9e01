import { GitFailure, gitFields, literal } from "../git/run.ts";
import type { Suite } from "./locate.ts";

const LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|__pycache__\/|node_modules\/|expected\.md[^/]*|[^/]*(\.sw.|~))$/;

export const IGNORED_ADVICE = "git ignores it, so no run gets it. Add it with `git add --force`, or remove it.";

/** Scenario and fixture files that never reach the executor. A check for absence would pass without them. */
export async function ignoredFiles(suite: Suite): Promise<string[]> {
  const { layout, inRepository } = suite;
  if (!inRepository) return [];
  const folders = [layout.scenarios, layout.fixtures].map(literal);
  const paths = await gitFields(suite, [
    "ls-files",
    "-z",
    "--others",
    "--ignored",
    "--exclude-standard",
    "--directory",
    "--",
    ...folders,
  ]);
  return paths.filter((path) => !LITTER.test(path));
}

/** The paths, from the root, that git ignores. An executor never gets them. */
export async function ignoredPaths(suite: Suite, paths: string[]): Promise<string[]> {
  if (!suite.inRepository || !paths.length) return [];
  try {
    return await gitFields(suite, ["check-ignore", "-z", "--stdin"], { input: `${paths.join("\0")}\0` });
  } catch (error) {
    // Git answers "none" with 1, and will not look behind a symbolic link or into a submodule.
    if (error instanceof GitFailure && (error.status === 1 || /symbolic link|submodule/.test(error.detail))) return [];
    throw error;
  }
}
