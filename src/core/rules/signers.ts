// Which version of a suite's `allowed_signers` can be trusted, and who by that list delivered the evidence.

import type { Signer } from "../formats/assurance.ts";
import type { Role } from "../formats/signers.ts";

/** What git says of one commit, against one list. With neither, the commit has no good SSH signature. */
export type Signature = Partial<Signer>;

export interface ListVersion {
  commit: string;
  /** The list's blob. Undefined where there is no list. */
  id: string | undefined;
}

export interface ListFacts {
  /** The commits that differ from a parent in the list, parents first. A merge may only pass a version on. */
  commits: (ListVersion & { isNew: boolean })[];
  /** The commits that this clone's owner has vouched for. */
  approved: ReadonlySet<string>;
  descendsFrom(commit: string, ancestor: string): Promise<boolean>;
  isSignedByLeader(commit: string, list: string): Promise<boolean>;
}

export interface Trust {
  /** Oldest first. */
  versions: ListVersion[];
  /** Set when today's list is not the last of them: the commit to look at, and to vouch for if it is right. */
  doubted: string | undefined;
}

/**
 * An executor can push, so it could write itself into the list. The first list is taken as given, and each later one
 * needs the word of a leader. Where two branches both change it, either could be the forged one.
 */
export async function traceTrust({ commits, approved, descendsFrom, isSignedByLeader }: ListFacts): Promise<Trust> {
  const versions: ListVersion[] = [];
  let hasForked = false;
  for (const one of commits) {
    const trusted = versions.at(-1);
    if (approved.has(one.commit)) hasForked = false;
    else if (!one.isNew || hasForked) continue;
    else if (trusted) {
      hasForked = !(await descendsFrom(one.commit, trusted.commit));
      if (hasForked || (trusted.id && !(await isSignedByLeader(one.commit, trusted.id)))) continue;
    }
    versions.push(one);
  }
  const today = commits.at(-1);
  if (hasForked) return { versions, doubted: today?.commit };
  if (today?.id === versions.at(-1)?.id) return { versions, doubted: undefined };
  const since = commits.slice(commits.findIndex(({ commit }) => commit === versions.at(-1)?.commit) + 1);
  return { versions, doubted: (since.findLast(({ id, isNew }) => isNew && id === today?.id) ?? today)?.commit };
}

/** The last change to one file of a run. A removal is a change too. */
export interface LastWrite {
  path: string;
  commit: string;
  /** The file is not as that commit left it, which only a merge can bring about. */
  isAltered?: boolean;
}

export interface Unsigned {
  commit: string;
  problem: string;
}

/**
 * The one rule of signatures: one listed key made the last change to every file. `signatures` leaves out the commits
 * from before the list named anyone in this role.
 */
export function whoSigned(
  writes: readonly LastWrite[],
  signatures: ReadonlyMap<string, Signature>,
  role: Role,
): Signer | Unsigned | undefined {
  let signer: Signer | undefined;
  for (const { path, commit, isAltered } of writes) {
    const signature = signatures.get(commit);
    if (!signature) continue;
    const { name, key } = signature;
    const unsigned = (how: string) => ({
      commit,
      problem: `${path} was last changed in ${commit.slice(0, 10)}, ${how}`,
    });
    if (isAltered) return { commit, problem: `a merge has altered ${path} since it was written` };
    if (!key) return unsigned("which has no good SSH signature");
    if (!name) return unsigned(`which is signed by ${key}, and that is no listed ${role}'s key`);
    if (signer && signer.key !== key) return unsigned(`by ${name}, but ${signer.name} signed the rest of the evidence`);
    signer = { name, key };
  }
  return signer;
}

export const isUnsigned = (found: Signer | Unsigned | undefined): found is Unsigned =>
  Boolean(found && "problem" in found);
