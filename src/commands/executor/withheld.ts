import { posix } from "node:path";

const CRITERIA = /(^|\/)scenarios\/[^/]+\/[.#]?expected\.md[^/]*$/i;

/**
 * Criteria, editors' copies of them, and whatever quotes them: verdicts, every suite's reports, and the folders that
 * `ft run --out` kept.
 */
export function withheldPaths(paths: string[]): string[] {
  const beside = (name: string) =>
    paths.filter((path) => posix.basename(path) === name).map((path) => path.slice(0, -name.length));
  const suites = beside("STATE.md").filter((folder) => paths.some((path) => path.startsWith(`${folder}scenarios/`)));
  const folders = [...suites.map((folder) => `${folder}reports/`), ...beside("ft-run.json").filter(Boolean)];
  // A fixture is the system's input, whatever it is called. Without it a check for absence would pass.
  const isFixture = (path: string) =>
    suites.some(
      (suite) => path.startsWith(suite) && /^(fixtures|scenarios\/[^/]+\/fixture)\//.test(path.slice(suite.length)),
    );
  return paths
    .filter((path) => !isFixture(path))
    .filter(
      (path) => CRITERIA.test(path) || /\.verdict\.md$/.test(path) || folders.some((folder) => path.startsWith(folder)),
    );
}
