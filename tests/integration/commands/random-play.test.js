import fc from "fast-check";
import { expect, it } from "vitest";
import { FtError } from "../../../src/util/errors.ts";
import { createPlayers } from "../../support/moves.js";
import { deliverByHand, editStateByHand, handMadeArtifacts, SUITE, suiteFiles } from "../../support/repos.js";

const SLUGS = ["01-right", "02-wrong"];
const WRONG = { steps: { ask: { json: 41 } } };
const artifactsOf = (slug) => (slug === "02-wrong" ? { raw: WRONG } : {});

const COMMANDS = {
  bridge: ({ leader }, words) => leader.bridge(words),
  rerun: ({ leader }, words) => leader.rerun(words),
  reclaim: ({ leader }) => leader.reclaim(),
  verdict: ({ leader }, words) => leader.verdict(words),
  exec: ({ executor }, words) => executor.exec(words),
};

function byHand(place, edit) {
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
const MOVES = { ...COMMANDS, ...OTHER_MOVES };

it("reaches the right final rows by following `ft next`, after any order of moves", async () => {
  const move = fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.constantFrom(...SLUGS), fc.boolean());
  const property = fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 9 }), async (moves) => {
    const repos = createPlayers(suiteFiles({ "01-right": {}, "02-wrong": { steps: "- id: ask\n  run: echo 41" } }));
    for (const [name, slug, all] of moves) {
      try {
        await MOVES[name](repos, all && name in COMMANDS ? ["all"] : [slug]);
      } catch (error) {
        if (!(error instanceof FtError && error.exitCode === 3)) throw error;
      }
    }
    for (let left = 12; ; left--) {
      const { command } = await repos.leader.next();
      if (!command) break;
      expect(left, `still advised: ${command}`).toBeGreaterThan(0);
      const [, name, ...words] = command.split(" ");
      await COMMANDS[name](repos, words);
    }
    expect(repos.remote.git("show", `main:${SUITE}/STATE.md`)).toMatch(/01-right \| OK .*\n\| 02-wrong \| FAIL/);
  });
  await fc.assert(property, { seed: Number(process.env.FT_SEED ?? 1), numRuns: Number(process.env.FT_WALKS ?? 10) });
}, 1_800_000);
