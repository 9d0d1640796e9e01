import type { Snapshot } from "../exchange/snapshot.ts";
import { differOutside, isReachable } from "../git/history.ts";

// Reports of one handoff name the same commit or two, so git is asked once for each.
const answers = new Map<string, Promise<boolean>>();

/** Whether the commit that a report names comes before the handed-over one, and differs from it outside the suite. */
export function isOlderCode({ side }: Snapshot, reported: string, handedOver: string): Promise<boolean> {
  const { root, name } = side.suite;
  const ask = async () =>
    !handedOver.startsWith(reported) &&
    (await isReachable(root, handedOver, handedOver)) &&
    (await isReachable(root, reported, handedOver)) &&
    (await differOutside(root, [reported], name, handedOver)).size > 0;
  const key = `${reported} ${handedOver}`;
  const answer = answers.get(key) ?? ask();
  answers.set(key, answer);
  return answer;
}
