import { isObjectId } from "../core/formats/blob.ts";
import type { Repo } from "./run.ts";
import { git, gitAnswer, gitFields, gitText, literal } from "./run.ts";

export interface TreeEntry {
  id: string;
  mode: string;
  size: number;
}

/** Files and folders by their path from the repository's root. */
export type Tree = Map<string, TreeEntry>;

/** Sizes cost a look at each object, so they are found only under `sized`, and are 0 elsewhere. */
export async function listTree(repo: Repo, commit: string, folder: string, sized: string): Promise<Tree> {
  const list = (path: string, ...flags: string[]) =>
    gitFields(repo, ["ls-tree", "-r", "-z", ...flags, commit, "--", literal(path)]);
  const tree: Tree = new Map();
  for (const line of (await Promise.all([list(folder, "-t"), list(sized, "-l")])).flat()) {
    const tab = line.indexOf("\t");
    const [mode, , id, size] = line.slice(0, tab).split(/ +/);
    tree.set(line.slice(tab + 1), { id: id as string, mode: mode as string, size: Number(size ?? 0) });
  }
  return tree;
}

/** The blob ids of the tracked files under `folder` that are unmodified, without reading any of them. */
export async function unmodifiedIds(repo: Repo, folder: string): Promise<Map<string, string>> {
  const [staged, modified] = await Promise.all([
    gitFields(repo, ["ls-files", "--stage", "-v", "-z", "--", literal(folder)]),
    gitFields(repo, ["diff-files", "--name-only", "-z", "--", literal(folder)]),
  ]);
  const ids = new Map<string, string>();
  for (const line of staged) {
    // `H 100644 <id> 0\t<path>`. Any other tag is a file that git was told not to watch, or one in conflict.
    const tab = line.indexOf("\t");
    if (line.startsWith("H")) ids.set(line.slice(tab + 1), line.slice(9, tab - 2));
  }
  for (const path of modified) ids.delete(path);
  return ids;
}

/** Reads any number of objects in one process. Those that the repository lacks are left out. */
export async function readObjects(repo: Repo, names: Iterable<string>): Promise<Map<string, Buffer>> {
  const wanted = [...new Set(names)];
  const objects = new Map<string, Buffer>();
  if (!wanted.length) return objects;
  const output = await git(repo, ["cat-file", "--batch", "--buffer"], { input: `${wanted.join("\n")}\n` });
  let offset = 0;
  for (const name of wanted) {
    const start = output.indexOf(10, offset) + 1;
    const size = / (\d+)\n$/.exec(output.toString("latin1", offset, start))?.[1];
    if (size !== undefined) objects.set(name, output.subarray(start, start + Number(size)));
    offset = size === undefined ? start : start + Number(size) + 1;
  }
  return objects;
}

/** The ids of any number of `commit:path` names. Those that name nothing are left out. */
export async function resolveIds(repo: Repo, names: string[], expected: Set<string>): Promise<Map<string, string>> {
  if (!names.length) return new Map();
  const answers = await gitText(repo, ["cat-file", "--batch-check=%(objectname)"], { input: `${names.join("\n")}\n` });
  const ids = new Map(
    answers.split("\n").flatMap((id, index) => (isObjectId(id) ? [[names[index] as string, id]] : [])),
  );
  // The batch does not find a submodule, whose commit is in another repository.
  for (const name of [...expected].filter((name) => !ids.has(name))) {
    const id = await gitAnswer(repo, ["rev-parse", "--verify", "--quiet", name]);
    if (id) ids.set(name, id);
  }
  return ids;
}
