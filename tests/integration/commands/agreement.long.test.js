import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { auditSuite } from "../../../src/commands/audit/audit-suite.ts";
import { suiteAt } from "../../../src/suite/locate.ts";
import { askAll, expectAgreement } from "../../support/all-commands.js";
import { contextOf, createPlayers } from "../../support/moves.js";
import { CONFIG, editEvidence, suiteWithNeeds } from "../../support/needs.js";
import { handPlayer, pathsOf } from "../../support/played-history.js";
import { byHand, createGame, MOVES, randomly, SLUGS, tryMove } from "../../support/random-moves.js";
import { deliverByHand, SUITE } from "../../support/repos.js";

const LINE_ENDS = {
  crlf: (text) => text.replace(/\r?\n/g, "\r\n"),
  lf: (text) => text.replaceAll("\r\n", "\n"),
  mixed: (text) => text.replaceAll("\r\n", "\n").replace("\n", "\r\n"),
};
const REWRITES = { ...LINE_ENDS, append: (text) => `${text} \n`, undo: (text) => text.replace(/ \r?\n$/, "") };

function rewrite({ leader }, path, how) {
  byHand(
    leader,
    () => existsSync(join(leader.root, path)) && leader.write({ [path]: REWRITES[how](leader.read(path)) }),
  );
}

const PLAYS = {
  withFt: ["rerun", "exec", "verdict"],
  unjudged: ["rerun", "deliver"],
  editedMidRun: ["rerun", "deliver", "editCriteria"],
  corrupt: ["rerun", "deliverCorrupt", "verdict"],
  turnByHand: ["reopen", "giveTurn", "deliver"],
};

it("status, verdict, next, report and audit agree on every row, after any history", async () => {
  const slug = fc.constantFrom(...SLUGS);
  const names = (lists) => fc.record({ slug, moves: fc.constantFrom(...lists) });
  const play = names([...Object.values(PLAYS), PLAYS.withFt]);
  const edit = fc.record({
    slug,
    file: fc.constantFrom("spec", "criteria", "raw"),
    how: fc.constantFrom(...Object.keys(REWRITES)),
  });
  const anyMove = names(Object.keys(MOVES).map((name) => [name]));
  const history = fc.tuple(play, play, fc.array(fc.oneof(edit, edit, anyMove), { minLength: 2, maxLength: 5 }));
  const met = new Set();
  const property = fc.asyncProperty(history, async (events) => {
    const repos = createGame();
    for (const { slug, moves = [], file, how } of events.flat()) {
      if (file) rewrite(repos, pathsOf(slug)[file], how);
      for (const name of moves) await tryMove(MOVES[name], repos, [slug]);
    }
    // The second round sees the verdicts that the first one gave.
    for (const _ of [1, 2]) for (const row of await askAll(repos)) met.add(expectAgreement(row));
  });
  const [right, wrong] = SLUGS;
  const examples = [
    [
      [
        { slug: right, moves: PLAYS.withFt },
        { slug: wrong, moves: PLAYS.corrupt },
        [{ slug: right, file: "spec", how: "append" }],
      ],
    ],
    [[{ slug: right, moves: PLAYS.unjudged }, { slug: wrong, moves: PLAYS.editedMidRun }, []]],
  ];
  await fc.assert(property, { ...randomly(6), examples });
  expect([...met]).toEqual(expect.arrayContaining(["OK", "FAIL", "stale", "BLOCKED", "done", "edited"]));
}, 1_800_000);

describe.each([
  [
    "ft",
    async ({ leader, executor }, slug) => [
      await leader.bridge([slug]),
      await executor.exec(),
      await leader.verdict([slug]),
    ],
  ],
  ["hand", ({ leader }, slug) => [handPlayer(leader, slug).playThrough(), leader.push()]],
])("a verdict by %s", (_, judge) => {
  it("outlasts any change of line ends, and no change of text", async () => {
    const [slug] = SLUGS;
    const files = pathsOf(slug);
    const repos = createGame();
    rewrite(repos, files.criteria, "mixed");
    await judge(repos, slug);
    const renormalise = (how) =>
      byHand(repos.leader, () => {
        for (const path of Object.values(files))
          repos.leader.write({ [path]: LINE_ENDS[how](repos.leader.read(path)) });
      });
    renormalise("crlf");
    const [fresh] = await askAll(repos);
    expect([expectAgreement(fresh), fresh.audit]).toEqual(["OK", []]);

    rewrite(repos, files.criteria, "append");
    renormalise("lf");
    expect(expectAgreement((await askAll(repos))[0])).toBe("stale");
  });
});

it("a blocked verdict lapses for every command when new evidence comes", async () => {
  const [slug] = SLUGS;
  const repos = createGame();
  for (const name of PLAYS.corrupt) await MOVES[name](repos, [slug]);
  expect(expectAgreement((await askAll(repos))[0])).toBe("BLOCKED");
  deliverByHand(repos.executor, slug);
  const [row] = await askAll(repos);
  expect([expectAgreement(row), row.verdict.status]).toEqual(["done", "OK"]);
});

it("a row that is set aside stays settled for every command, until its spec, target or evidence changes", async () => {
  const slug = "02-compact";
  const repos = createPlayers(suiteWithNeeds());
  const { leader, executor } = repos;
  const after = async (edit) => {
    byHand(leader, edit);
    return expectAgreement((await askAll(repos))[1]);
  };
  await leader.bridge();
  await executor.exec();
  await leader.verdict();
  const harmless = () => {
    leader.edit(CONFIG, "[y]", "[z]");
    leader.edit(pathsOf(slug).criteria, /$/, "\n");
  };
  expect(await after(harmless)).toBe("N/A");
  expect(await after(() => leader.edit(CONFIG, "it has none", "true"))).toBe("stale");
  leader.edit(CONFIG, "true", "it has none");
  leader.push();
  expect(await after(() => leader.edit(pathsOf(slug).spec, /$/, "More.\n"))).toBe("stale");

  expect((await leader.rerun(["2"], { stale: true })).slugs).toEqual([slug]);
  await executor.exec();
  await leader.verdict();
  await leader.rerun(["1"]);
  expect(expectAgreement((await askAll(repos))[1])).toBe("N/A");
  await executor.exec();
  editEvidence(executor, slug, ({ run }) => delete run.notApplicable);
  expect(expectAgreement((await askAll(repos))[1])).toBe("done");
  expect(expectAgreement((await askAll(repos))[1])).toBe("BLOCKED");
});

it("the audit holds a verdict by hand to the freeze and the admission that ft verdict applies", async () => {
  const [edited, late] = SLUGS;
  const { leader, executor } = createGame();
  leader.git("branch", "trunk");
  await leader.bridge();
  deliverByHand(executor, edited, { holder: null });
  await leader.reclaim();
  deliverByHand(executor, late);
  leader.pull();
  leader.git("switch", "trunk");
  handPlayer(leader, edited).append(pathsOf(edited).criteria);
  leader.git("rebase", "trunk", "main");
  for (const slug of SLUGS) handPlayer(leader, slug).judge();
  const { findings } = await auditSuite(suiteAt(contextOf(leader), leader.root, SUITE), { words: [] });
  expect(findings).toMatchObject([
    { slug: edited, kind: "edited-mid-run" },
    { slug: late, kind: "status-mismatch", message: expect.stringContaining("had reclaimed handoff") },
  ]);
});
