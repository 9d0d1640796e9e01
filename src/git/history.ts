import type { FileChange, LoggedCommit } from "../core/rules/changes.ts";
import { resolveIds } from "./objects.ts";
import type { Repo } from "./run.ts";
import { GitFailure, git, gitAnswer, gitFields, gitText, literal } from "./run.ts";

/** Makes `git log` list each change with its full ids, whatever the user's settings. */
export const RAW_LOG = [
  "--raw",
  "--root",
  "-z",
  "--no-abbrev",
  "--no-renames",
  "--no-show-signature",
  "--encoding=UTF-8",
];

const present = (id: string | undefined) => (id && /[^0]/.test(id) ? id : undefined);

function readChange(header: string, path: string): FileChange {
  const [, mode = "", before, after] = header.split(" ");
  return { path, mode, before: present(before), after: present(after) };
}

/** A replacement ref would show another history than the one that was pushed. */
export const AS_PUSHED = { GIT_NO_REPLACE_OBJECTS: "1" };

/** The first-parent commits of `range` that changed something under `paths`, newest first. */
export const logChanges = (repo: Repo, range: string[], paths: string[]) =>
  readLog(repo, ["--first-parent", "--diff-merges=first-parent", ...range], paths);

const EVERY_BRANCH = ["--full-history", "--topo-order"];

/** Every commit but the merges that changed something in the folder, on whichever branch, children first. */
export const logEveryWrite = (repo: Repo, tip: string, folder: string) =>
  readLog(repo, [...EVERY_BRANCH, "--no-merges", tip], [folder], AS_PUSHED);

/** The commits that differ from a parent in this file, parents first. `isNew` if they differ from all. */
export async function logVersions(repo: Repo, tip: string, path: string) {
  const args = ["log", "--format=%H %P", "--no-show-signature", "--no-follow", ...EVERY_BRANCH, "--reverse", tip];
  const text = await gitText(repo, [...args, "--", literal(path)], { env: AS_PUSHED });
  const lines = text ? text.split("\n").map((line) => line.trim().split(" ")) : [];
  const nameAt = (commit: string) => `${commit}:${path}`;
  const ids = await resolveIds(repo, lines.flat().map(nameAt), new Set());
  return lines.map(([commit = "", ...parents]) => {
    const id = ids.get(nameAt(commit));
    return { commit, id, isNew: parents.every((parent) => ids.get(nameAt(parent)) !== id) };
  });
}

/** Those of the commits that are neither `tip` nor among its ancestors. */
export async function commitsNotIn(repo: Repo, commits: string[], tip: string): Promise<string[]> {
  if (!commits.length) return [];
  const input = `${commits.join("\n")}\n^${tip}\n`;
  const later = new Set((await gitText(repo, ["rev-list", "--stdin"], { input, env: AS_PUSHED })).split("\n"));
  return commits.filter((commit) => later.has(commit));
}

async function readLog(repo: Repo, walk: string[], paths: string[], env = {}): Promise<LoggedCommit[]> {
  const args = ["log", "--format=%H %P", ...RAW_LOG, "--no-follow", ...walk, "--", ...paths.map(literal)];
  const fields = await gitFields(repo, args, { env });
  const commits: LoggedCommit[] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = (fields[index] as string).trimStart();
    if (field.startsWith(":")) commits.at(-1)?.changes.push(readChange(field, fields[++index] as string));
    else commits.push({ id: field.split(" ")[0] as string, merges: field.split(" ").length > 2, changes: [] });
  }
  return commits;
}

async function diff(repo: Repo, command: string, ...args: string[]): Promise<FileChange[]> {
  const fields = await gitFields(repo, [command, "-z", "--no-renames", ...args, "--"]);
  return fields.flatMap((field, index) => (index % 2 ? [] : [readChange(field, fields[index + 1] as string)]));
}

export const diffCommits = (repo: Repo, from: string, to: string) => diff(repo, "diff-tree", "-r", from, to);

