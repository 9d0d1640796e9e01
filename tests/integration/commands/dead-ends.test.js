import { describe, expect, it } from "vitest";
import { createPlayers, refusal } from "../../support/moves.js";
import { deliverByHand, editStateByHand, handMadeArtifacts, SUITE, suiteFiles } from "../../support/repos.js";

const SLUG = "01-answer";
const STATE = `${SUITE}/STATE.md`;

describe("`ft next` moves on to a rerun", () => {
  it("from a row that is blocked twice for the same reason", async () => {
    const { leader, executor } = createPlayers(suiteFiles());
    await leader.bridge();
    for (const raw of ["{}", "[]"]) {
      deliverByHand(executor, SLUG, { files: { [`${SUITE}/reports/${SLUG}.raw.json`]: raw } });
      expect(await leader.next()).toMatchObject({ action: "verdict" });
      expect(await leader.verdict()).toMatchObject([{ status: "done", exitCode: 4 }]);
    }
    expect(await leader.next()).toMatchObject({ action: "rerun" });
  });

  it("from invalid criteria, whose verdict quotes none of them", async () => {
    const expected = "```yaml checks\n- { id: A1, path: $.a, equal: zebra }\n```\n";
    const { leader, executor } = createPlayers(suiteFiles({ [SLUG]: { expected } }));
    await leader.bridge();
    deliverByHand(executor, SLUG);
    expect(await leader.verdict()).toMatchObject([{ status: "done", exitCode: 2 }]);
    const verdict = leader.read(`${SUITE}/reports/${SLUG}.verdict.md`);
    expect(verdict).toContain("expected.md:2");
    expect(verdict).not.toContain("zebra");
    expect(await leader.next()).toMatchObject({ action: "rerun" });
  });
});

it("`reclaim --here` frees a suite that was merged while the executor held the turn", async () => {
  const files = suiteFiles();
  const { leader } = createPlayers({
    ...files,
    [STATE]: files[STATE].replace("main", "gone").replace("leading", "executor"),
  });
  await expect(leader.reclaim()).rejects.toMatchObject({ nextStep: expect.stringContaining("--here to `ft reclaim`") });
  expect((await leader.ft("reclaim", "--here")).exitCode).toBe(0);
  expect(leader.read(STATE)).toContain("branch: main\nholder: leading");
});

it("a rerun or a submit that was killed after its push can be repeated", async () => {
  const { leader, executor, remote } = createPlayers(suiteFiles());
  const tip = () => remote.git("rev-parse", "main");
  const { handoff } = await leader.rerun();
  await expect(leader.rerun()).rejects.toMatchObject(refusal("not your turn"));
  leader.git("reset", "--hard", "HEAD~");
  expect(await leader.rerun()).toMatchObject({ repeated: true, handoff: { id: handoff.id } });

  executor.pull();
  executor.write(handMadeArtifacts(SLUG));
  await executor.submit();
  const pushed = tip();
  executor.git("reset", "--hard", "HEAD~");
  executor.write(handMadeArtifacts(SLUG));
  await executor.submit();
  expect([tip(), executor.git("rev-parse", "HEAD")]).toEqual([pushed, pushed]);
});

describe("the fast-forward after a move", () => {
  it.each([
    ["takes the place of the same edit to STATE.md", "", ""],
    ["keeps any other edit to STATE.md", "A note.\n", ` M ${STATE}`],
  ])("%s", async (_, note, left) => {
    const { leader, executor } = createPlayers(suiteFiles());
    await leader.bridge();
    executor.pull();
    executor.write({ ...handMadeArtifacts(SLUG), [STATE]: executor.read(STATE) + note });
    editStateByHand(executor, { [SLUG]: "done" }, "leading");
    expect(await executor.submit()).toMatchObject({ delivered: [SLUG] });
    expect(executor.git("status", "--porcelain", STATE)).toBe(left);
  });

  it("loses no uncommitted work, even where it looks like a half-written file", async () => {
    const { leader, executor } = createPlayers({ ...suiteFiles(), "code.js": "one\ntwo\n" });
    leader.push({ "code.js": "one\ntwo\nthree\n" });
    // A fast-forward that git turned down was not interrupted.
    executor.git("config", "merge.verifySignatures", "true");
    await executor.verdict();
    executor.git("config", "merge.verifySignatures", "false");
    const edits = [
      () => executor.write({ "code.js": "one\n" }),
      () => executor.git("rm", "code.js"),
      () => {
        executor.write({ "code.js": "staged only\n" });
        executor.git("add", "code.js");
        executor.write({ "code.js": "one\ntwo\n" });
      },
    ];
    const work = () => [executor.git("diff"), executor.git("diff", "--cached")];
    for (const edit of edits) {
      executor.git("reset", "--hard");
      edit();
      const before = work();
      await executor.verdict();
      expect(work()).toEqual(before);
    }
  });
});
