import { groupReportFiles, isSlug, type Layout, type ReportFile, refuseLinks } from "../core/formats/layout.ts";
import { parseState, type State } from "../core/formats/state.ts";
import { checkFileSize, MAX_FILE_BYTES } from "../core/formats/text.ts";
import type { FilesUnder } from "../core/rules/inputs.ts";
import { indexFiles, isLink } from "../core/rules/inputs.ts";
import { type Checkout, fetchTip, openCheckout } from "../git/checkout.ts";
import { wasInterrupted } from "../git/fast-forward.ts";
import { isReachable } from "../git/history.ts";
import { listTree, readObjects, type Tree } from "../git/objects.ts";
import { gitText } from "../git/run.ts";
import { readStateFile, readSuiteFile, type Suite } from "../suite/locate.ts";
import { environmentFailed, FileError, refused } from "../util/errors.ts";
import { shellWord } from "../util/text.ts";

/** One side's clone of the suite. */
export interface Side {
  suite: Suite;
  checkout: Checkout;
  local: { bytes: Buffer; state: State };
  /** `bridge --here`: STATE.md may name another branch. */
  anyBranch: boolean;
  /** The latest snapshot, which serves until the branch moves. */
  latest?: Snapshot;
}

/** The suite as the remote branch holds it. Every move is decided on this, never on the working tree. */
export interface Snapshot {
  side: Side;
  layout: Layout;
  tip: string;
  tree: Tree;
  state: State;
  reports: Map<string, ReportFile[]>;
  filesUnder: FilesUnder;
}

/** Files read from a snapshot. Asking for one that is too large throws, as it would have on reading. */
export type Files = (path: string) => Buffer | undefined;

/** A fast-forward that was killed may have removed or emptied STATE.md. The next one writes it again. */
async function readLocalState(suite: Suite): Promise<Buffer> {
  const bytes = readSuiteFile(suite, suite.layout.state);
  if (bytes?.length) return bytes;
  if (!suite.inRepository || !wasInterrupted(await gitText(suite, ["rev-parse", "--absolute-git-dir"]))) {
    return readStateFile(suite);
  }
  const [committed] = (await readObjects(suite, [`HEAD:${suite.layout.state}`])).values();
  return committed ?? readStateFile(suite);
}

export async function openSide(
  suite: Suite,
  { anyBranch = false, checkout }: Partial<Pick<Side, "anyBranch" | "checkout">> = {},
): Promise<Side> {
  const bytes = await readLocalState(suite);
  const state = parseState(bytes, suite.layout.state);
  if (!suite.inRepository) {
    throw environmentFailed(
      `${suite.root} is not in a git repository`,
      "Use `ft run`, which needs none, or `git init`.",
    );
  }
  return {
    suite,
    checkout: checkout ?? (await openCheckout(suite, anyBranch ? undefined : state.branch)),
    local: { bytes, state },
    anyBranch,
  };
}

function checkBranch({ checkout, anyBranch, suite }: Side, { branch, holder }: State): void {
  if (anyBranch || branch === undefined || branch === checkout.branch) return;
  throw refused(
    `${suite.layout.state} names the branch ${branch}, but ${checkout.branch} is checked out`,
    `Run \`git switch ${shellWord(branch)}\`. To move the suite to this branch, the leader adds --here to ${holder === "executor" ? "`ft reclaim`" : "`ft bridge` or `ft rerun`"}.`,
  );
}

export async function readFiles(from: Pick<Snapshot, "side" | "tree">, paths: Iterable<string>): Promise<Files> {
  const entries = [...paths].flatMap((path) => from.tree.get(path) ?? []);
  const ids = entries.filter(({ size }) => size <= MAX_FILE_BYTES).map(({ id }) => id);
  const objects = await readObjects(from.side.checkout, ids);
  return (path) => {
    const entry = from.tree.get(path);
    if (entry) checkFileSize(entry.size, path);
    return entry && objects.get(entry.id);
  };
}

export async function takeSnapshot(side: Side): Promise<Snapshot> {
  const { suite, checkout, local } = side;
  const { layout } = suite;
  const tip = await fetchTip(checkout);
  if (side.latest && side.latest.tip === tip) return side.latest;
  const [tree, objects] = await Promise.all([
    tip ? listTree(checkout, tip, suite.name, layout.reports) : new Map(),
    readObjects(checkout, tip ? [`${tip}:${layout.state}`] : []),
  ]);
  const [bytes] = objects.values();
  if (!tip || !bytes) {
    checkBranch(side, local.state);
    const missing = tip ? `${layout.state} on ${checkout.branch}` : `branch ${checkout.branch}`;
    const push = `git push -u ${checkout.remote} ${shellWord(checkout.branch)}`;
    throw refused(`the remote ${checkout.remote} has no ${missing}`, `Commit the suite and push it: ${push}`);
  }
  if (checkout.detached && !(await isReachable(checkout, "HEAD", tip))) {
    const cause = `HEAD is detached, at a commit that ${checkout.remote}/${checkout.branch} does not have`;
    throw refused(cause, `Check out the suite's branch: git switch ${shellWord(checkout.branch)}`);
  }
  const state = bytes.equals(local.bytes) ? local.state : parseState(bytes, layout.state);
  checkBranch(side, state);
  const reports = groupReportFiles(tree.keys(), layout, state.rows);
  side.latest = { side, layout, tip, tree, state, reports, filesUnder: indexTree(tree, layout) };
  return side.latest;
}

/** The files of a commit's tree, without its folders. */
export const indexTree = (tree: Tree, layout: Layout) =>
  indexFiles(
    [...tree].flatMap(([path, { id, mode }]) => (mode === "040000" ? [] : [{ path, id, mode }])),
    layout,
  );

export const hasSpec = ({ tree, layout }: Snapshot, slug: string) => tree.has(layout.spec(slug));

/** The path of the scenario's criteria, sealed or clear, if it has any. */
export function criteriaPathOf({ tree, layout }: Pick<Snapshot, "tree" | "layout">, slug: string): string | undefined {
  return [layout.sealedCriteria(slug), layout.criteria(slug)].find((path) => tree.has(path));
}

/** Scenario folders that STATE.md does not list, and that no handoff would therefore run. */
export const foldersWithNoRow = ({ tree, layout, state }: Snapshot) =>
  [...tree].flatMap(([path, { mode }]) => {
    const name = path.slice(layout.scenarios.length + 1);
    return mode === "040000" && path === layout.scenario(name) && /^[^./][^/]*$/.test(name) && !state.rows.has(name)
      ? [name]
      : [];
  });

/** The folders with no row that get one when they are handed over. */
export const newScenarios = (snapshot: Snapshot) =>
  foldersWithNoRow(snapshot).filter(
    (slug) => isSlug(slug) && hasSpec(snapshot, slug) && criteriaPathOf(snapshot, slug),
  );

export const linksIn = ({ tree }: Snapshot) => [...tree].flatMap(([path, entry]) => (isLink(entry) ? [path] : []));

export function requireSpec(snapshot: Snapshot, slug: string): void {
  refuseLinks(snapshot.layout, slug, (path) => isLink(snapshot.tree.get(path) ?? { mode: "" }));
  if (hasSpec(snapshot, slug)) return;
  const file = snapshot.layout.spec(slug);
  if (readSuiteFile(snapshot.side.suite, file)) throw refused(`${file} is not pushed`, "Commit it and push.");
  throw new FileError(file, undefined, "not found", `Write it and push, or remove the row ${slug} from STATE.md.`);
}
