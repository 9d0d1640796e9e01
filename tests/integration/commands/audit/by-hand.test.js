import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { audit, handPlayer, handVerdict, NOTHING, pathsOf } from "../../../support/played-history.js";
import { placeAt, SUITE, scratchFolder, stateFile, suiteFiles } from "../../../support/repos.js";

const SLUG = "01-answer";
const FILES = pathsOf(SLUG);
const STATE = `${SUITE}/STATE.md`;

function start(files = suiteFiles()) {
  const folder = scratchFolder();
  const place = placeAt(join(folder, "project"), join(folder, "home"));
  place.git("init", "--quiet", "--template=", "--initial-branch=main");
  place.commit(files);
  return { place, ...handPlayer(place, SLUG), head: () => place.git("rev-parse", "HEAD") };
}

/** Each plants a breach, and returns the commit that the audit must name. */
const BREACHES = [
  ["verdict-before-evidence", "on a pending row", (p) => [p.bridge(), p.commit(handVerdict(SLUG, "OK"))][1]],
  ["verdict-before-evidence", "with no evidence", (p) => [p.bridge(), p.move("done", "leading"), p.judge("FAIL")][2]],
  ["verdict-before-evidence", "in one commit", (p) => [p.bridge(), p.deliver(), p.judge("OK", p.evidence())][2]],
  ["verdict-before-evidence", "from the last run", (p) => [p.playThrough(), p.bridge(), p.deliver(), p.move("OK")][3]],
  ["edited-mid-run", "criteria", (p) => [p.bridge(), p.append(FILES.criteria), p.deliver(), p.judge()][1]],
  ["edited-mid-run", "spec, not judged yet", (p) => [p.bridge(), p.deliver(), p.append(FILES.spec)][2]],
  ["edited-mid-run", "shared fixture", (p) => [p.bridge(), p.commit({ [`${SUITE}/fixtures/a/b`]: "c" })][1]],
  ["code-with-verdict", "a fix", (p) => [p.bridge(), p.deliver(), p.judge("OK", { "answer.txt": "43" })][2]],
  ["illegal-transition", "pending to OK", (p) => [p.bridge(), p.commit(p.evidence()), p.judge()][2]],
  ["illegal-transition", "out of turn", (p) => [p.bridge(), p.move("done", undefined, p.evidence()), p.judge()][2]],
  ["illegal-transition", "OK to done", (p) => [p.playThrough(), p.deliver()][1]],
  ["evidence-changed", "replaced", (p) => [p.playThrough(), p.commit(p.evidence())][1]],
  ["evidence-changed", "removed", (p) => [p.playThrough(), p.commit({ [FILES.raw]: null })][1]],
  ["no-verdict", "never written", (p) => [p.bridge(), p.deliver(), p.move("OK")][2]],
  ["no-verdict", "removed", (p) => [p.playThrough(), p.commit({ [FILES.verdict]: null })][1]],
  ["stale-verdict", "spec", (p) => [p.playThrough(), p.append(FILES.spec)][1]],
  ["stale-verdict", "criteria", (p) => [p.playThrough(), p.append(FILES.criteria)][1]],
  ["status-mismatch", "a failing check", (p) => [p.bridge(), p.deliver(41), p.judge()][2]],
  ["status-mismatch", "its own table", (p) => [p.bridge(), p.deliver(), p.judge("OK", handVerdict(SLUG, "FAIL"))][2]],
  [
    "status-mismatch",
    "cut evidence",
    (p) => [p.bridge(), p.move("done", "leading", { [FILES.raw]: "{" }), p.judge()][2],
  ],
];

test.each(BREACHES)("%s: %s", async (kind, _, plant) => {
  const player = start();
  const commit = plant(player);
  const { findings } = await audit(player.place);
  // Evidence that is not there fails its checks as well.
  expect(findings.filter(([other]) => other === kind || other !== "status-mismatch")).toEqual([[kind, commit]]);
});

