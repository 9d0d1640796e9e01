import { expect, vi } from "vitest";
import { openSide } from "../../src/exchange/snapshot.ts";
import { serveHandoff } from "../../src/execute/handoff/serve-handoff.ts";
import { submit } from "../../src/execute/handoff/submit.ts";
import { handOver } from "../../src/lead/hand-over.ts";
import { adviseNext } from "../../src/lead/next.ts";
import { reclaim } from "../../src/lead/reclaim.ts";
import { giveVerdicts } from "../../src/lead/verdict.ts";
import { suiteAt } from "../../src/suite/locate.ts";
import { createRepos, SUITE } from "./repos.js";

const showProgress = () => ({ listen() {}, close() {} });

/** The commands behind the CLI, in this process, which is far cheaper. Each takes scenarios, then its options. */
export function movesAt(place, sideOptions) {
  const side = () => openSide(suiteAt(place.root, SUITE), sideOptions);
  const move =
    (play) =>
    async (words = ["all"], options = {}) =>
      play(await side(), { words, ...options });
  return {
    bridge: move((at, request) => handOver(at, { rerun: false, lang: "en", ...request })),
    rerun: move((at, request) => handOver(at, { rerun: true, lang: "en", ...request })),
    reclaim: move(reclaim),
    verdict: move(giveVerdicts),
    next: move((at, { words }) => adviseNext(at, words)),
    exec: move((at, request) => serveHandoff(at, { showProgress, ...request })),
    submit: move((at, { words }) => submit(at, words)),
  };
}

/** As `createRepos`, with the moves on each clone. This process takes on their environment, and keeps notices quiet. */
export function createPlayers(files) {
  const repos = createRepos(files);
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  for (const [name, value] of Object.entries(repos.leader.env)) if (name !== "TMPDIR") vi.stubEnv(name, value);
  for (const place of [repos.leader, repos.executor]) Object.assign(place, movesAt(place));
  return repos;
}

export const refusal = (words) => ({ exitCode: 3, message: expect.stringContaining(words) });
