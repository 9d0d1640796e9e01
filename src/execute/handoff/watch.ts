import { setTimeout as sleep } from "node:timers/promises";
import type { Side } from "../../exchange/snapshot.ts";
import { withLock } from "../../git/lock.ts";
import { fetchTip } from "../../git/remote.ts";
import { EXIT, FtError } from "../../support/errors.ts";
import { notice } from "../../support/notice.ts";
import { type ExecRequest, type ExecResult, serveHandoff } from "./serve-handoff.ts";

/** Serves each handoff as it appears, until ft is stopped. A failure is told once and waited out. */
export async function watchHandoffs(
  side: Side,
  request: ExecRequest,
  intervalMs: number,
  tell: (result: ExecResult) => void,
): Promise<never> {
  let served: string | undefined;
  let lastFailure: string | undefined;
  for (; ; await sleep(intervalMs)) {
    let tip: string | undefined;
    try {
      tip = await withLock(side.checkout, () => fetchTip(side.checkout));
      if (!tip || tip !== served) tell(await serveHandoff(side, { ...request, onlyInTurn: true }));
      served = tip;
      lastFailure = undefined;
    } catch (error) {
      if (!(error instanceof FtError)) throw error;
      if (error.message !== lastFailure) notice(`${error.message}\n${error.nextStep}`);
      lastFailure = error.message;
      // An outage may pass by itself. Anything else needs a new commit.
      if (error.exitCode !== EXIT.environment) served = tip;
    }
  }
}
