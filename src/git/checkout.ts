import { resolve } from "node:path";
import { isBranchName } from "../core/formats/state.ts";
import { environmentFailed, refused } from "../util/errors.ts";
import { shellWord } from "../util/text.ts";
import type { Repo } from "./run.ts";
import { GitFailure, git, gitAnswer, gitFields, gitText } from "./run.ts";

/** A clone with a branch checked out and a remote to share it through. */
export interface Checkout extends Repo {
  gitDir: string;
  /** Where refs live. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
  shallow: boolean;
  branch: string;
  /** HEAD is on no branch, as in CI, and `branch` is the one that STATE.md names. */
  detached: boolean;
  remote: string;
  config: Map<string, string>;
  /** Set while no other process knows of the repository. The branch's tip is then kept here, and not pushed or fetched. */
  unshared?: { tip: string } | undefined;
}

export async function readConfig(repo: Repo): Promise<Map<string, string>> {
  const entries = await gitFields(repo, ["config", "--list", "-z"]);
  return new Map(
    entries.map((entry) => {
      const [key = "", ...value] = entry.split("\n");
      return [key, value.length ? value.join("\n") : "true"];
    }),
  );
}

function chooseRemote(config: Map<string, string>, branch: string): string {
  const remotes = [...config.keys()].flatMap((key) => /^remote\.([^-].*)\.url$/.exec(key)?.[1] ?? []);
  // Where `git push` would go. The two sides meet there, so ft fetches from it as well.
  const settings = [`branch.${branch}.pushremote`, "remote.pushdefault", `branch.${branch}.remote`];
  const preferred = [...settings.map((key) => config.get(key)), "origin"].find(
    (name) => name && remotes.includes(name),
  );
  const remote = preferred ?? (remotes.length === 1 ? remotes[0] : undefined);
  if (remote) return remote;
  if (remotes.length) {
    throw environmentFailed(`${branch} tracks none of the remotes`, `Choose one: git push -u <remote> ${branch}`);
  }
  throw environmentFailed(
    "this repository has no remote to hand scenarios through",
    `Add one (git remote add origin <url> && git push -u origin ${branch}), or use \`ft run\`, which needs none.`,
  );
}

export async function openCheckout(repo: Repo, expectedBranch: string | undefined): Promise<Checkout> {
  const [facts, head, config] = await Promise.all([
    gitText(repo, ["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--is-shallow-repository"]),
    gitAnswer(repo, ["symbolic-ref", "--quiet", "HEAD"]),
    readConfig(repo),
  ]);
  const branch = head?.replace(/^refs\/heads\//, "") ?? expectedBranch;
  if (!branch || !isBranchName(branch)) {
    const cause = branch ? `the branch name ${JSON.stringify(branch)} is unsafe to pass to git` : "HEAD is detached";
    throw refused(cause, `Check out the suite's branch: git switch ${expectedBranch ?? "<branch>"}`);
  }
  const [gitDir, commonDir, shallow] = facts.split("\n") as [string, string, string];
  const { root, context } = repo;
  return {
    root,
    context,
    gitDir,
    commonDir,
    shallow: shallow === "true",
    branch,
    detached: !head,
    remote: chooseRemote(config, branch),
    config,
  };
}

const pushAddress = ({ config, remote }: Pick<Checkout, "config" | "remote">) => config.get(`remote.${remote}.pushurl`);

/** The remote's address, safe to paste. */
export const remoteAddress = ({ config, remote }: Checkout) =>
  (pushAddress({ config, remote }) ?? config.get(`remote.${remote}.url`) ?? remote)
    .replace(/^(https?:\/\/)[^/]*@/, "$1")
    .replace(/^(\w+:\/\/[^/:@]*):[^/]*@/, "$1@");

/** The private half of the key that git signs with, if that is a file. */
export function signingKeyFile({ config, root }: Pick<Checkout, "config" | "root">): string | undefined {
  const key = config.get("user.signingkey")?.replace(/\.pub$/, "");
  return key && (key.startsWith("~") ? key : resolve(root, key));
}

/** What git knows of that no sandbox may show: the signing key, and each folder here with the criteria in it. */
export async function findPrivatePaths(repo: Repo & { inRepository: boolean }) {
  const { root, inRepository } = repo;
  const [config, trees, gitDir] = await Promise.all([
    readConfig(repo),
    inRepository ? gitText(repo, ["worktree", "list", "--porcelain"]) : "",
    inRepository ? gitText(repo, ["rev-parse", "--path-format=absolute", "--git-common-dir"]) : root,
  ]);
  const remotes = [...config].filter(([key]) => /^remote\..*\.(push)?url$/.test(key));
  return {
    keys: [signingKeyFile({ config, root }) ?? []].flat(),
    folders: [
      gitDir,
      ...(trees.match(/(?<=^worktree ).*/gm) ?? []),
      ...remotes.map(([, url]) => resolve(root, url.replace(/^file:\/\//, ""))),
    ],
  };
}

export const trackingRef = ({ remote, branch }: Checkout) => `refs/remotes/${remote}/${branch}`;

/** The remote branch's tip, or undefined if the remote answers that it has no such branch. */
export async function fetchTip(checkout: Checkout, { unshallow = false } = {}): Promise<string | undefined> {
  const { remote, branch, unshared } = checkout;
  if (unshared) return unshared.tip;
  const quietly = ["--no-tags", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules"];
  const refspec = `+refs/heads/${branch}:${trackingRef(checkout)}`;
  try {
    await git(checkout, [
      "fetch",
      ...quietly,
      ...(unshallow ? ["--unshallow"] : []),
      pushAddress(checkout) ?? remote,
      refspec,
    ]);
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    if (/couldn't find remote ref/.test(error.detail)) return undefined;
    const cause = `could not fetch ${branch} from the remote ${remote}${pushAddress(checkout) ? ", at its pushurl" : ""}: ${error.detail}`;
    throw environmentFailed(
      cause,
      `Get \`git fetch ${pushAddress(checkout) ? shellWord(remoteAddress(checkout)) : remote}\` to work, then run the same command again.`,
    );
  }
  if (unshallow) checkout.shallow = false;
  return gitText(checkout, ["rev-parse", "--verify", trackingRef(checkout)]);
}

/** Pushes one commit, never by force. Returns git's objection, if it had one. */
export async function pushCommit(checkout: Checkout, commit: string): Promise<string | undefined> {
  const { remote, branch, unshared } = checkout;
  if (unshared) {
    unshared.tip = commit;
    return undefined;
  }
  try {
    await git(checkout, [
      "push",
      "--no-follow-tags",
      "--recurse-submodules=no",
      remote,
      `${commit}:refs/heads/${branch}`,
    ]);
    return undefined;
  } catch (error) {
    if (error instanceof GitFailure) return error.detail;
    throw error;
  }
}
