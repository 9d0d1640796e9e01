import type { Snapshot } from "../exchange/snapshot.ts";
import { fastForward } from "../git/fast-forward.ts";
import { countCommits, uncommittedPaths } from "../git/history.ts";
import { frozenFor } from "../suite/layout.ts";
import { refused } from "../support/errors.ts";
import { notice } from "../support/notice.ts";
import { listed, plural, shellWord } from "../support/words.ts";
import { IGNORED_ADVICE, ignoredFiles } from "./ignored-files.ts";

const WHY = "so the executor would test something else";

/** Refuses unpushed commits and an edited table now, and returns the same check for the scenarios about to go out. */
export async function refuseUnsharedWork({ side, tip, layout }: Snapshot): Promise<(slugs: string[]) => void> {
  const { checkout } = side;
  const unpushed = await countCommits(checkout.root, tip, "HEAD");
  if (unpushed) {
    const where = `${checkout.remote} ${shellWord(checkout.branch)}`;
    const nextStep = `Push first: git pull --rebase ${where} && git push ${where}`;
    throw refused(`${checkout.branch} has ${plural(unpushed, "unpushed commit")}, ${WHY}`, nextStep);
  }
  // Completes a fast-forward that was cut short, whose files would look like edits. An obstacle is reported later.
  await fastForward(checkout, tip);
  const uncommitted = await uncommittedPaths(checkout.root, ".");
  const refuse = (paths: string[]) => {
    if (paths.length)
      throw refused(`${listed(paths, 4)}: uncommitted edits, ${WHY}`, "Commit and push them, or undo them.");
  };
  refuse(uncommitted.filter((path) => path === layout.state));
  for (const path of await ignoredFiles(side.suite)) notice(`${path}: ${IGNORED_ADVICE}`);
  return (slugs) => {
    const frozen = new Set<string | boolean>([true, ...slugs]);
    refuse(uncommitted.filter((path) => frozen.has(frozenFor(path, layout))));
    if (uncommitted.length) notice(`Uncommitted, so not part of the test: ${listed(uncommitted, 4)}.`);
  };
}
