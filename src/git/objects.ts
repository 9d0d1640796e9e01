import { createHash } from "node:crypto";
import { git, gitFields, literal } from "./run.ts";

export interface TreeEntry {
  id: string;
  size: number;
}

/** Files by their path from the repository's root. */
export type Tree = Map<string, TreeEntry>;

export async function listTree(root: string, commit: string, folder: string): Promise<Tree> {
  const tree: Tree = new Map();
  for (const line of await gitFields(root, ["ls-tree", "-r", "-l", "-z", commit, "--", literal(folder)])) {
    const tab = line.indexOf("\t");
    const [, , id, size] = line.slice(0, tab).split(/ +/);
    tree.set(line.slice(tab + 1), { id: id as string, size: Number(size) });
  }
  return tree;
}

/** Reads any number of objects in one process. Those that the repository lacks are left out. */
export async function readObjects(root: string, names: Iterable<string>): Promise<Map<string, Buffer>> {
  const wanted = [...new Set(names)];
  const objects = new Map<string, Buffer>();
  if (!wanted.length) return objects;
  const output = await git(root, ["cat-file", "--batch", "--buffer"], { input: `${wanted.join("\n")}\n` });
  let offset = 0;
  for (const name of wanted) {
    const start = output.indexOf(10, offset) + 1;
    const size = / (\d+)\n$/.exec(output.toString("latin1", offset, start))?.[1];
    if (size !== undefined) objects.set(name, output.subarray(start, start + Number(size)));
    offset = size === undefined ? start : start + Number(size) + 1;
  }
  return objects;
}

/** The id that git gives these bytes, in the same hash as the id `like`. */
export const blobId = (bytes: Uint8Array, like: string) =>
  createHash(like.length > 40 ? "sha256" : "sha1")
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest("hex");
