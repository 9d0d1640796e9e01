import { environmentFailed } from "../support/errors.ts";
import type { Checkout } from "./checkout.ts";
import { GitFailure, git, gitText } from "./run.ts";

export const trackingRef = ({ remote, branch }: Checkout) => `refs/remotes/${remote}/${branch}`;

/** The remote branch's tip, or undefined if the remote answers that it has no such branch. */
export async function fetchTip(checkout: Checkout, { unshallow = false } = {}): Promise<string | undefined> {
  const { root, remote, branch } = checkout;
  const quietly = ["--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules"];
  const refspec = `+refs/heads/${branch}:${trackingRef(checkout)}`;
  try {
    await git(root, ["fetch", ...quietly, ...(unshallow ? ["--unshallow"] : []), remote, refspec]);
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    if (/couldn't find remote ref/.test(error.detail)) return undefined;
    const cause = `could not fetch ${branch} from the remote ${remote}: ${error.detail}`;
    throw environmentFailed(cause, `Get \`git fetch ${remote}\` to work, then run the same command again.`);
  }
  if (unshallow) checkout.shallow = false;
  return gitText(root, ["rev-parse", "--verify", trackingRef(checkout)]);
}

/** Pushes one commit, never by force. Returns git's objection, if it had one. */
export async function pushCommit({ root, remote, branch }: Checkout, commit: string): Promise<string | undefined> {
  try {
    await git(root, ["push", "--no-follow-tags", "--recurse-submodules=no", remote, `${commit}:refs/heads/${branch}`]);
    return undefined;
  } catch (error) {
    if (error instanceof GitFailure) return error.detail;
    throw error;
  }
}
