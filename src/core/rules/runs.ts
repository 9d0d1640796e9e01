import { amended, type Handoff } from "../formats/handoff.ts";
import type { Holder, State, Status } from "../formats/state.ts";

/** The suite at one commit that changed STATE.md or the handoff record. */
export interface Moment {
  commit: string;
  /** Undefined where the file was missing or unreadable. */
  state: Pick<State, "holder" | "rows"> | undefined;
  handoff: Handoff | undefined;
}

/** How a row that is not final came to be run. */
export interface Run {
  /** The recorded handoff that the row answers. */
  handoff?: Handoff | undefined;
  /** The leader took that handoff back before the row was delivered. */
  reclaimed?: boolean;
  /** That handoff took the place of another while the row was out. */
  replaces?: string | undefined;
  /** The commit that gave the executor the turn. From there on the scenario is frozen. */
  turn?: string;
  /** Evidence from before this commit belongs to an earlier run. */
  opened?: string;
}

export interface Runs {
  bySlug: Map<string, Run>;
  /** The recorded handoff, unless the turn has since been given by hand. */
  current: Handoff | undefined;
  /** Whether every row's turn was found, so that older history would add nothing. */
  settled: boolean;
}

/** The id of the handoff under which the row is out. ft records no other for it until the turn is taken back. */
export function openHandoff(
  slug: string,
  {
    holder,
    rows,
    handoff,
  }: { holder: Holder; rows: ReadonlyMap<string, { status: Status }>; handoff: Handoff | undefined },
): string | undefined {
  const isOut = holder === "executor" && rows.get(slug)?.status === "pending" && !handoff?.void?.includes(slug);
  return isOut && handoff?.rows.includes(slug) ? handoff.id : undefined;
}

/**
 * Walks back from the tip to find each row's run. The record alone cannot tell: either side may have played moves by
 * hand since it was written. `moments` is newest first; `whole` says that it reaches the first commit.
 */
export function findRuns(slugs: readonly string[], moments: Iterable<Moment>, whole: boolean): Runs {
  const runs: Runs = { bySlug: new Map(slugs.map((slug) => [slug, {}])), current: undefined, settled: false };
  const open = new Map(runs.bySlug);
  const newest = new Map<string, Handoff>();
  let turnSeen = false;
  let delivered: Set<string> | undefined;

  const step = (moment: Moment, before: Moment | undefined) => {
    const { commit, state } = moment;
    if (moment.handoff && !newest.has(moment.handoff.id)) newest.set(moment.handoff.id, moment.handoff);
    // A commit that removes handoff.json records no handoff.
    const isRecorded = moment.handoff?.id !== before?.handoff?.id;
    const recorded = isRecorded ? moment.handoff && amended(moment.handoff, newest.get(moment.handoff.id)) : undefined;
    const givesTurn = recorded || (state?.holder === "executor" && before?.state?.holder !== "executor");
    if (givesTurn && !turnSeen) runs.current = recorded;
    turnSeen ||= Boolean(givesTurn);
    const handedOver = new Set(recorded?.rows);
    const reclaimed = new Set(recorded?.void);
    delivered ??= new Set(slugs.filter((slug) => state?.rows.get(slug)?.status === "done"));

    for (const [slug, run] of open) {
      const pending = state?.rows.get(slug)?.status === "pending";
      const reopens = pending && before?.state?.rows.get(slug)?.status !== "pending";
      const answers = handedOver.has(slug) && !run.opened;
      // Say that 01 and 02 went out, an executor by hand returned the turn after 01, and the leader handed over 03. If
      // 02 is then delivered, it answers the first handoff, so keep walking back.
      if (recorded && !answers && pending && !reopens && delivered.has(slug)) continue;
      if (answers) Object.assign(run, { handoff: recorded, reclaimed: reclaimed.has(slug) });
      const replaced = answers && before?.state && openHandoff(slug, { ...before.state, handoff: before.handoff });
      if (replaced) run.replaces = replaced;
      if (answers || (givesTurn && (pending || run.opened)) || (reopens && state?.holder === "executor")) {
        run.turn = commit;
        open.delete(slug);
      }
      if (run.turn || reopens) run.opened ??= commit;
    }
  };

  let later: Moment | undefined;
  for (const moment of moments) {
    // Unreadable moments, such as committed conflict markers, are not moves.
    if (!moment.state) continue;
    if (later) step(later, moment);
    later = moment;
    if (!open.size && turnSeen) return { ...runs, settled: true };
  }
  if (later && whole) step(later, undefined);
  return { ...runs, settled: whole };
}

/** Tells one run of a row from the next. */
export const keyOf = (run: Run | undefined) => run?.handoff?.id ?? run?.turn ?? run?.opened ?? "unrecorded";

/** Whether the executor may deliver this pending row: it is in the handoff, if one is recorded. */
export function isOut({ current, bySlug }: Runs, slug: string): boolean {
  const run = bySlug.get(slug);
  return !current || (run?.handoff?.id === current.id && !run.reclaimed);
}
