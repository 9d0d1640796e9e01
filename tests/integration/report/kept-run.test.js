import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createRepos, placeAt, SUITE, scenarioFiles, scratchFolder, suiteFiles } from "../../support/repos.js";
import { junitOutcomes, projectWith } from "../../support/results.js";

describe("a run that is kept", () => {
  test("goes to a temporary folder by default, and leaves the repository as it was", async () => {
    const { leader } = createRepos(suiteFiles());
    const { json, stderr, exitCode } = await leader.ft("run", "--report", "html", "--report", "junit", "--json");
    expect(exitCode).toBe(0);
    expect(leader.git("status", "--porcelain", "--ignored")).toBe("");
    expect(json.out.startsWith(leader.env.TMPDIR)).toBe(true);
    expect(json.reports).toEqual({ html: join(json.out, "report.html"), junit: join(json.out, "junit.xml") });
    expect(Object.values(json.reports).map(existsSync)).toEqual([true, true]);
    expect(stderr).toContain(json.reports.html);
  });

  test("serves the author's loop, and never passes an earlier verdict off as the latest", async () => {
    const place = projectWith(suiteFiles());
    const from = ["--from", "../out"];
    expect(await place.ft("query", "1", "$")).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("--from") });
    await place.ft("run", "--out", "../out");
    const { stdout } = await place.ft("show", "1", ...from);
    expect(stdout).toContain("ask  run: cat ${project}/answer.txt  [exit 0]\n  stdout\n  │ 42");
    expect(stdout).toContain("zebra-forty-two.\n  expected  $.steps.ask.json: equals 42\n  actual    42");
    expect((await place.ft("query", "1", "$.steps.*.exitCode", "--json", "--dir", "../out")).json.nodes).toEqual([
      { path: "$.steps.ask.exitCode", value: 0 },
    ]);

    const elsewhere = placeAt(scratchFolder(), place.env.HOME);
    const away = await elsewhere.ft("show", "1", "--from", join(place.root, "../out"), "--json");
    expect(away.json).toMatchObject({ mark: "OK", remarks: [expect.stringContaining("not at hand")] });

    place.write(scenarioFiles("01-answer", { expected: "- **A1.** It needs a ruling now.\n" }));
    expect((await place.ft("show", "1", ...from, "--json")).json.mark).toBe("stale");
    await place.ft("run", "--out", "../out", "--report", "junit");
    expect(junitOutcomes(place.read("../out/junit.xml"))).toEqual([["error UNRULED"]]);
    expect(readdirSync(join(place.root, "../out"))).not.toContain("01-answer.verdict.md");
    expect((await place.ft("show", "1", ...from)).all).not.toContain("needs a ruling now");
  });

  test("covers the matrix and its trials", async () => {
    // Passes on the first three of the four runs, so only the second column's second trial fails.
    const counter = join(scratchFolder(), "runs");
    const steps = `- id: ask\n  run: echo >> ${counter}; [ $(wc -l < ${counter}) -lt 4 ] && echo 42 || echo 41`;
    const place = projectWith(suiteFiles({ "01-answer": { steps } }));
    const matrix = ["--backend", "anthropic", "--backend", "openai", "--repeat", "2"];
    await place.ft(
      "run",
      ...matrix,
      "--out",
      "../out",
      "--report",
      "junit",
      "--report",
      "markdown",
      "--report",
      "html",
    );

    expect(junitOutcomes(place.read("../out/junit.xml"))).toEqual([["passed"], ["failure FAIL"]]);
    expect(place.read("../out/report.md")).toContain("| `01-answer` | ✅ OK (2/2) | ❌ FAIL (1/2) |");
    expect(place.read("../out/report.html")).toMatch(/href="#01-answer~2".*1\/2.*Shown below: openai, trial 2 of 2/s);
    const answer = (...flags) => place.ft("query", "1", "$.steps.ask.json", "--from", "../out", ...flags);
    expect(await answer()).toMatchObject({
      stdout: "$.steps.ask.json = 41",
      stderr: "In openai, trial 2 of 2: 1 value.",
    });
    expect((await answer("--trial", "1")).stdout).toMatch(/42$/);
    expect((await answer("--column", "anthropic", "--trial", "2")).stdout).toMatch(/42$/);
    expect(await answer("--column", "x")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("2 (openai)") });
  });

  test.each([
    [["run", "--report", "pdf"], {}, /html, junit, markdown/],
    [["run", "--out", "answer.txt"], {}, /answer.txt is a file/],
    [["report", "--out", SUITE], {}, /is a folder/],
    [["report", "--from", "nowhere"], {}, /ft-run.json: not found/],
    [["report", "--from", "."], { "ft-run.json": '{"format": 2}' }, /newer ft/],
    [["report", "--from", "."], { "ft-run.json": '{"format": 1, "scenarios": 3}' }, /is not the index of a run/],
    [["report"], suiteFiles([]), /has no scenarios/],
    [["query", "1", "steps.ask"], {}, /not an RFC 9535 JSONPath/],
    [["show", "01-answr"], {}, /Did you mean 01-answer/],
    [["status", "--watch", "--json"], {}, /no JSON document/],
  ])("ft %j is refused with its cause", async (words, files, cause) => {
    const { exitCode, stderr } = await projectWith({ ...suiteFiles(), ...files }).ft(...words);
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(cause)]);
  });
});
