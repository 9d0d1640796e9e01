import { inspect } from "../../remote/publish.ts";
import { foldersWithNoRow, openSide, type Side, type Snapshot } from "../../remote/snapshot.ts";
import { readStandings } from "../../remote/status.ts";
import type { Suite } from "../../suite/locate.ts";
import { readStatus, type SuiteStatus } from "../../suite/status.ts";
import { FtError } from "../../util/errors.ts";

export interface Observation {
  status: SuiteStatus;
  /** `origin/main`, or `working tree`. */
  origin: string;
  /** Why this may not be what the remote holds now. */
  warning?: string | undefined;
}

async function statusOf(snapshot: Snapshot): Promise<SuiteStatus> {
  const { state } = snapshot;
  const scenarios = [...(await readStandings(snapshot, state.rows.keys())).values()];
  return { holder: state.holder, branch: state.branch ?? null, scenarios, unlisted: foldersWithNoRow(snapshot) };
}

function warningFor(error: unknown): string {
  if (error instanceof FtError) return error.message;
  throw error;
}

export const observeWorkingTree = async (suite: Suite, warning?: string): Promise<Observation> => ({
  status: await readStatus(suite),
  origin: "working tree",
  warning,
});

/** Each call looks once. It fetches, and never moves the checkout. A failure is a warning on the last thing seen. */
export function createObserver(suite: Suite, first: Observation): () => Promise<Observation> {
  let last = first;
  let lastTip: string | undefined;
  const observeRemote = (side: Side) =>
    inspect(side, async (snapshot) => {
      const status = snapshot.tip === lastTip ? last.status : await statusOf(snapshot);
      lastTip = snapshot.tip;
      return { status, origin: `${side.checkout.remote}/${side.checkout.branch}` };
    });
  const observe = async (): Promise<Observation> => {
    try {
      return await observeRemote(await openSide(suite));
    } catch (error) {
      if (lastTip) throw error;
      const warning = warningFor(error);
      return observeWorkingTree(suite, /has no remote|not in a git repository/.test(warning) ? undefined : warning);
    }
  };
  return async () => {
    last = await observe().catch((error) => ({ ...last, warning: warningFor(error) }));
    return last;
  };
}
