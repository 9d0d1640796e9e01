import { auditSuite } from "../../src/commands/audit/audit-suite.ts";
import { suiteAt } from "../../src/suite/locate.ts";
import { testContext } from "./context.js";
import { editStateByHand, handMadeArtifacts, SUITE } from "./repos.js";

export const pathsOf = (slug) => ({
  spec: `${SUITE}/scenarios/${slug}/spec.md`,
  criteria: `${SUITE}/scenarios/${slug}/expected.md`,
  raw: `${SUITE}/reports/${slug}.raw.json`,
  report: `${SUITE}/reports/${slug}.report.md`,
  verdict: `${SUITE}/reports/${slug}.verdict.md`,
});

export const handVerdict = (slug, status, note = "as seen") => ({
  [pathsOf(slug).verdict]:
    `# Verdict — ${slug}\n\n| ID | Status | Notes |\n| - | - | - |\n| A1 | ${status} | ${note} |\n`,
});

let runs = 0;

/** The protocol's moves for one row, played with git and an editor. Each returns its commit. */
export function handPlayer(place, slug) {
  const move = (status, holder, files) => {
    editStateByHand(place, status ? { [slug]: status } : {}, holder);
    place.commit(files);
    return place.git("rev-parse", "HEAD");
  };
  const evidence = (json = 42) => handMadeArtifacts(slug, { raw: { run: ++runs, steps: { ask: { json } } } });
  const player = {
    move,
    evidence,
    commit: (files) => move(undefined, undefined, files),
    append: (path) => player.commit({ [path]: `${place.read(path)}\nOne more line.\n` }),
    bridge: () => move("pending", "executor"),
    deliver: (json) => move("done", "leading", evidence(json)),
    judge: (status = "OK", files = {}) =>
      move(status, undefined, { ...handVerdict(slug, status, `run ${runs}`), ...files }),
    playThrough: () => [player.bridge(), player.deliver(), player.judge()].at(-1),
  };
  return player;
}

/** `ft audit` in this process, with each remark cut down to its kind and commit. */
export async function audit({ root }, request = {}) {
  const result = await auditSuite(suiteAt(testContext(), root, SUITE), { words: [], ...request });
  const lists = ["findings", "superseded", "unchecked", "notes"];
  return Object.fromEntries(lists.map((list) => [list, result[list].map(({ kind, commit }) => [kind, commit])]));
}

export const NOTHING = { findings: [], superseded: [], unchecked: [], notes: [] };
