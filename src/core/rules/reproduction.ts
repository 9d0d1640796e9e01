import type { Difference } from "../formats/assurance.ts";
import type { Assertion } from "../formats/verdict.ts";

/** `RUN` is listed only when it failed. Any other ID that one side lacks is undecided there. */
const statusOf = (assertions: readonly Assertion[], id: string) =>
  assertions.find((one) => one.id === id)?.status ?? (id === "RUN" ? "OK" : "BLOCKED");

/** Compares each ID's status. One that needs a ruling has none in the leader's run, since nobody has read that. */
export function compareRuns(executor: readonly Assertion[], leader: readonly Assertion[]) {
  const ids = [...new Set([...executor, ...leader].map(({ id }) => id))];
  const both = ids.map((id) => ({ id, executor: statusOf(executor, id), leader: statusOf(leader, id) }));
  return {
    differences: both.filter((one) => one.leader !== "UNRULED" && one.executor !== one.leader),
    notCompared: both.filter((one) => one.leader === "UNRULED").map(({ id }) => id),
  };
}

export const describeDifference = ({ executor, leader }: Difference) =>
  `${executor} in the executor's run, but ${leader} in the leader's.`;

/** An ID that differs fails if it did in either run, and is blocked otherwise. Its note then holds both sides'. */
export function withDifferences(
  assertions: readonly Assertion[],
  differences: readonly Difference[],
  leaders: readonly Assertion[] = [],
): Assertion[] {
  const ids = [...new Set([...assertions, ...differences].map(({ id }) => id))];
  return ids.map((id) => {
    const own = assertions.find((one) => one.id === id);
    const difference = differences.find((one) => one.id === id);
    if (!difference) return own as Assertion;
    const notes = { executor: own?.note, leader: leaders.find((one) => one.id === id)?.note };
    const told = Object.entries(notes).flatMap(([side, note]) => (note ? `The ${side}'s: ${note}` : []));
    return {
      id,
      status: [own?.status, difference.leader].includes("FAIL") ? "FAIL" : "BLOCKED",
      note: [describeDifference(difference), ...told].join("\n"),
    };
  });
}