export const stagedChanges = (repo: Repo) => diff(repo, "diff-index", "--cached", "HEAD");

/** Whether `commit` is `tip` or one of its ancestors. One that the repository lacks is neither. */
export async function isReachable(repo: Repo, commit: string, tip: string): Promise<boolean> {
  try {
    return (await gitAnswer(repo, ["merge-base", "--is-ancestor", commit, tip])) !== undefined;
  } catch (error) {
    if (error instanceof GitFailure && /Not a valid (commit|object) name/.test(error.detail)) return false;
    throw error;
  }
}

export const countCommits = async (repo: Repo, from: string, to: string) =>
  Number(await gitText(repo, ["rev-list", "--count", `${from}..${to}`]));

/** Those of the commits, all known to the repository, that differ from `other` outside `folder`. */
export async function differOutside(
  repo: Repo,
  commits: string[],
  folder: string,
  other = "HEAD",
): Promise<Set<string>> {
  if (!commits.length || folder === ".") return new Set();
  const ids = (await gitText(repo, ["rev-parse", other, ...commits])).split("\n");
  const args = ["diff-tree", "--stdin", "-r", "-s", "--", ".", `:(exclude,literal)${folder}`];
  const output = await git(repo, args, {
    input: ids
      .slice(1)
      .map((commit) => `${commit} ${ids[0]}\n`)
      .join(""),
  });
  return new Set(output.toString().split("\n").filter(Boolean));
}

/** Paths under `folder` that are staged, modified or untracked. */
export async function uncommittedPaths(repo: Repo, folder: string): Promise<string[]> {
  const args = ["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--", literal(folder)];
  return (await gitFields(repo, args)).map((line) => line.slice(3));
}

export interface GraphCommit {
  id: string;
  parents: string[];
  subject: string;
  /** What differs under the folder from each parent in turn, or from nothing for a first commit. */
  changes: FileChange[][];
}

export const resolveCommit = (repo: Repo, name: string) =>
  gitAnswer(repo, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]);

export const isShallow = async (repo: Repo) =>
  (await gitText(repo, ["rev-parse", "--is-shallow-repository"])) === "true";

/** One diff for each line of `pairs` ("commit parent", or a first commit alone), in one process. */
export async function diffEach(repo: Repo, pairs: string[], folder: string): Promise<FileChange[][]> {
  if (!pairs.length) return [];
  const shape = ["--stdin", "--always", "--root", "-r", "-z", "--no-renames"];
  const input = `${pairs.join("\n")}\n`;
  const fields = await gitFields(repo, ["diff-tree", ...shape, "--", literal(folder)], { input, env: AS_PUSHED });
  const diffs: FileChange[][] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] as string;
    if (field.startsWith(":")) diffs.at(-1)?.push(readChange(field, fields[++index] as string));
    else diffs.push([]);
  }
  return diffs;
}

/** Every commit that `tip` reaches, parents first. */
export async function readGraph(repo: Repo, tip: string, folder: string): Promise<GraphCommit[]> {
  const walk = [
    "log",
    "--topo-order",
    "--reverse",
    "--no-show-signature",
    "--encoding=UTF-8",
    "-z",
    "--format=%H %P%n%s",
    tip,
    "--",
  ];
  const commits = (await gitFields(repo, walk, { env: AS_PUSHED })).map((field) => {
    const [ids = "", subject = ""] = field.split("\n");
    const [id = "", ...parents] = ids.trim().split(" ");
    return { id, parents, subject, edges: parents.length ? parents.map((parent) => `${id} ${parent}`) : [id] };
  });
  const diffs = await diffEach(
    repo,
    commits.flatMap(({ edges }) => edges),
    folder,
  );
  let next = 0;
  return commits.map(({ edges, ...commit }) => ({ ...commit, changes: edges.map(() => diffs[next++] ?? []) }));
}
