import { gitFields, literal } from "../git/run.ts";
import type { Suite } from "../suite/locate.ts";

const LITTER = /(^|\/)(\.DS_Store|Thumbs\.db|__pycache__\/|node_modules\/|expected\.md[^/]*|[^/]*(\.sw.|~))$/;

export const IGNORED_ADVICE = "git ignores it, so no run gets it. Add it with `git add --force`, or remove it.";

/** Scenario and fixture files that never reach the executor. A check for absence would pass without them. */
export async function ignoredFiles({ root, layout, inRepository }: Suite): Promise<string[]> {
  if (!inRepository) return [];
  const folders = [layout.scenarios, layout.fixtures].map(literal);
  const paths = await gitFields(root, [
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