describe("an honest history has no findings", () => {
  test("a FAIL, a fix, a rerun in several commits, and a conflict that was committed and mended", async () => {
    const p = start();
    p.bridge();
    p.deliver(41);
    p.judge("FAIL");
    p.commit({ "answer.txt": "fixed", [FILES.verdict]: null });
    p.append(FILES.criteria);
    p.bridge();
    const state = p.place.read(STATE);
    p.commit({ [STATE]: `<<<<<<< ours\n${state}=======\n>>>>>>> theirs\n` });
    p.commit({ [STATE]: state, ...p.evidence() });
    p.move("done", "leading");
    p.commit(handVerdict(SLUG, "OK"));
    p.move("OK");
    expect(await audit(p.place, { strict: true })).toEqual(NOTHING);
  });

  test("reports cleared between pull requests are a note, and the row can still go stale", async () => {
    const p = start();
    p.playThrough();
    const cleared = p.commit({ [`${SUITE}/reports`]: null });
    expect(await audit(p.place)).toEqual({ ...NOTHING, notes: [["reports-cleared", cleared]] });
    const edit = p.append(FILES.spec);
    expect((await audit(p.place)).findings).toEqual([["stale-verdict", edit]]);
  });

  test("prose ruled by hand is taken on trust, and said to be", async () => {
    const p = start(suiteFiles({ [SLUG]: { expected: "- **A1.** A fine answer.\n" } }));
    const verdict = p.playThrough();
    expect(await audit(p.place)).toEqual({ ...NOTHING, notes: [["ruled-by-hand", verdict]] });
  });
});

describe("merges", () => {
  /** Plays `side` on a branch and `main` on main, then merges. */
  function diverge(p, side, main, ...flags) {
    p.place.git("switch", "--quiet", "--create", "side");
    const commits = { side: side() };
    p.place.git("switch", "--quiet", "main");
    commits.main = main();
    p.place.git("merge", "--quiet", "--no-edit", ...flags, "side");
    return { ...commits, merge: p.head() };
  }

  test("a whole run merged into a branch that moved on is no breach", async () => {
    const p = start();
    diverge(p, p.playThrough, () => p.commit({ "answer.txt": "new code" }));
    expect(await audit(p.place)).toEqual(NOTHING);
  });

  test("an edit that is merged in during the run is named by its own commit", async () => {
    const p = start();
    p.bridge();
    const { side } = diverge(p, () => p.append(FILES.criteria), p.deliver);
    p.judge();
    expect((await audit(p.place)).findings).toEqual([["edited-mid-run", side]]);
  });

  test("a breach on a second parent is found", async () => {
    const p = start();
    const breach = () => [p.bridge(), p.deliver(), p.judge("OK", { "fix.js": "" })][2];
    const { side } = diverge(p, breach, () => p.commit({ "other.js": "" }));
    expect((await audit(p.place)).findings).toEqual([["code-with-verdict", side]]);
  });

  test("a merge cannot bring back the OK that a FAIL replaced", async () => {
    const p = start();
    p.playThrough();
    const fail = () => [p.bridge(), p.deliver(41), p.judge("FAIL")];
    const { merge } = diverge(p, fail, () => p.commit({ "other.js": "" }), "--strategy=ours");
    expect((await audit(p.place)).findings).toContainEqual(["illegal-transition", merge]);
  });
});

test("a sound rerun supersedes a breach; --strict still counts it, and --since passes over it", async () => {
  const p = start();
  const breach = [["no-verdict", [p.bridge(), p.deliver(), p.move("OK")][2]]];
  const rerun = p.bridge();
  expect((await audit(p.place)).findings).toEqual(breach);
  p.deliver();
  p.judge();
  expect(await audit(p.place)).toEqual({ ...NOTHING, superseded: breach });
  expect(await audit(p.place, { strict: true })).toEqual({ ...NOTHING, findings: breach });
  expect(await audit(p.place, { strict: true, since: rerun })).toEqual(NOTHING);
  await expect(audit(p.place, { since: "--all" })).rejects.toThrow("not a commit");
});

test("final rows of an adopted suite are not checked, but their checks are run again", async () => {
  const adopt = (json) => {
    const { evidence } = handPlayer(undefined, SLUG);
    const files = json ? { ...evidence(json), ...handVerdict(SLUG, "OK") } : {};
    return start({ ...suiteFiles(), [STATE]: stateFile({ [SLUG]: "OK" }), ...files });
  };
  for (const p of [adopt(42), adopt()]) {
    expect(await audit(p.place)).toEqual({ ...NOTHING, unchecked: [["adopted", p.head()]] });
  }
  const wrong = adopt(41);
  expect((await audit(wrong.place)).findings).toEqual([["status-mismatch", wrong.head()]]);
});

test("a squashed pull request is not checked", async () => {
  const p = start();
  const base = p.head();
  p.playThrough();
  p.place.git("reset", "--quiet", "--soft", base);
  p.place.commit({ "feature.js": "" }, "Add a feature (#7)");
  expect(await audit(p.place)).toEqual({ ...NOTHING, unchecked: [["squashed", p.head()]] });
});
