import fc from "fast-check";
import { expect, it } from "vitest";
import { COMMANDS, createGame, MOVES, randomly, SLUGS, tryMove } from "../../support/random-moves.js";
import { SUITE } from "../../support/repos.js";

it("reaches the right final rows by following `ft next`, after any order of moves", async () => {
  const move = fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.constantFrom(...SLUGS), fc.boolean());
  const property = fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 9 }), async (moves) => {
    const repos = createGame();
    for (const [name, slug, all] of moves)
      await tryMove(MOVES[name], repos, all && name in COMMANDS ? ["all"] : [slug]);
    for (let left = 12; ; left--) {
      const { command } = await repos.leader.next();
      if (!command) break;
      expect(left, `still advised: ${command}`).toBeGreaterThan(0);
      const [, name, ...words] = command.split(" ");
      await COMMANDS[name](repos, words);
    }
    expect(repos.remote.git("show", `main:${SUITE}/STATE.md`)).toMatch(/01-right \| OK .*\n\| 02-wrong \| FAIL/);
  });
  await fc.assert(property, randomly(10));
}, 1_800_000);
