import { parseSpec } from "../../core/formats/spec.ts";
import { chooseSlugs, meansAll } from "../../core/rules/choose-slugs.ts";
import { type NextMove, nextMove, type RowFacts } from "../../core/rules/next-move.ts";
import { isOut } from "../../core/rules/runs.ts";
import type { Standing } from "../../core/rules/standing.ts";
import { countCommits } from "../../git/history.ts";
import { findEditSinceTurn, findRewritten, loadRuns } from "../../remote/history.ts";
import { inspect } from "../../remote/publish.ts";
import { foldersWithNoRow, hasSpec, newScenarios, readFiles, type Side, type Snapshot } from "../../remote/snapshot.ts";
import { ftCommand } from "../../suite/locate.ts";
import { listed, plural, shellWord } from "../../util/text.ts";
import { checkGate, type GateResult } from "./gate.ts";
import { readSignedStandings } from "./stored.ts";

export interface NextCommand extends Omit<NextMove, "action"> {
  action: NextMove["action"] | "push";
  /** For the side whose turn it is. Null when nothing is left to do. */
  command: string | null;
  /** Scenario folders that have no row. */
  unlisted?: string[];
  /** The chosen rows that are set aside. */
  notApplicable?: { slug: string; reason: string }[];
}

function deadEndOf(gate: GateResult | undefined, standing: Standing | undefined): string | undefined {
  if (standing?.status === "done" && standing.stale) return `is ${standing.notes.at(-1)}`;
  if (gate?.result.kind === "edited") return `was edited mid-run (${gate.result.paths})`;
  if (gate?.result.kind === "rewritten" || gate?.result.kind === "unsigned")
    return `cannot be judged: ${gate.result.reason}`;
  return standing?.blocked ? "is blocked; its verdict says why" : undefined;
}

async function executorsCommand(snapshot: Snapshot, out: string[]): Promise<string[]> {
  const { layout } = snapshot;
  const files = await readFiles(snapshot, out.map(layout.spec));
  const runnable = out.filter((slug) => parseSpec(files(layout.spec(slug)) as Buffer, layout.spec(slug)).steps);
  if (!runnable.length) return ["submit", ...out];
  return ["exec", ...(runnable.length > 1 ? ["all"] : runnable)];
}

async function advise(
  snapshot: Snapshot,
  words: string[],
  chosen: string[],
  standings: Map<string, Standing>,
): Promise<NextCommand> {
  const { state, side, tip } = snapshot;
  const history = await loadRuns(snapshot);
  const gated = await checkGate(snapshot, history, chosen);
  // `ft exec` refuses a rewritten commit, and an edit after a turn given by hand, so waiting would never end.
  const givenByHand = state.holder === "executor" && !history.current;
  const pending = [...history.bySlug.keys()].filter((slug) => state.rows.get(slug)?.status === "pending");
  const stuck = givenByHand
    ? await findEditSinceTurn(snapshot, history, pending)
    : state.holder === "executor" && (await findRewritten(snapshot, [history.current])).size > 0;
  const unlisted = newScenarios(snapshot).map((slug) => ({ slug, status: "pending" as const }));
  const table = [...state.rows.values(), ...unlisted].map(({ slug, status }): RowFacts => {
    const out = state.rows.get(slug)?.status === "pending" && isOut(history, slug) && !stuck;
    return {
      slug,
      status,
      out,
      hasSpec: hasSpec(snapshot, slug),
      deadEnd: deadEndOf(gated.get(slug), standings.get(slug)),
      notApplicable: standings.get(slug)?.notApplicable,
    };
  });
  const move = nextMove(state.holder, table, new Set(chosen));
  const { action, slugs } = move;

  if (action === "wait")
    return { ...move, command: ftCommand(side.suite, ...(await executorsCommand(snapshot, slugs))) };
  if (action === "none") {
    const doubtful = [...standings.values()].filter((row) => row.stale ?? row.unsupported);
    const doubt = doubtful.length
      ? ` Stale or without a verdict: ${listed(doubtful.map(({ slug }) => slug))}; use ft rerun.`
      : "";
    return { ...move, reason: move.reason + doubt, command: null };
  }
  const unpushed = action === "bridge" || action === "rerun" ? await countCommits(side.checkout, tip, "HEAD") : 0;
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
export const findNextMove = (side: Side, words: string[]) =>
  inspect(side, async (snapshot): Promise<NextCommand> => {
    const unlisted = foldersWithNoRow(snapshot);
    const { rows } = snapshot.state;
    const chosen = chooseSlugs(words, [...rows.keys(), ...newScenarios(snapshot)]);
    const standings = await readSignedStandings(
      snapshot,
      chosen.filter((slug) => rows.has(slug)),
    );
    const notApplicable = [...standings.values()].flatMap(({ slug, notApplicable: reason }) =>
      reason ? [{ slug, reason }] : [],
    );
    return {
      ...(await advise(snapshot, words, chosen, standings)),
      ...(unlisted.length && { unlisted }),
      ...(notApplicable.length && { notApplicable }),
    };
  });
