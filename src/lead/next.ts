import { findEditSinceTurn, loadRuns } from "../exchange/load-runs.ts";
import { inspect } from "../exchange/publish.ts";
import { ftCommand, hasSpec, readFiles, type Side, type Snapshot } from "../exchange/snapshot.ts";
import { countCommits } from "../git/history.ts";
import { type NextMove, nextMove, type RowFacts } from "../protocol/next-move.ts";
import { isOut } from "../protocol/runs.ts";
import { chooseSlugs, meansAll } from "../suite/choose-slugs.ts";
import { parseSpec } from "../suite/spec.ts";
import { listed, plural, shellWord } from "../support/words.ts";
import { approachGate, type Passage } from "./gate.ts";
import { finalStandings } from "./remote-standings.ts";

export interface Advice extends Omit<NextMove, "action"> {
  action: NextMove["action"] | "push";
  /** For the side whose turn it is. Null when nothing is left to do. */
  command: string | null;
}

function deadEndOf(passage: Passage | undefined): string | undefined {
  if (passage?.result.kind === "edited") return `was edited mid-run (${passage.result.paths})`;
  return passage?.answered ? "is blocked; its verdict says why" : undefined;
}

async function executorsCommand(snapshot: Snapshot, out: string[]): Promise<string[]> {
  const { layout } = snapshot;
  const files = await readFiles(snapshot, out.map(layout.spec));
  const runnable = out.filter((slug) => parseSpec(files(layout.spec(slug)) as Buffer, layout.spec(slug)).steps);
  if (!runnable.length) return ["submit", ...out];
  return ["exec", ...(runnable.length > 1 ? ["all"] : runnable)];
}

async function advise(snapshot: Snapshot, words: string[]): Promise<Advice> {
  const { state, side, tip } = snapshot;
  const chosen = chooseSlugs(words, state.rows.keys());
  const history = await loadRuns(snapshot);
  const passages = await approachGate(snapshot, history, chosen);
  // `ft exec` refuses these, so waiting for them would never end.
  const givenByHand = state.holder === "executor" && !history.current;
  const pending = [...history.bySlug.keys()].filter((slug) => state.rows.get(slug)?.status === "pending");
  const stuck = givenByHand && (await findEditSinceTurn(snapshot, history, pending));
  const table = [...state.rows.values()].map(({ slug, status }): RowFacts => {
    const out = status === "pending" && isOut(history, slug) && !stuck;
    return { slug, status, out, hasSpec: hasSpec(snapshot, slug), deadEnd: deadEndOf(passages.get(slug)) };
  });
  const move = nextMove(state.holder, table, new Set(chosen));
  const { action, slugs } = move;

  if (action === "wait")
    return { ...move, command: ftCommand(side.suite, ...(await executorsCommand(snapshot, slugs))) };
  if (action === "none") {
    const doubtful = [...(await finalStandings(snapshot, chosen)).values()].filter(
      (row) => row.stale ?? row.unsupported,
    );
    const doubt = doubtful.length
      ? ` Stale or without a verdict: ${listed(doubtful.map(({ slug }) => slug))}; use ft rerun.`
      : "";
    return { ...move, reason: move.reason + doubt, command: null };
  }
  const unpushed = action === "bridge" || action === "rerun" ? await countCommits(side.checkout.root, tip, "HEAD") : 0;
  if (unpushed) {
    const where = `${shellWord(side.checkout.remote)} ${shellWord(side.checkout.branch)}`;
    const reason = `${move.reason} The executor must first get the branch's ${plural(unpushed, "unpushed commit")}.`;
    return { ...move, action: "push", reason, command: `git pull --rebase ${where} && git push ${where}` };
  }
  return {
    ...move,
    command: ftCommand(side.suite, action, ...(meansAll(words) && slugs.length > 1 ? ["all"] : slugs)),
  };
}

/** Says whose turn it is and what to run. It opens no criteria and changes nothing. */
export const adviseNext = (side: Side, words: string[]) => inspect(side, (snapshot) => advise(snapshot, words));
