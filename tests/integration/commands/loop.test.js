import { describe, expect, it } from "vitest";
import {
  createRepos,
  deliverByHand,
  editStateByHand,
  handMadeArtifacts,
  SUITE,
  suiteFiles,
} from "../../support/repos.js";

const STATE = `${SUITE}/STATE.md`;
const VERDICT = `${SUITE}/reports/01-answer.verdict.md`;
const EXPECTED = `${SUITE}/scenarios/01-answer/expected.md`;
const statuses = ({ json }) => json.scenarios.map(({ status }) => status);
const nextAction = async (place) => (await place.ft("next", "--json")).json.action;

describe("the loop", () => {
  it("goes from pending to OK, and repeating the verdict commits nothing", async () => {
    const { leader, executor, remote } = createRepos(suiteFiles());
    const tested = leader.git("rev-parse", "HEAD");
    const bridge = await leader.ft("bridge", "01");
    expect(bridge.stdout).toMatch(/^You are the executor/);
    for (const part of [
      remote.root,
      "Branch: main",
      "01-answer/spec.md",
      "01-answer.raw.json",
      "NOT open any expected.md",
      "ft exec 01-answer",
      "git push",
    ]) {
      expect(bridge.stdout).toContain(part);
    }
    expect((await leader.ft("bridge", "01")).stdout).toBe(bridge.stdout);
    expect((await leader.ft("next", "--json")).json).toMatchObject({
      turn: "executor",
      action: "wait",
      command: "ft exec 01-answer",
    });

    const exec = await executor.ft("exec", "all");
    expect(exec.exitCode).toBe(0);
    expect(bridge.all + exec.all).not.toContain("zebra");
    const evidence = executor.git("rev-parse", "HEAD");

    const verdict = await leader.ft("verdict", "1", "--json");
    expect(verdict.exitCode).toBe(0);
    expect(verdict.json.scenarios).toMatchObject([
      { slug: "01-answer", status: "OK", assertions: [{ id: "A1", status: "OK" }] },
    ]);
    for (const id of [tested, evidence, leader.git("rev-parse", `HEAD:${EXPECTED}`)])
      expect(leader.read(VERDICT)).toContain(id);
    expect(leader.git("status", "--porcelain")).toBe("");

    const tip = remote.git("rev-parse", "main");
    expect((await leader.ft("verdict", "all")).exitCode).toBe(0);
    expect([remote.git("rev-parse", "main"), leader.git("rev-parse", "HEAD")]).toEqual([tip, tip]);
  });

  it("stops at a FAIL, takes a diagnosis, and reaches OK after a fix and a rerun", async () => {
    const { leader, executor } = createRepos({ ...suiteFiles(["01-answer", "02-again"]), "answer.txt": "41" });
    await leader.ft("bridge", "all");
    await executor.ft("exec", "all");
    const failed = await leader.ft("verdict", "all", "--json");
    expect([failed.exitCode, statuses(failed)]).toEqual([1, ["FAIL", "done"]]);
    expect(leader.read(VERDICT)).toMatch(
      /Expected \$\.steps\.ask\.json: equals 42; found 41 at \$\.steps\.ask\.json.*A1: answer\.txt/s,
    );

    await leader.ft("verdict", "01", "--actions", "-", { input: "answer.txt:1 is off by one" });
    expect(leader.git("show", "--name-only", "--format=")).toBe(VERDICT);
    expect(leader.read(VERDICT)).toContain("> answer.txt:1 is off by one");

    leader.commit({ "answer.txt": "42" }, "Fix the answer");
    expect(await leader.ft("rerun", "all")).toMatchObject({
      exitCode: 3,
      stderr: expect.stringContaining("1 unpushed commit"),
    });
    leader.git("push");
    await leader.ft("rerun", "all");
    expect(leader.git("ls-files", `${SUITE}/reports`)).toBe("");
    await executor.ft("exec", "all");
    expect(statuses(await leader.ft("verdict", "all", "--json"))).toEqual(["OK", "OK"]);
  });

  it("tests the handed-over commit, not a later one or the executor's edits", async () => {
    const { leader, executor } = createRepos({ ...suiteFiles(), "answer.txt": "41" });
    await leader.ft("bridge", "01");
    leader.push({ "answer.txt": "42" });
    executor.pull();
    await executor.ft("exec", "01");
    expect((await leader.ft("verdict", "01")).exitCode).toBe(1);
    expect((await leader.ft("status")).stdout).toMatch(/01-answer +FAIL .* the code changed since/);
  });

  it("shows an OK as stale once its criteria change, and hands it over again", async () => {
    const { leader, executor } = createRepos(suiteFiles(["01-answer", "02-again"]));
    await leader.ft("bridge", "all");
    await executor.ft("exec", "all");
    await leader.ft("verdict", "all");
    leader.edit(EXPECTED, "42", "43");
    expect((await leader.ft("status", "--json")).json.scenarios.map(({ stale }) => stale)).toEqual([true, undefined]);
    leader.push();
    expect((await leader.ft("verdict", "all")).exitCode).toBe(4);
    expect((await leader.ft("rerun", "--stale", "--json")).json.slugs).toEqual(["01-answer"]);
  });
});

