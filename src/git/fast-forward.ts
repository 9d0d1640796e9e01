import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { blobId } from "../core/formats/blob.ts";
import type { FileChange } from "../core/rules/changes.ts";
import { readIfPresent } from "../util/files.ts";
import { listed } from "../util/text.ts";
import type { Checkout } from "./checkout.ts";
import { countCommits, diffCommits, logChanges, stagedChanges, uncommittedPaths } from "./history.ts";
import { readObjects } from "./objects.ts";
import type { Repo } from "./run.ts";
import { GitFailure, git } from "./run.ts";

interface Overwritable {
  /** An earlier fast-forward stopped half-way, so a missing or half-written file is git's doing, not the user's. */
  interrupted: boolean;
  /** Edited files whose edits the tip is known to hold. */
  absorbed: readonly string[];
}

const markerIn = (gitDir: string) => join(gitDir, "ft", "fast-forwarding");

export const wasInterrupted = (gitDir: string) => existsSync(markerIn(gitDir));

// Background maintenance would outlive ft, and an autostash would move the user's work.
const merge = (repo: Repo, tip: string) =>
  git(repo, ["-c", "maintenance.auto=false", "merge", "--ff-only", "--no-squash", "--no-autostash", "--quiet", tip]);

/** Git looked, and changed nothing. */
const wasDeclined = (error: unknown) =>
  error instanceof GitFailure &&
  /would be overwritten|Not possible to fast-forward|unmerged|not concluded/.test(error.detail);

async function takeFromTip(repo: Repo, changes: FileChange[], tip: string): Promise<void> {
  const input = changes.map(({ path }) => `:(literal)${path}\0`).join("");
  await git(repo, ["reset", "--quiet", tip, "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
  const kept = changes.filter(({ after }) => after).map(({ path }) => `${path}\0`);
  if (kept.length) await git(repo, ["checkout-index", "--force", "--index", "-z", "--stdin"], { input: kept.join("") });
}

/** The uncommitted files that the fast-forward would replace, and those among them that hold something to lose. */
async function findOverlap(repo: Repo, tip: string, { interrupted, absorbed }: Overwritable) {
  const uncommitted = new Set(await uncommittedPaths(repo, "."));
  const overlapping = (await diffCommits(repo, "HEAD", tip)).filter(({ path }) => uncommitted.has(path));
  const commits = await logChanges(repo, [`HEAD..${tip}`], ["."]);
  const incoming = new Set(commits.flatMap(({ changes }) => changes.map(({ path, after }) => `${after} ${path}`)));
  const staged = new Map((await stagedChanges(repo)).map(({ path, after }) => [path, after]));
  const newest = await readObjects(repo, interrupted ? overlapping.flatMap(({ after }) => after ?? []) : []);
  const precious = overlapping.filter(({ path, before, after }) => {
    if (absorbed.includes(path)) return false;
    const isKnown = (id: string | undefined) => id === before || incoming.has(`${id} ${path}`);
    if (staged.has(path) && !isKnown(staged.get(path))) return true;
    const local = readIfPresent(join(repo.root, path));
    if (isKnown(local && blobId(local, tip))) return false;
    return (
      !interrupted ||
      (local &&
        !newest
          .get(after ?? "")
          ?.subarray(0, local.length)
          .equals(local))
    );
  });
  return { overlapping, precious };
}

/** Git refuses to overwrite a changed file even with the same bytes, as those of artifacts just submitted are. */
async function mergeOverKnownFiles(repo: Repo, tip: string, overwritable: Overwritable): Promise<string | undefined> {
  if ((await countCommits(repo, tip, "HEAD")) > 0) return "it has commits of its own";
  const { overlapping, precious } = await findOverlap(repo, tip, overwritable);
  if (precious.length) return `it has uncommitted edits to ${listed(precious.map(({ path }) => path))}`;
  if (overlapping.length) await takeFromTip(repo, overlapping, tip);
  await merge(repo, tip);
  return undefined;
}

/** Brings the checkout to `tip` and leaves the user's work as it is. Returns why not, where it cannot. */
export async function fastForward(repo: Checkout, tip: string, absorbed: string[] = []): Promise<string | undefined> {
  // Nobody reads its files between moves.
  if (repo.unshared) return undefined;
  const underWay = markerIn(repo.gitDir);
  const interrupted = wasInterrupted(repo.gitDir);
  writeFileSync(underWay, "");
  try {
    const obstacle = await merge(repo, tip).then(
      () => undefined,
      (error) =>
        wasDeclined(error) ? mergeOverKnownFiles(repo, tip, { interrupted, absorbed }) : Promise.reject(error),
    );
    if (!obstacle || !interrupted) rmSync(underWay);
    return obstacle;
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    // Git stops at these before it writes a file.
    if (!interrupted && /\.lock': File exists|GPG signature/.test(error.detail)) rmSync(underWay);
    return error.detail;
  }
}

/** Puts the moves that were played in an unshared repository on its branch and in its files. */
export async function share(repo: Checkout): Promise<void> {
  if (repo.unshared) await merge(repo, repo.unshared.tip);
  repo.unshared = undefined;
}
