import { closeSync, cpSync, existsSync, mkdirSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { environmentFailed } from "../util/errors.ts";
import { createTempFolder } from "../util/temp-folder.ts";
import { listed, shellWord } from "../util/text.ts";
import { readConfig } from "./checkout.ts";
import { filtersOf, smudgingFilters } from "./filters.ts";
import { readObjects } from "./objects.ts";
import { GitFailure, git, gitAnswer, gitFields, gitText, literal, type Repo } from "./run.ts";

// `ft exec` writes out a commit and `ft run` the working tree. Both go through an index, so both get the same bytes.

export interface IndexEntry {
  path: string;
  mode: string;
  id: string;
}

/** An index of ft's own, which the user's repository never sees. */
interface Index {
  repo: Repo;
  env: Record<string, string>;
  entries: IndexEntry[];
}

export interface ExportOptions {
  /** Picks the paths that must never reach the disk. */
  withhold?(paths: string[]): string[];
  /** Submodules and filters outside this folder do not matter to the run. */
  needed?: string | undefined;
  /** Filters that change files on the leader's machine, and so must be set up here too. */
  filters?: string[] | undefined;
}

const SUBMODULE = "160000";

/** What is committed decides a file's bytes. This machine's settings do not. */
const AS_COMMITTED = ["core.autocrlf=false", "core.eol=lf", "core.symlinks=true", "core.attributesFile="];

/** The stand-ins that Git LFS and git-crypt leave where they are not set up. */
const STAND_IN = /^(version https:\/\/git-lfs\.|\0GITCRYPT)/;

const withSettings = (settings: string[]) => settings.flatMap((setting) => ["-c", setting]);
const asInput = (paths: string[]) => paths.map((path) => `${path}\0`).join("");

async function withIndex<T>(
  repo: Repo,
  only: string,
  fill: (env: Index["env"], scratch: string) => Promise<IndexEntry[]>,
  use: (index: Index) => Promise<T>,
): Promise<T> {
  const scratch = createTempFolder(repo.context, "index");
  try {
    const env = { GIT_INDEX_FILE: join(scratch.path, "index") };
    const further = await fill(env, scratch.path);
    const entries = (await gitFields(repo, ["ls-files", "--stage", "-z", "--", literal(only)], { env })).map((line) => {
      const [mode = "", id = ""] = line.split(" ", 2);
      return { mode, id, path: line.slice(line.indexOf("\t") + 1) };
    });
    return await use({ repo, env, entries: [...entries, ...further] });
  } finally {
    scratch.remove();
  }
}

export interface WorkingTreeOptions extends Pick<ExportOptions, "needed"> {
  only?: string | undefined;
  /** A file without which its folder is taken to be ignored by git, and is then included whole. */
  required?: string | undefined;
  /** Picks untracked files to leave out. */
  leaveOut?(path: string): boolean;
}

/** Stages what `git add --all` would, with its objects kept apart from the repository's. */
async function stageWorkingTree(repo: Repo, options: WorkingTreeOptions, env: Index["env"], scratch: string) {
  const { only = ".", required, leaveOut = () => false } = options;
  if (existsSync(join(repo.root, ".git"))) {
    const paths = ["rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects"];
    const [index = "", objects = ""] = (await gitText(repo, paths)).split("\n");
    if (existsSync(index)) cpSync(index, env.GIT_INDEX_FILE as string, { preserveTimestamps: true });
    mkdirSync(join(scratch, "objects"));
    // Quoted, since the variable is a list and a path may hold its separator.
    env.GIT_ALTERNATE_OBJECT_DIRECTORIES = JSON.stringify(objects);
    env.GIT_OBJECT_DIRECTORY = join(scratch, "objects");
  } else {
    await git({ ...repo, root: scratch }, ["init", "--quiet", "--bare", "git"]);
    Object.assign(env, { GIT_DIR: join(scratch, "git"), GIT_WORK_TREE: repo.root });
  }
  // A name need not be UTF-8, so each of its bytes is carried as one character.
  const list = async (path: string, ...kinds: string[]) =>
    (await git(repo, ["ls-files", "-z", "--deduplicate", ...kinds, "--", literal(path)], { env }))
      .toString("latin1")
      .split("\0")
      .slice(0, -1);
  const update = async (flags: string[], paths: string[]) => {
    const settings = withSettings([
      "core.safecrlf=false",
      "core.splitIndex=false",
      "core.looseCompression=0",
      "core.fsync=none",
    ]);
    const input = Buffer.from(asInput(paths), "latin1");
    if (paths.length) await git(repo, [...settings, "update-index", ...flags, "-z", "--stdin"], { env, input });
  };
  const decoded = (path: string) => Buffer.from(path, "latin1").toString();

  // Git overlooks edits to a file that it was told not to watch. One that a sparse checkout left out stays as it is.
  const unwatched = (await list(only, "-v")).filter((line) => /^[a-zS]/.test(line)).map((line) => line.slice(2));
  const present = unwatched.filter((path) => existsSync(join(repo.root, decoded(path))));
  await update(["--no-assume-unchanged"], unwatched);
  await update(["--no-skip-worktree"], present);
  const [modified, untracked] = await Promise.all([
    list(only, "--modified"),
    list(only, "--others", "--exclude-standard"),
  ]);
  if (required && !untracked.map(decoded).includes(required) && !(await list(required, "--cached")).length) {
    untracked.push(...(await list(join(required, ".."), "--others")));
  }
  const files = [...modified, ...untracked.filter((path) => !path.endsWith("/") && !leaveOut(decoded(path)))];
  await update(["--add", "--remove", "--replace"], files);
  // Git lists a repository inside this one as a folder, and will not look into it.
  return untracked
    .filter((path) => path.endsWith("/"))
    .map((path) => ({ path: decoded(path).slice(0, -1), mode: SUBMODULE, id: "" }));
}

const withWorkingTree = <T>(repo: Repo, options: WorkingTreeOptions, use: (index: Index) => Promise<T>) =>
  withIndex(repo, options.only ?? ".", (env, scratch) => stageWorkingTree(repo, options, env, scratch), use);

/** The files under `only` as a commit of the working tree would hold them. */
export const listWorkingTree = (repo: Repo, only: string) =>
  withWorkingTree(repo, { only }, async ({ entries }) => entries);

function startOf(file: string): string {
  const [start, descriptor] = [Buffer.alloc(32), openSync(file, "r")];
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString("latin1");
}

async function refuseUnfiltered({ repo, env }: Index, paths: string[], folder: string, required: string[]) {
  const filtered = await filtersOf(repo, paths, env);
  if (!filtered.size) return;
  const setUp = smudgingFilters(await readConfig(repo));
  for (const [path, filter] of filtered) {
    if (!STAND_IN.test(startOf(join(folder, path))) && (setUp.includes(filter) || !required.includes(filter))) continue;
    throw environmentFailed(
      `${path} needs the git filter "${filter}", which did not run here, so the test would not get its real content`,
      filter === "lfs"
        ? "Run `git lfs install && git lfs pull`, then try again."
        : "Set that filter up, then try again.",
    );
  }
}

/** The submodules that `.gitmodules` marks with `update = none`. No clone gets them, so no run does. */
async function optionalSubmodules(repo: Repo, folder: string): Promise<string[]> {
  const listing = await gitAnswer(repo, ["config", "-z", "--file", join(folder, ".gitmodules"), "--get-regexp", "."]);
  const values = new Map(listing?.split("\0").map((entry) => entry.split("\n") as [string, string]));
  const isOptional = (key: string) => key.endsWith(".path") && values.get(key.replace(/path$/, "update")) === "none";
  return [...values].filter(([key]) => isOptional(key)).map(([, path]) => path);
}

type ExportSubmodule = (repo: Repo, commit: string, folder: string) => Promise<void>;

async function writeIndex(index: Index, folder: string, options: ExportOptions, exportSubmodule: ExportSubmodule) {
  const { repo, env } = index;
  const withheld = new Set(options.withhold?.(index.entries.map(({ path }) => path)));
  const entries = index.entries.filter(({ path }) => !withheld.has(path));
  mkdirSync(folder, { recursive: true });
  const remove = [...withSettings(["core.splitIndex=false"]), "update-index", "--force-remove", "-z", "--stdin"];
  if (withheld.size) await git(repo, remove, { env, input: asInput([...withheld]) });
  const checkout = ["checkout-index", "--ignore-skip-worktree-bits", "--all"];
  // With the folder as its working tree, git cannot fall back on a .gitattributes that is not committed.
  const into = { env: { ...env, GIT_WORK_TREE: folder } };
  // The flag came with git 2.36. Before that, git wrote such files without being asked.
  await git(repo, [...withSettings(AS_COMMITTED), ...checkout], into).catch((error) => {
    if (!(error instanceof GitFailure && /unknown option/.test(error.detail))) throw error;
    return git(repo, [...withSettings(AS_COMMITTED), ...checkout.toSpliced(1, 1)], into);
  });
  const { needed = "." } = options;
  const relevant = entries.filter(({ path }) => needed === "." || path.startsWith(`${needed}/`));
  const files = relevant.filter(({ mode }) => mode.startsWith("100")).map(({ path }) => path);
  await refuseUnfiltered(index, files, folder, options.filters ?? []);

  const all = relevant.filter(({ mode }) => mode === SUBMODULE);
  const optional = all.length ? await optionalSubmodules(repo, folder) : [];
  const submodules = all.filter(({ path }) => !optional.includes(path));
  const absent = submodules.map(({ path }) => path).filter((path) => !existsSync(join(repo.root, path, ".git")));
  if (absent.length) {
    throw environmentFailed(
      `the submodule ${listed(absent)} is not checked out, so the test would find an empty folder`,
      `Run \`git -C ${shellWord(repo.root)} submodule update --init --recursive\`. If no test needs it, commit \`update = none\` for it in .gitmodules.`,
    );
  }
  for (const { path, id } of submodules)
    await exportSubmodule({ ...repo, root: join(repo.root, path) }, id, join(folder, path));
}

async function requireCommit(submodule: Repo, commit: string): Promise<void> {
  const isHere = async () => (await readObjects(submodule, [commit])).size > 0;
  if (await isHere()) return;
  await git(submodule, ["fetch", "--quiet", "--no-tags", "--no-auto-maintenance"]).catch(() => {});
  if (await isHere()) return;
  throw environmentFailed(
    `the submodule ${submodule.root} lacks the commit ${commit} that is to be tested`,
    "Have that commit pushed, run `git submodule update --init --recursive`, then try again.",
  );
}

/** `git archive` would not do: it obeys `export-ignore`, which often covers the tests, and leaves submodules out. */
export function exportCommit(repo: Repo, commit: string, folder: string, options: ExportOptions): Promise<void> {
  const readTree = [...withSettings(["core.sparseCheckout=false", "core.splitIndex=false"]), "read-tree", commit];
  const fill = (env: Index["env"]) => git(repo, readTree, { env }).then(() => []);
  return withIndex(repo, ".", fill, (index) =>
    writeIndex(index, folder, options, async (submodule, id, inner) => {
      await requireCommit(submodule, id);
      await exportCommit(submodule, id, inner, { ...options, needed: undefined });
    }),
  );
}

/** Writes what the executor would get if the working tree were committed now, untracked files included. */
export function exportWorkingTree(repo: Repo, folder: string, options: WorkingTreeOptions): Promise<void> {
  return withWorkingTree(repo, options, (index) =>
    writeIndex(index, folder, options, (submodule, _, inner) =>
      exportWorkingTree(submodule, inner, { leaveOut: options.leaveOut }),
    ),
  );
}
