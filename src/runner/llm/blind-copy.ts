import { constants, existsSync } from "node:fs";
import { cp, lstat, realpath, symlink } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { foldersDownTo, isEnvFile } from "../../core/redact/env-files.ts";
import type { Job } from "../scenario/job.ts";

export interface Copy {
  project: string;
  workspace: string;
  /** The files that were copied, relative to both. */
  files: string[];
}

/** History, and any suite's criteria (an editor's backups too) and verdicts. */
const HIDDEN = /(^|\/)(\.git|\.jj|scenarios\/[^/]+\/[^/]*expected\.md[^/]*|[^/]*\.verdict\.md)(\/|$)/i;

function isWithin(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

const isHidden = (route: string) => HIDDEN.test(route.split(sep).join("/"));

/**
 * Copies the code under test into `workspace`, under any files already there. The project may be the user's checkout,
 * so what an executor must not see is left out here, whatever was left out before.
 */
export async function copyBlind(job: Job, workspace: string): Promise<Copy> {
  const files: string[] = [];
  const project = await realpath(job.project);
  const criteria = join(await realpath(job.checkout), job.suiteName);

  /** A link into the project follows it into the copy. One that leads back to the criteria is dropped. */
  async function copyLink(source: string, target: string): Promise<void> {
    const real = await realpath(source).catch(() => undefined);
    if (!real || (await lstat(target).catch(() => undefined))) return;
    if (isWithin(project, real)) {
      await symlink(relative(dirname(source), real) || ".", target);
    } else if (!isWithin(real, criteria) && !isWithin(criteria, real) && !isHidden(real)) await symlink(real, target);
  }

  const envFolders = foldersDownTo(job.suiteName).map((folder) => join(folder));
  const isUsersEnvFile = (route: string) => isEnvFile(basename(route)) && envFolders.includes(dirname(route));

  async function filter(source: string, target: string): Promise<boolean> {
    const route = relative(project, source);
    // An export has no env files, whose keys are the user's; `env:` in ft.yaml passes on those that a test needs.
    if (isHidden(route) || route === join(job.suiteName, "reports") || (job.inPlace && isUsersEnvFile(route)))
      return false;
    const stats = await lstat(source);
    if (stats.isSymbolicLink()) await copyLink(source, target);
    if (stats.isFile() && !existsSync(target)) files.push(route);
    return stats.isDirectory() || stats.isFile();
  }

  await cp(project, workspace, { recursive: true, force: false, mode: constants.COPYFILE_FICLONE, filter });
  return { project, workspace, files };
}