describe("an executor with only git and an editor", () => {
  const PROSE = { "01-answer": { steps: null, expected: "- **A1.** The answer is zebra-forty-two.\n" } };
  const ruling = (quote) => ({
    input: JSON.stringify([{ id: "A1", status: "OK", evidence: [{ path: "$.answer", quote }] }]),
  });

  it("gets a verdict through cited rulings", async () => {
    const { leader, executor, remote } = createRepos(suiteFiles(PROSE));
    expect((await leader.ft("bridge", "01", "--lang", "fr")).stdout).toMatch(
      /^Tu es l'exécutant.*ft submit 01-answer/s,
    );
    deliverByHand(executor, "01-answer", { raw: { answer: "zebra-forty-two" } });
    const tip = remote.git("rev-parse", "main");

    expect(await leader.ft("verdict", "01")).toMatchObject({
      exitCode: 4,
      stdout: expect.stringMatching(/Worksheet.*zebra-forty-two/s),
    });
    expect(await leader.ft("verdict", "01", "--rulings", "-", ruling("okapi"))).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("does not occur"),
    });
    expect(remote.git("rev-parse", "main")).toBe(tip);
    expect((await leader.ft("verdict", "01", "--rulings", "-", ruling("zebra"))).exitCode).toBe(0);
    expect(leader.read(VERDICT)).toMatch(/A1 \| OK \| `Ruled\. Cites \$\.answer: has "zebra"/);
  });

  it("cannot claim a pass against its own evidence", async () => {
    const { leader, executor } = createRepos(suiteFiles());
    await leader.ft("bridge", "01");
    deliverByHand(executor, "01-answer", { raw: { steps: { ask: { json: "4|2\n<b>" } } }, pass: true });
    expect((await leader.ft("verdict", "01")).exitCode).toBe(1);
    expect(leader.read(VERDICT)).toMatch(
      /^\| A1 \| FAIL \| `.*"4\\\|2\\n<b>".*claimed a pass, which the evidence contradicts.` \|$/m,
    );
  });

  it("cannot write its own OK into the table", async () => {
    const { leader, executor } = createRepos(suiteFiles());
    editStateByHand(executor, { "01-answer": "OK" });
    executor.push(handMadeArtifacts("01-answer"));
    expect(await leader.ft("verdict", "all")).toMatchObject({
      exitCode: 4,
      stdout: expect.stringContaining("no verdict"),
    });
  });

  it("has its own verdicts go stale, by a new ID or by a later edit", async () => {
    const slugs = ["01-answer", "02-grown", "03-kept"];
    const verdict = "| ID | Status | Notes |\n| - | - | - |\n| A1 | OK | fine |\n";
    const { leader } = createRepos(suiteFiles({ "01-answer": {}, "02-grown": { ids: ["A1", "A2"] }, "03-kept": {} }));
    editStateByHand(leader, Object.fromEntries(slugs.map((slug) => [slug, "OK"])));
    leader.push(Object.fromEntries(slugs.map((slug) => [`${SUITE}/reports/${slug}.verdict.md`, verdict])));
    leader.push({ [EXPECTED]: "- **A1.** Something else." });
    for (const words of [["status"], ["verdict", "all"]]) {
      expect((await leader.ft(...words, "--json")).json.scenarios.map(({ stale }) => stale)).toEqual([
        true,
        true,
        undefined,
      ]);
    }
  });

  it("may return the turn after each row, or forget to", async () => {
    const { leader, executor } = createRepos(suiteFiles(["01-answer", "02-again"]));
    await leader.ft("bridge", "all");
    deliverByHand(executor, "01-answer");
    expect((await leader.ft("verdict", "all")).exitCode).toBe(3);
    await leader.ft("bridge", "all");
    deliverByHand(executor, "02-again", { holder: null });
    expect((await leader.ft("verdict", "02")).exitCode).toBe(3);
    expect(await nextAction(leader)).toBe("reclaim");
    await leader.ft("reclaim");
    expect(statuses(await leader.ft("verdict", "all", "--json"))).toEqual(["OK", "OK"]);
  });

  it("is told that the freeze was not verified when nobody gave it the turn", async () => {
    const { leader, executor } = createRepos(suiteFiles());
    deliverByHand(executor, "01-answer");
    expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
    expect(leader.read(VERDICT)).toContain("The freeze was not verified");
  });
});

describe("the gate", () => {
  it("stays shut on evidence that is committed but not pushed", async () => {
    // Criteria that would be refused as invalid, with exit 2, if anything opened them.
    const { leader } = createRepos(suiteFiles({ "01-answer": { expected: "zebra\n```yaml checks\n: [\n```\n" } }));
    await leader.ft("bridge", "01");
    editStateByHand(leader, { "01-answer": "done" }, "leading");
    leader.commit(handMadeArtifacts("01-answer"));
    expect(await leader.ft("verdict", "01")).toMatchObject({
      exitCode: 3,
      stdout: expect.stringContaining("Not pushed yet"),
    });
    leader.git("push");
    expect(await leader.ft("verdict", "01")).toMatchObject({
      exitCode: 2,
      stdout: expect.stringContaining("expected.md:3"),
    });
  });

  it("reads evidence and criteria from git, not from the working tree", async () => {
    const { leader, executor } = createRepos({ ...suiteFiles(), "answer.txt": "41" });
    await leader.ft("bridge", "01");
    await executor.ft("exec", "01");
    leader.pull();
    leader.edit(EXPECTED, "equals: 42", "equals: 41");
    leader.write(handMadeArtifacts("01-answer"));
    expect((await leader.ft("verdict", "01")).exitCode).toBe(1);
  });

  it.each([EXPECTED, `${SUITE}/ft.yaml`, `${SUITE}/fixtures/page/a.txt`])(
    "refuses when %s changed mid-run",
    async (path) => {
      const { leader, executor } = createRepos(suiteFiles());
      await leader.ft("bridge", "01");
      leader.push({ [path]: "# edited\n" });
      deliverByHand(executor, "01-answer");
      expect(await leader.ft("verdict", "01")).toMatchObject({
        exitCode: 3,
        stdout: expect.stringContaining(`Edited mid-run: ${path}`),
      });
      expect(await nextAction(leader)).toBe("rerun");
      leader.git("revert", "--no-edit", "HEAD~1");
      leader.git("push");
      expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
    },
  );

  it("takes a turn given by hand as the baseline, over an older record", async () => {
    const { leader, executor } = createRepos(suiteFiles(["01-answer", "02-again"]));
    await leader.ft("bridge", "02");
    await leader.ft("reclaim");
    editStateByHand(leader, {}, "executor");
    leader.push();
    expect((await executor.ft("exec", "all")).exitCode).toBe(0);
    leader.pull();
    leader.push({ [EXPECTED]: `${leader.read(EXPECTED)}\n` });
    expect((await leader.ft("verdict", "all", "--json")).json.scenarios.map(({ exitCode }) => exitCode)).toEqual([
      3, 0,
    ]);
  });

  it("does not take old reports for this run's, but takes the same bytes after a rerun", async () => {
    const { leader, executor } = createRepos({ ...suiteFiles(), ...handMadeArtifacts("01-answer") });
    await leader.ft("bridge", "01");
    expect((await executor.ft("submit", "01")).exitCode).toBe(3);
    deliverByHand(executor, "01-answer");
    expect(await leader.ft("verdict", "01")).toMatchObject({
      exitCode: 4,
      stdout: expect.stringContaining("left from an earlier run"),
    });
    await leader.ft("rerun", "01");
    deliverByHand(executor, "01-answer");
    expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
  });

  it("invents no verdict on unusable evidence, and judges the other rows", async () => {
    const envelope = (ft, status = "completed") => ({
      ft: { format: 1, ...ft },
      run: { status, problems: [] },
      steps: { ask: { json: 42 } },
    });
    const slugs = ["01-answer", "02-no-report", "03-no-id", "04-old", "05-tier", "06-blocked", "07-fine"];
    const { leader, executor, remote } = createRepos(suiteFiles(slugs));
    const handoff = (await leader.ft("bridge", "all", "--json")).json.handoff.id;
    executor.pull();
    editStateByHand(executor, Object.fromEntries(slugs.map((slug) => [slug, "done"])), "leading");
    executor.push({
      ...handMadeArtifacts("01-answer", { raw: '{"steps": {"ask": {"json": 42' }),
      [`${SUITE}/reports/02-no-report.raw.json`]: "{}",
      ...handMadeArtifacts("03-no-id", { ids: ["B1"] }),
      ...handMadeArtifacts("04-old", { raw: envelope({ scenario: "04-old", handoff: "h0", tier: "scripted" }) }),
      ...handMadeArtifacts("05-tier", { raw: envelope({ scenario: "05-tier", handoff, tier: "stub" }) }),
      ...handMadeArtifacts("06-blocked", {
        raw: envelope({ scenario: "06-blocked", handoff, tier: "scripted" }, "blocked"),
      }),
      ...handMadeArtifacts("07-fine"),
    });

    const verdict = await leader.ft("verdict", "all", "--json");
    expect([verdict.exitCode, statuses(verdict)]).toEqual([4, [...Array(6).fill("done"), "OK"]]);
    const reasons = [
      "valid JSON",
      "report.md was not pushed",
      "fence lacks A1",
      "answers handoff h0",
      "from the tier stub",
      "the run was blocked",
    ];
    for (const [index, reason] of reasons.entries())
      expect(leader.read(`${SUITE}/reports/${slugs[index]}.verdict.md`)).toContain(reason);
    expect((await leader.ft("status")).stdout).toMatch(/01-answer +BLOCKED/);
    expect((await leader.ft("next")).stdout).toContain("ft rerun 01-answer");

    const tip = remote.git("rev-parse", "main");
    await leader.ft("verdict", "all");
    expect(remote.git("rev-parse", "main")).toBe(tip);
    expect(leader.read(STATE)).toContain("holder: leading");
  });
});
