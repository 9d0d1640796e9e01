import { listed } from "../../util/text.ts";
import { type Holder, isFinal, type Status } from "../formats/state.ts";
import { describeNothingApplied, nothingApplied } from "./mark.ts";

/** What `ft next` knows of one row. */
export interface RowFacts {
  slug: string;
  status: Status;
  hasSpec: boolean;
  /** Pending and in the executor's hands. */
  out: boolean;
  /** Done, but with no verdict to be had from this run. */
  deadEnd?: string | undefined;
  /** Done and set aside, which another run would only repeat. */
  notApplicable?: string | undefined;
}

export interface NextMove {
  turn: Holder;
  action: "wait" | "reclaim" | "verdict" | "rerun" | "bridge" | "none";
  slugs: string[];
  reason: string;
}

const slugsOf = (rows: RowFacts[]) => rows.map(({ slug }) => slug);

function executorsMove(table: RowFacts[]): Omit<NextMove, "turn"> {
  const out = slugsOf(table.filter((row) => row.out && row.hasSpec));
  if (out.length) return { action: "wait", slugs: out, reason: `The executor still owes ${listed(out)}.` };
  return {
    action: "reclaim",
    slugs: [],
    reason: "The executor has nothing left that it can deliver, but still holds the turn.",
  };
}

function leadersMove(rows: RowFacts[]): Omit<NextMove, "turn"> {
  const unfinished = rows.filter(({ status, notApplicable }) => !isFinal(status) && !notApplicable);
  const runnable = unfinished.filter(({ hasSpec }) => hasSpec);
  const delivered = slugsOf(runnable.filter(({ status, deadEnd }) => status === "done" && !deadEnd));
  if (delivered.length)
    return { action: "verdict", slugs: delivered, reason: `Evidence is in for ${listed(delivered)}.` };
  // Fresh rows go first, so that one which stays blocked does not hold up the rest.
  const pending = slugsOf(runnable.filter(({ status }) => status === "pending"));
  if (pending.length) return { action: "bridge", slugs: pending, reason: `Ready to hand over: ${listed(pending)}.` };
  const [stuck] = runnable;
  if (stuck) return { action: "rerun", slugs: [stuck.slug], reason: `${stuck.slug} ${stuck.deadEnd}.` };

  const failed = slugsOf(rows.filter(({ status }) => status === "FAIL"));
  const settled = rows.some(({ notApplicable }) => notApplicable) ? "final or not applicable" : "final";
  const remarks = [
    unfinished.length
      ? `No spec.md for ${listed(slugsOf(unfinished))}; every other row is ${settled}.`
      : `Every row is ${settled}.`,
    ...(nothingApplied(rows) ? [describeNothingApplied()] : []),
    ...(failed.length ? [`FAIL: ${listed(failed)}; after a fix, use ft rerun.`] : []),
  ];
  return { action: "none", slugs: [], reason: remarks.join(" ") };
}

/** The one move that brings the chosen rows closer to final. The turn concerns the whole table. */
export function nextMove(holder: Holder, table: RowFacts[], chosen: ReadonlySet<string>): NextMove {
  const rows = table.filter(({ slug }) => chosen.has(slug));
  return { turn: holder, ...(holder === "executor" ? executorsMove(table) : leadersMove(rows)) };
}
