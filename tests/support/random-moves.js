import { FtError } from "../../src/util/errors.ts";
import { createPlayers } from "./moves.js";
import { deliverByHand, editStateByHand, handMadeArtifacts, SUITE, suiteFiles } from "./repos.js";

export const SLUGS = ["01-right", "02-wrong"];
const WRONG = { steps: { ask: { json: 41 } } };
const artifactsOf = (slug) => (slug === "02-wrong" ? { raw: WRONG } : {});

export const COMMANDS = {
  bridge: ({ leader }, words) => leader.bridge(words),
  rerun: ({ leader }, words) => leader.rerun(words),
  reclaim: ({ leader }) => leader.reclaim(),
  verdict: ({ leader }, words) => leader.verdict(words),
  exec: ({ executor }, words) => executor.exec(words),
};

export function byHand(place, edit) {
  place.pull();
  edit();
  place.push();
}

const OTHER_MOVES = {
  async submit({ executor }, [slug]) {
    executor.write(handMadeArtifacts(slug, artifactsOf(slug)));
    await executor.submit([slug]).finally(() => executor.git("stash", "--include-untracked"));
  },
  deliver: ({ executor }, [slug]) => deliverByHand(executor, slug, artifactsOf(slug)),
  deliverAndKeepTurn: ({ executor }, [slug]) => deliverByHand(executor, slug, { ...artifactsOf(slug), holder: null }),
  deliverCorrupt: ({ executor }, [slug]) => deliverByHand(executor, slug, { raw: "{" }),
  deliverNothing: ({ executor }, [slug]) => deliverByHand(executor, slug, { files: {} }),
  giveTurn: ({ leader }) => byHand(leader, () => editStateByHand(leader, {}, "executor")),
  takeTurn: ({ leader }) => byHand(leader, () => editStateByHand(leader, {}, "leading")),
  reopen: ({ leader }, [slug]) => byHand(leader, () => editStateByHand(leader, { [slug]: "pending" })),
  editCriteria: ({ leader }, [slug]) =>
    byHand(leader, () => leader.edit(`${SUITE}/scenarios/${slug}/expected.md`, /$/, "\n")),
};
export const MOVES = { ...COMMANDS, ...OTHER_MOVES };

/** One scenario that holds, and one that fails. */
export const createGame = () =>
  createPlayers(suiteFiles({ "01-right": {}, "02-wrong": { steps: "- id: ask\n  run: echo 41" } }));

/** A move that is refused, as out of turn, changes nothing. */
export async function tryMove(move, repos, words) {
  try {
    await move(repos, words);
  } catch (error) {
    if (!(error instanceof FtError && error.exitCode === 3)) throw error;
  }
}

export const randomly = (numRuns) => ({
  seed: Number(process.env.FT_SEED ?? 1),
  numRuns: Number(process.env.FT_WALKS ?? numRuns),
});
