import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { readIfPresent, writeAtomically } from "../../util/files.ts";
import { isRecord, stringifyJson, tryParseJson } from "../../util/json.ts";

const realPathOf = (path: string): string =>
  existsSync(path) || dirname(path) === path ? realpathSync(path) : join(realPathOf(dirname(path)), basename(path));

/** The roots of the repository that holds a folder: its checkout and, for a worktree, the main one. */
function repositoryRoots(folder: string): string[] {
  const git = join(folder, ".git");
  if (!existsSync(git)) return dirname(folder) === folder ? [] : repositoryRoots(dirname(folder));
  const link = statSync(git).isFile() ? String(readIfPresent(git)) : "";
  const [, main] = /^gitdir: (.+?)(?:\/\.git)?\/worktrees\/[^/]+$/m.exec(link) ?? [];
  return main ? [folder, realPathOf(resolve(folder, main))] : [folder];
}

export interface Trust {
  cwd: string;
  /** The client's whole environment, which says where it keeps `.claude.json`. */
  env: Record<string, string>;
  /** Nothing is written outside this folder: a HOME elsewhere may be the user's own. */
  throwaway: string;
  trusted: boolean;
}

/**
 * Answers the client's trust dialog, which a headless run never shows. Until then it ignores a project's allow rules.
 * The client looks the answer up under the repository's root if there is one, and under no other parent folder.
 */
export function answerTrustDialog({ cwd, env, throwaway, trusted }: Trust): void {
  const home = env.CLAUDE_CONFIG_DIR || (process.platform === "win32" ? env.USERPROFILE : env.HOME);
  if (!home) return;
  const file = realPathOf(resolve(cwd, home, ".claude.json"));
  if (!file.startsWith(throwaway + sep)) return;
  const config = tryParseJson(readIfPresent(file)?.toString() ?? "{}");
  // A broken file may be the very thing under test.
  if (!isRecord(config) || !isRecord(config.projects ?? {})) return;
  const projects: Record<string, object> = { ...(config.projects as object) };
  const folder = realPathOf(cwd);
  for (const root of [folder, ...repositoryRoots(folder)]) {
    const key = root.split(sep).join("/");
    // A `false` is no choice of the scenario's: `claude mcp add` writes one.
    projects[key] = { ...projects[key], hasTrustDialogAccepted: trusted };
  }
  writeAtomically(file, stringifyJson({ ...config, projects }, 2), 0o600);
}
