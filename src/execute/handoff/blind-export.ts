import { posix } from "node:path";
import { exportCommit } from "../../git/export-commit.ts";

const CRITERIA = /(^|\/)scenarios\/[^/]+\/[.#]?expected\.md[^/]*$/i;

/** Criteria, editors' copies of them, and reports: of every suite in the repository, since verdicts quote criteria. */
export function withheldPaths(paths: string[]): string[] {
  const reportFolders = paths
    .filter((path) => posix.basename(path) === "STATE.md")
    .map((path) => path.replace(/STATE\.md$/, "reports/"));
  return paths.filter((path) => CRITERIA.test(path) || reportFolders.some((folder) => path.startsWith(folder)));
}

export const exportBlind = (root: string, commit: string, folder: string) =>
  exportCommit(root, commit, folder, withheldPaths);
