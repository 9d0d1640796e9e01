import { join } from "node:path";
import { readIfPresent } from "../support/files.ts";
import { listed } from "../support/words.ts";
import type { Checkout } from "./checkout.ts";
import { countCommits, diffCommits, type FileChange, logChanges, uncommittedPaths } from "./history.ts";
import { blobId, readObjects } from "./objects.ts";
import { GitFailure, git } from "./run.ts";

// Background maintenance would outlive ft, and an autostash would move the user's work.
const merge = (root: string, tip: string) =>
  git(root, ["-c", "maintenance.auto=false", "merge", "--ff-only", "--no-autostash", "--quiet", tip]);

async function takeFromTip(root: string, changes: FileChange[], tip: string): Promise<void> {
  const input = changes.map(({ path }) => `:(literal)${path}\0`).join("");
  const from = ["--pathspec-from-file=-", "--pathspec-file-nul"];
  await git(root, ["reset", "--quiet", tip, ...from], { input });
  const kept = changes.filter(({ after }) => after).map(({ path }) => `${path}\0`);
  if (kept.length) await git(root, ["checkout-index", "--force", "--index", "-z", "--stdin"], { input: kept.join("") });
}

/**
 * Git refuses to overwrite a changed file even with the same bytes: artifacts just submitted, or the work of a
 * fast-forward that was killed. A file that is an incoming version, or the start of the newest, holds nothing to lose.
 */
async function mergeOverKnownFiles(root: string, tip: string): Promise<string | undefined> {
  if ((await countCommits(root, tip, "HEAD")) > 0) return "it has commits of its own";
  const uncommitted = new Set(await uncommittedPaths(root, "."));
  const overlapping = (await diffCommits(root, "HEAD", tip)).filter(({ path }) => uncommitted.has(path));
  const versions = await readObjects(
    root,
    overlapping.flatMap(({ after }) => after ?? []),
  );
  const commits = await logChanges(root, [`HEAD..${tip}`], ["."]);
  const incoming = new Set(commits.flatMap(({ changes }) => changes.map(({ after }) => after)));
  const edited = overlapping.filter(({ path, after }) => {
    const local = readIfPresent(join(root, path));
    if (!local || incoming.has(blobId(local, tip))) return false;
    return !versions
      .get(after ?? "")
      ?.subarray(0, local.length)
      .equals(local);
  });
  if (edited.length) return `it has uncommitted edits to ${listed(edited.map(({ path }) => path))}`;
  if (overlapping.length) await takeFromTip(root, overlapping, tip);
  await merge(root, tip);
  return undefined;
}

/** Brings the checkout to `tip` and leaves the user's work as it is. Returns why not, where it cannot. */
export async function fastForward({ root }: Checkout, tip: string): Promise<string | undefined> {
  try {
    return await merge(root, tip).then(
      () => undefined,
      () => mergeOverKnownFiles(root, tip),
    );
  } catch (error) {
    if (error instanceof GitFailure) return error.detail;
    throw error;
  }
}
