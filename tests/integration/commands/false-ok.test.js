import { describe, expect, it } from "vitest";
import { suiteAt } from "../../../src/suite/locate.ts";
import { readStatus } from "../../../src/suite/status.ts";
import { testContext } from "../../support/context.js";
import { createPlayers, movesAt, refusal } from "../../support/moves.js";
import { deliverByHand, editStateByHand, handMadeArtifacts, SUITE, suiteFiles } from "../../support/repos.js";

const SLUG = "01-answer";
const CRITERIA = `${SUITE}/scenarios/${SLUG}/expected.md`;
const WRONG = { raw: { steps: { ask: { json: 41 } } } };
const blocked = (words) => [{ status: "done", exitCode: 4, message: expect.stringContaining(words) }];

describe("criteria bent to fit the evidence get no verdict", () => {
  const bend = (leader) => leader.edit(CRITERIA, "equals: 42", "equals: 41");

  it("when a rebase puts the edit before the handoff", async () => {
    const { leader, executor } = createPlayers(suiteFiles());
    leader.git("branch", "trunk");
    await leader.bridge();
    deliverByHand(executor, SLUG, WRONG);
    leader.pull();
    leader.git("switch", "trunk");
    bend(leader);
    leader.commit();
    leader.git("rebase", "trunk", "main");
    leader.git("push", "--force");
    expect(await leader.verdict()).toMatchObject([refusal("Edited mid-run")]);
  });

  it("when the rerun that followed the edit is reverted", async () => {
    const { leader, executor } = createPlayers(suiteFiles());
    await leader.bridge();
    deliverByHand(executor, SLUG, WRONG);
    leader.pull();
    bend(leader);
    leader.push();
    await leader.rerun();
    leader.git("revert", "--no-edit", "HEAD");
    leader.git("push");
    expect(await leader.verdict()).toMatchObject([refusal("Edited mid-run")]);
  });

  const deliverThroughMerge = (executor) => {
    executor.commit({ "notes.txt": "mine" });
    executor.git("pull", "--no-rebase", "--no-edit");
    editStateByHand(executor, { [SLUG]: "done" }, "leading");
    executor.push(handMadeArtifacts(SLUG, WRONG));
  };

  it("when one merge brings both the turn and the edit", async () => {
    const { leader, executor } = createPlayers(suiteFiles());
    editStateByHand(leader, {}, "executor");
    leader.commit();
    bend(leader);
    leader.push();
    deliverThroughMerge(executor);
    expect(await leader.verdict()).toMatchObject([refusal("Edited mid-run")]);
  });

  it("but an edit from before a recorded handoff is none, though the same merge brings it", async () => {
    const { leader, executor } = createPlayers(suiteFiles());
    bend(leader);
    leader.push();
    await leader.bridge();
    deliverThroughMerge(executor);
    expect(await leader.verdict()).toMatchObject([{ status: "OK" }]);
  });
});

it("exec refuses a spec edited under a turn given by hand, and `ft next` offers the way out", async () => {
  const { leader, executor } = createPlayers(suiteFiles());
  editStateByHand(leader, {}, "executor");
  leader.commit();
  leader.edit(`${SUITE}/scenarios/${SLUG}/spec.md`, /run: .*/, "run: echo 42");
  leader.push();
  await expect(executor.exec()).rejects.toMatchObject(refusal("spec.md was edited after the turn was given"));
  expect(await leader.next()).toMatchObject({ command: "ft reclaim" });
});

