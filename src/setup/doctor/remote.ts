import { openSide, takeSnapshot } from "../../exchange/snapshot.ts";
import { remoteAddress } from "../../git/checkout.ts";
import { fetchTip } from "../../git/remote.ts";
import { git } from "../../git/run.ts";
import type { Suite } from "../../suite/locate.ts";
import { environmentFailed, messageOf } from "../../support/errors.ts";
import { type Diagnosis, examine } from "./diagnosis.ts";

/** A remote that is not set up yet is a warning, since `ft run` needs none. One that does not answer is a problem. */
export async function examineRemote(suite: Suite): Promise<Diagnosis> {
  const opening = openSide(suite);
  const named = await examine("remote", "warning", async () => remoteAddress((await opening).checkout));
  if (named.status !== "ok") return named;
  const side = await opening;
  const { root, remote, branch } = side.checkout;
  const reached = await examine("remote", "problem", async () => {
    const tip = await fetchTip(side.checkout);
    const dryRun = ["push", "--dry-run", "--no-verify", "--no-follow-tags", remote, `${tip}:refs/heads/${branch}`];
    if (!tip) return "";
    await git(root, dryRun).catch((error) => {
      throw environmentFailed(messageOf(error), `Both sides push: get \`git push ${remote}\` to work.`);
    });
    return "";
  });
  if (reached.status !== "ok") return reached;
  return examine("remote", "warning", async () => {
    await takeSnapshot(side);
    return `${named.message} has the suite on ${branch}, and accepts a dry-run push`;
  });
}
