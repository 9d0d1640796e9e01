import { GitFailure, gitFields } from "../git/run.ts";
import type { Suite } from "../suite/locate.ts";

/** The paths, from the root, that git ignores. An executor never gets them. */
export async function ignoredPaths(suite: Suite, paths: string[]): Promise<string[]> {
  if (!suite.inRepository || !paths.length) return [];
  try {
    return await gitFields(suite.root, ["check-ignore", "-z", "--stdin"], { input: `${paths.join("\0")}\0` });
  } catch (error) {
    // Git answers "none" with 1, and will not look behind a symbolic link or into a submodule.
    if (error instanceof GitFailure && (error.status === 1 || /symbolic link|submodule/.test(error.detail))) return [];
    throw error;
  }
}
