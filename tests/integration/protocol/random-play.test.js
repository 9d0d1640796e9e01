import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { openSide } from "../../../src/exchange/snapshot.ts";
import { serveHandoff } from "../../../src/execute/handoff/serve-handoff.ts";
import { submit } from "../../../src/execute/handoff/submit.ts";
import { handOver } from "../../../src/lead/hand-over.ts";
import { adviseNext } from "../../../src/lead/next.ts";
import { reclaim } from "../../../src/lead/reclaim.ts";
import { giveVerdicts } from "../../../src/lead/verdict.ts";
import { suiteAt } from "../../../src/suite/locate.ts";
import { FtError } from "../../../src/support/errors.ts";
import {
  createRepos,
  deliverByHand,
  editStateByHand,
  handMadeArtifacts,
  SUITE,
  suiteFiles,
} from "../../support/repos.js";

const SLUGS = ["01-right", "02-wrong"];
const WRONG = { steps: { ask: { json: 41 } } };
const side = (place) => openSide(suiteAt(place.root, SUITE));
const showProgress = () => ({ listen() {}, close() {} });
const artifactsOf = (slug) => (slug === "02-wrong" ? { raw: WRONG } : {});

/** The commands behind the CLI, in this process: a walk makes hundreds of moves. */
const COMMANDS = {
  bridge: async ({ leader }, words) => handOver(await side(leader), { words, rerun: false, lang: "en" }),
  rerun: async ({ leader }, words) => handOver(await side(leader), { words, rerun: true, lang: "en" }),
  reclaim: async ({ leader }) => reclaim(await side(leader)),
  verdict: async ({ leader }, words) => giveVerdicts(await side(leader), { words }),
  exec: async ({ executor }, words) => serveHandoff(await side(executor), { words, showProgress }),
};

function byHand(place, edit) {
  place.pull();
  edit();
  place.push();
}

const OTHER_MOVES = {
  async submit({ executor }, [slug]) {
    executor.write(handMadeArtifacts(slug, artifactsOf(slug)));
    await submit(await side(executor), [slug]).finally(() => executor.git("stash", "--include-untracked"));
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
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const move = fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.constantFrom(...SLUGS), fc.boolean());
  const property = fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 9 }), async (moves) => {
    const repos = createRepos(suiteFiles({ "01-right": {}, "02-wrong": { steps: "- id: ask\n  run: echo 41" } }));
    for (const [name, value] of Object.entries(repos.leader.env)) if (name !== "TMPDIR") vi.stubEnv(name, value);
    for (const [name, slug, all] of moves) {
      try {
        await MOVES[name](repos, all && name in COMMANDS ? ["all"] : [slug]);
      } catch (error) {
        if (!(error instanceof FtError && error.exitCode === 3)) throw error;
      }
    }
    for (let left = 12; ; left--) {
      const { command } = await adviseNext(await side(repos.leader), []);
      if (!command) break;
      expect(left, `still advised: ${command}`).toBeGreaterThan(0);
      const [, name, ...words] = command.split(" ");
      await COMMANDS[name](repos, words);
    }
    expect(repos.remote.git("show", `main:${SUITE}/STATE.md`)).toMatch(/01-right \| OK .*\n\| 02-wrong \| FAIL/);
  });
  await fc.assert(property, { seed: Number(process.env.FT_SEED ?? 1), numRuns: Number(process.env.FT_WALKS ?? 10) });
}, 1_800_000);
