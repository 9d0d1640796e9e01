import type { FileChange } from "./history.ts";
import { gitAnswer, gitFields, gitText, literal } from "./run.ts";

export interface GraphCommit {
  id: string;
  parents: string[];
  subject: string;
  /** What differs under the folder from each parent in turn, or from nothing for a first commit. */
  changes: FileChange[][];
}

export const resolveCommit = (root: string, name: string) =>
  gitAnswer(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`]);

export const isShallow = async (root: string) =>
  (await gitText(root, ["rev-parse", "--is-shallow-repository"])) === "true";

// A replacement ref would show another history than the one that was pushed.
const env = { GIT_NO_REPLACE_OBJECTS: "1" };

/** One diff for each line of `pairs` ("commit parent", or a first commit alone), in one process. */
export async function diffEach(root: string, pairs: string[], folder: string): Promise<FileChange[][]> {
  if (!pairs.length) return [];
  const shape = ["--stdin", "--always", "--root", "-r", "-z", "--no-renames"];
  const input = `${pairs.join("\n")}\n`;
  const fields = await gitFields(root, ["diff-tree", ...shape, "--", literal(folder)], { input, env });
  const diffs: FileChange[][] = [];
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] as string;
    if (!field.startsWith(":")) diffs.push([]);
    else {
      const [before, after] = field
        .split(" ", 4)
        .slice(2)
        .map((id) => (/[^0]/.test(id) ? id : undefined));
      diffs.at(-1)?.push({ path: fields[++index] as string, before, after });
    }
  }
  return diffs;
}

/** Every commit that `tip` reaches, parents first. */
export async function readGraph(root: string, tip: string, folder: string): Promise<GraphCommit[]> {
  const walk = ["log", "--topo-order", "--reverse", "--no-show-signature", "-z", "--format=%H %P%n%s", tip, "--"];
  const commits = (await gitFields(root, walk, { env })).map((field) => {
    const [ids = "", subject = ""] = field.split("\n");
    const [id = "", ...parents] = ids.trim().split(" ");
    return { id, parents, subject, edges: parents.length ? parents.map((parent) => `${id} ${parent}`) : [id] };
  });
  const diffs = await diffEach(
    root,
    commits.flatMap(({ edges }) => edges),
    folder,
  );
  let next = 0;
  return commits.map(({ edges, ...commit }) => ({ ...commit, changes: edges.map(() => diffs[next++] ?? []) }));
}
