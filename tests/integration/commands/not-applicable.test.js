import { describe, expect, it } from "vitest";
import { auditSuite } from "../../../src/commands/audit/audit-suite.ts";
import { suiteAt } from "../../../src/suite/locate.ts";
import { contextOf, createPlayers } from "../../support/moves.js";
import { claimSetAside, editEvidence, LACKING, needing, suiteWithNeeds } from "../../support/needs.js";
import { SUITE } from "../../support/repos.js";
import { junitOutcomes, parseXml, projectWith } from "../../support/results.js";

const verdictOf = (slug) => `${SUITE}/reports/${slug}.verdict.md`;
const audit = async (leader) =>
  (await auditSuite(suiteAt(contextOf(leader), leader.root, SUITE), { words: [] })).findings;

describe("a scenario that does not apply", () => {
  it("is N/A in the loop, and the verdict names the agent's version and the driver", async () => {
    const { leader, executor } = createPlayers(suiteWithNeeds());
    const { prompt } = await leader.bridge(["all"], { driver: "line" });
    expect(prompt).toMatch(/ft exec all --driver line .*asks for the line driver/s);
    await expect(executor.exec(["all"], { driver: "screen" })).rejects.toThrow("asks for the driver line");
    expect((await executor.ft("exec")).stderr).toContain(`02-compact N/A: ${LACKING}`);
    editEvidence(executor, "01-answer", ({ ft }) => Object.assign(ft, { agentVersion: "1.2.3" }));

    const all = await leader.ft("verdict", "all", "--json");
    expect(all.exitCode).toBe(0);
    expect(all.json.scenarios).toMatchObject([
      { status: "OK", exitCode: 0, driver: "line", agentVersion: "1.2.3" },
      { status: "done", exitCode: 4, notApplicable: LACKING, assertions: [{ status: "SKIPPED" }] },
    ]);
    expect(leader.read(verdictOf("01-answer"))).toContain(
      "The target is plain, version 1.2.3, with the line driver and the anthropic backend.",
    );
    const tip = leader.git("rev-parse", "HEAD");
    const alone = await leader.ft("verdict", "2");
    expect([alone.exitCode, leader.git("rev-parse", "HEAD")]).toEqual([4, tip]);
    expect(alone.stdout).toMatch(/^N\/A +02-compact +Not applicable: it needs .*\n\nNo scenario applied/);
    expect((await leader.ft("status")).stdout).toMatch(/02-compact +N\/A .* it needs compaction.*\n\n1 OK, 1 N\/A/);
    expect((await leader.ft("show", "2")).stdout).toContain(`N/A  Not applicable: ${LACKING}.`);
    expect((await leader.ft("next")).stdout).toContain(`final or not applicable.\nN/A  02-compact  ${LACKING}`);
  });

  it("is the leader's finding, whatever the executor says", async () => {
    const scenarios = {
      "01-applies": {},
      "02-ran": needing("compaction"),
      "03-began": needing("compaction"),
      "04-no-such-driver": {},
      "05-replayed": needing("compaction"),
    };
    const { leader, executor } = createPlayers(suiteWithNeeds(scenarios));
    await leader.bridge();
    await executor.exec();
    const steps = { ask: { outcome: "completed", json: 42 } };
    const edits = [
      claimSetAside,
      (raw) => Object.assign(raw, { steps, run: { status: "completed", problems: [] } }),
      (raw) => Object.assign(raw, { steps }),
      (raw) => Object.assign(claimSetAside(raw).ft, { driver: "none" }),
      (raw) => Object.assign(raw.ft, { handoff: "h0" }),
    ];
    for (const [index, slug] of Object.keys(scenarios).entries()) editEvidence(executor, slug, edits[index]);
    const results = await leader.verdict();
    expect(results.map(({ exitCode, notApplicable, message }) => [exitCode, notApplicable, message])).toEqual(
      [
        'set the scenario aside ("I say so"), but by its spec and ft.yaml it applies to the target plain',
        "ran the scenario, but it does not apply",
        "the run was blocked",
        "a driver that this ft does not know",
        "answers handoff h0",
      ].map((words) => [4, undefined, expect.stringContaining(words)]),
    );
    expect(await audit(leader)).toEqual([]);

    leader.edit(verdictOf("01-applies"), '"outcome": "BLOCKED",', '$& "notApplicable": "forged",');
    leader.push();
    expect(await audit(leader)).toMatchObject([{ slug: "01-applies", kind: "status-mismatch" }]);
    expect((await leader.verdict(["1"]))[0].notApplicable).toBeUndefined();
    expect(leader.read(verdictOf("01-applies"))).not.toContain("forged");
  });

  it("spoils a matrix only in a column where nothing applied, in every report", async () => {
    const place = projectWith(suiteWithNeeds({ "01-compact": needing("compaction") }));
    const reports = ["junit", "markdown", "html"].flatMap((format) => ["--report", format]);
    const matrix = ["--target", "full", "--target", "plain", "--repeat", "2"];
    const run = await place.ft("run", ...matrix, "--out", "../out", ...reports, "--json");
    expect([run.exitCode, run.json.nothingApplied]).toEqual([4, true]);
    expect(run.json.scenarios).toMatchObject([
      { status: "OK", repeat: { passes: 2 } },
      { status: "done", notApplicable: LACKING, driver: "line" },
    ]);
    expect(run.json.scenarios[1].repeat).toBeUndefined();

    const junit = place.read("../out/junit.xml");
    expect(junitOutcomes(junit)).toEqual([["passed"], ["skipped undefined", "error N/A"]]);
    expect(parseXml(junit).children[1]).toMatchObject({ tests: "2", errors: "1", skipped: "1" });
    expect(place.read("../out/report.md")).toMatch(
      /^## ⚠️ .*No scenario applied to `plain`.*✅ OK \(2\/2\) \| ➖ N\/A.*\(it has none\)\n {2}01-compact on plain/s,
    );
    expect(place.read("../out/report.html")).toContain("<h1>No scenario applied to 1 column</h1>");
    expect(JSON.parse(place.read("../out/ft-run.json")).scenarios[1].mark).toBe("BLOCKED");

    const kept = async () => (await place.ft("show", "1", "--from", "../out", "--column", "plain", "--json")).json;
    expect(await kept()).toMatchObject({ mark: "N/A", notApplicable: LACKING });
    place.edit(`${SUITE}/scenarios/01-compact/spec.md`, "[compaction]", "[edit]");
    expect((await kept()).mark).toBe("stale");
  });

  it("is not proved, and no fault", async () => {
    const place = projectWith(suiteWithNeeds());
    const { exitCode, json } = await place.ft("lint", "--prove", "--json");
    expect([exitCode, json]).toMatchObject([
      0,
      {
        proved: 1,
        findings: [],
        unproved: [{ slug: "02-compact", reason: "not-applicable" }],
        notApplicable: [{ slug: "02-compact", reason: LACKING }],
      },
    ]);
  });
});
