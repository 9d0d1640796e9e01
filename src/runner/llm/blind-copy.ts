import { constants, existsSync, readFileSync } from "node:fs";
import { cp, lstat, realpath, symlink } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { isRecord } from "../../util/json.ts";
import type { ToolCall } from "../claude/transcript.ts";
import type { Job } from "../scenario/job.ts";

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

  async function filter(source: string, target: string): Promise<boolean> {
    const route = relative(project, source);
    // An export has no `.env`, whose keys are the user's; `env:` in ft.yaml passes on those that a test needs.
    if (isHidden(route) || route === join(job.suiteName, "reports") || (job.inPlace && route === ".env")) return false;
    const stats = await lstat(source);
    if (stats.isSymbolicLink()) await copyLink(source, target);
    if (stats.isFile() && !existsSync(target)) files.push(route);
    return stats.isDirectory() || stats.isFile();
  }

  await cp(project, workspace, { recursive: true, force: false, mode: constants.COPYFILE_FICLONE, filter });
  return { project, workspace, files };
}

export interface Copy {
  project: string;
  workspace: string;
  /** The files that were copied, relative to both. */
  files: string[];
}

/** A program whose job is to change files, or code given on the command line. Either can reach a file unnamed. */
const TINKERING =
  /(?:^|[;&|(])\s*(?:sed|perl|awk|patch|cp|mv|rm|tee|find|xargs|(?:node|python3?|sh|bash) +(?:-[ecp]|--eval))\s/m;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh)$/;

function differs({ project, workspace }: Copy, file: string): boolean {
  try {
    return !readFileSync(join(workspace, file)).equals(readFileSync(join(project, file)));
  } catch {
    return true;
  }
}

/**
 * The files of the code under test that an LLM edited, even if it put them back, or named in a command and left
 * changed. A model that mends the bug that it meets would otherwise bring back honest evidence of other code.
 * A file that a program changed unasked, such as a cache, is not the LLM's doing, unless the LLM also tinkered.
 */
export function alteredFiles(copy: Copy, calls: ToolCall[]): string[] {
  const inputs = calls.flatMap(({ input, denied }) => (isRecord(input) && !denied ? [input] : []));
  const edited = new Set(
    inputs
      .filter((input) => "content" in input || "new_string" in input)
      .map(({ file_path }) => relative(copy.workspace, resolve(copy.workspace, String(file_path)))),
  );
  const commands = inputs.map(({ command }) => command).join("\n");
  const tinkered = TINKERING.test(commands) || [...edited].some((file) => SCRIPT.test(file));
  const isSuspect = (file: string) => tinkered || commands.includes(basename(file));
  return copy.files.filter((file) => edited.has(file) || (isSuspect(file) && differs(copy, file))).sort();
}