describe("submit refuses an earlier run's files", () => {
  it("in a checkout that has not seen the rerun", async () => {
    const { leader, executor } = createPlayers(suiteFiles([SLUG, "02-other"]));
    await leader.bridge([SLUG]);
    deliverByHand(executor, SLUG);
    await leader.bridge(["02-other"]);
    deliverByHand(executor, "02-other");
    await leader.rerun([SLUG]);
    await expect(executor.submit([SLUG])).rejects.toMatchObject(refusal("from before the handoff"));
  });

  it("whose line ends git has converted", async () => {
    const { leader, clone } = createPlayers({ ...suiteFiles(), ...handMadeArtifacts(SLUG, { raw: "{\n}\n" }) });
    await leader.bridge();
    const windows = movesAt(clone("windows", "--config", "core.autocrlf=true"));
    await expect(windows.submit()).rejects.toMatchObject(refusal("left from an earlier run"));
  });

  it("after a refusal and a pull, until they are written again", async () => {
    const { leader, executor } = createPlayers(suiteFiles());
    await leader.bridge();
    executor.pull();
    executor.write(handMadeArtifacts(SLUG));
    await leader.reclaim();
    await leader.rerun();
    await expect(executor.submit()).rejects.toMatchObject(refusal("superseded"));
    executor.pull();
    await expect(executor.submit()).rejects.toMatchObject(refusal("from a superseded handoff"));
    executor.write(handMadeArtifacts(SLUG));
    expect(await executor.submit()).toMatchObject({ delivered: [SLUG] });
  });
});

describe("evidence made by hand is blocked", () => {
  const saying = (fields) => {
    const files = handMadeArtifacts(SLUG);
    const report = `${SUITE}/reports/${SLUG}.report.md`;
    return { files: { ...files, [report]: files[report].replace('"assertions"', `${fields}, "assertions"`) } };
  };

  it("when its report names older code or another scenario", async () => {
    const { leader, executor } = createPlayers(suiteFiles([SLUG, "02-other"]));
    const older = leader.git("rev-parse", "HEAD");
    leader.push({ "answer.txt": "41" });
    await leader.bridge([SLUG]);
    deliverByHand(executor, SLUG, saying(`"sha": "${older.slice(0, 8)}"`));
    expect(await leader.verdict([SLUG])).toMatchObject(blocked("older code than was handed over"));
    deliverByHand(executor, SLUG, saying('"scenario": "02-other"'));
    expect(await leader.verdict([SLUG])).toMatchObject(blocked("the report is about 02-other"));
  });

  it("when it answers a handoff that was reclaimed", async () => {
    const { leader, executor } = createPlayers(suiteFiles());
    await leader.bridge([SLUG], { tier: "live" });
    await leader.reclaim();
    deliverByHand(executor, SLUG);
    expect(await leader.verdict()).toMatchObject(blocked("had reclaimed handoff"));
  });
});

it("a verdict vouches only for the evidence that it judged", async () => {
  const { leader, executor } = createPlayers(suiteFiles());
  await leader.bridge();
  deliverByHand(executor, SLUG);
  expect(await leader.verdict()).toMatchObject([{ status: "OK", exitCode: 0 }]);
  leader.push(handMadeArtifacts(SLUG, WRONG));
  const changed = "the evidence changed since the verdict";
  expect(await leader.verdict()).toMatchObject([{ exitCode: 4, message: expect.stringContaining(changed) }]);
  expect((await readStatus(suiteAt(testContext(), leader.root, SUITE))).scenarios).toMatchObject([
    { unsupported: true },
  ]);

  editStateByHand(leader, { [SLUG]: "pending" });
  leader.push();
  await leader.bridge();
  expect(leader.git("ls-files", `${SUITE}/reports`)).not.toContain("verdict");
});

it("the worksheet holds all of the criteria's text but the checks", async () => {
  const prose =
    "All in euros.\n\n- **A1.** Exactly:\n\n  ```json\n  [1]\n  ```\n\n## Verdict rule\n\nA1 fails if late.";
  const expected = `${prose}\n\n\`\`\`yaml checks\n- { id: A2, path: $.steps.ask.json, equals: 42 }\n\`\`\`\n`;
  const ids = ["A1", "A2"];
  const { leader, executor } = createPlayers(suiteFiles({ [SLUG]: { ids, expected } }));
  await leader.bridge();
  deliverByHand(executor, SLUG, { ids });
  expect(await leader.verdict()).toMatchObject([{ worksheet: { criteria: [{ id: "A1" }], text: prose } }]);
});
