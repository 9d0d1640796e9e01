import { expect } from "vitest";
import { serveHandoff } from "../../src/commands/executor/exec.ts";
import { submit } from "../../src/commands/executor/submit.ts";
import { handOver, reclaim } from "../../src/commands/leader/hand-over.ts";
import { findNextMove } from "../../src/commands/leader/next.ts";
import { giveVerdicts } from "../../src/commands/leader/verdict.ts";
import { openSide } from "../../src/remote/snapshot.ts";
import { suiteAt } from "../../src/suite/locate.ts";
import { testContext } from "./context.js";
import { createRepos, SUITE } from "./repos.js";

export const contextOf = ({ root, env }) => testContext({ cwd: root, env });

export const showProgress = () => ({ listen() {}, close() {} });

/** The commands behind the CLI, in this process, which is far cheaper. Each takes scenarios, then its options. */
export function movesAt(place, sideOptions) {
  const side = () => openSide(suiteAt(contextOf(place), place.root, SUITE), sideOptions);
  const move =
    (play) =>
    async (words = ["all"], options = {}) =>
      play(await side(), { words, ...options });
  return {
    bridge: move((at, request) => handOver(at, { rerun: false, lang: "en", ...request })),
    rerun: move((at, request) => handOver(at, { rerun: true, lang: "en", ...request })),
    reclaim: move(reclaim),
    verdict: move(giveVerdicts),
    next: move((at, { words }) => findNextMove(at, words)),
    exec: move((at, request) => serveHandoff(at, { showProgress, ...request })),
    submit: move((at, { words }) => submit(at, words)),
  };
}

/** As `createRepos`, with the moves on each clone. */
export function createPlayers(files) {
  const repos = createRepos(files);
  for (const place of [repos.leader, repos.executor]) Object.assign(place, movesAt(place));
  return repos;
}

export const refusal = (words) => ({ exitCode: 3, message: expect.stringContaining(words) });
