import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { describe, expect, test } from "vitest";
import { encrypt } from "../../../src/core/formats/cipher.ts";
import { createRepos, editStateByHand, SUITE, scenarioFiles, suiteFiles } from "../../support/repos.js";
import { junitOutcomes, parseXml } from "../../support/results.js";

const criteriaOf = (slug) => `${SUITE}/scenarios/${slug}/expected.md`;
const expecting = (word, value = 42) =>
  `- **A1.** The answer is ${word}.\n\n\`\`\`yaml checks\n- { id: A1, path: $.steps.ask.json, equals: ${value}, hint: ${word}-hint }\n\`\`\`\n`;

async function allReports(place, options = {}) {
  const made = ["html", "junit", "markdown"].map((format) => place.ft("report", "--format", format, options));
  const [html, junit, markdown] = (await Promise.all(made)).map(({ stdout }) => stdout);
  return { html, junit, markdown };
}

describe("what a view may call OK, and which criteria it may show", () => {
  test("only a verdict that still stands counts, and only its criteria are shown", async () => {
    const kinds = ["ok", "fail", "stale", "blocked", "unsupported", "altered", "done", "pending"];
    const slugs = kinds.map((kind, index) => `0${index + 1}-${kind}`);
    const optionsFor = (slug) => ({
      expected: expecting(`prose-of-${slug}`, slug === "02-fail" ? 43 : 42),
      steps: slug === "04-blocked" ? "- id: ask\n  run: [no-such-program]" : undefined,
    });
    const { leader, executor } = createRepos(suiteFiles(Object.fromEntries(slugs.map((s) => [s, optionsFor(s)]))));
    await leader.ft("bridge", ...slugs.slice(0, 7));
    await executor.ft("exec", "all");
    await leader.ft("verdict", "1", "2", "3", "4", "6", "--keep-going");
    leader.write({ [criteriaOf("03-stale")]: expecting("prose-of-the-next-run") });
    leader.edit(`${SUITE}/reports/06-altered.raw.json`, '"json": 42', '"json": 7');
    // Without the ids of its raw files, only running the checks again can show the change.
    leader.edit(`${SUITE}/reports/06-altered.verdict.md`, /"raws": \{[^}]*\},/, "");
    editStateByHand(leader, { "05-unsupported": "OK" });

    const { html, junit, markdown } = await allReports(leader);
    expect(junitOutcomes(junit)).toEqual([
      [
        "passed",
        "failure FAIL",
        "error stale",
        "error BLOCKED",
        "error unsupported",
        "error unsupported",
        "error done",
        "error pending",
      ],
    ]);
    expect(parseXml(junit)).toMatchObject({ tests: "8", failures: "1", errors: "6" });
    expect(markdown.match(/.*✅.*/g)).toEqual(["| `01-ok` | ✅ OK |"]);
    expect(html.match(/class="result ok" id="[^"]*"/g)).toEqual(['class="result ok" id="01-ok"']);

    const shown = await Promise.all(slugs.map(async (slug) => (await leader.ft("show", slug, "--json")).json));
    expect(shown[2].assertions).toMatchObject([{ id: "A1", status: "was OK", checks: [] }]);
    expect(shown[5].message).toBe("The verdict says OK, but these files fail A1.");
    const everything = [html, junit, markdown, JSON.stringify(shown)].join();
    expect(new Set(everything.match(/prose-of-\w+/g))).toEqual(new Set(["prose-of-01", "prose-of-02", "prose-of-06"]));
    expect((await leader.ft("status")).stdout).toMatch(/03-stale +stale .*the row says OK; the criteria changed/);

    // Reading a folder fails, so these commands can succeed only by leaving the criteria alone.
    const unreadable = (slug) => {
      leader.write({ [criteriaOf(slug)]: null });
      mkdirSync(join(leader.root, criteriaOf(slug)));
    };
    for (const slug of ["04-blocked", "05-unsupported", "07-done", "08-pending"]) unreadable(slug);
    expect(await leader.ft("report", "--format", "html")).toMatchObject({ exitCode: 0 });
    expect(await leader.ft("show", "7")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("│ 42") });
    unreadable("01-ok");
    expect((await leader.ft("query", "1", "$.steps.ask.json")).stdout).toBe("$.steps.ask.json = 42");
    expect((await leader.ft("show", "1")).exitCode).not.toBe(0);
  });

  test("sealed notes reach ft show with the key, and no report or kept file ever", async () => {
    const key = await generateIdentity();
    const recipients = Buffer.from(await identityToRecipient(key));
    const { leader } = createRepos({
      ...suiteFiles(),
      [`${SUITE}/recipients.txt`]: recipients,
      [`${criteriaOf("01-answer")}.age`]: await encrypt(expecting("okapi", "okapi"), recipients, "recipients.txt"),
    });
    leader.write({ [criteriaOf("01-answer")]: null });
    const withKey = { env: { FT_AGE_KEY: key } };
    const formats = ["html", "junit", "markdown"].flatMap((format) => ["--report", format]);
    expect((await leader.ft("run", "--out", "../out", ...formats, withKey)).exitCode).toBe(1);
    for (const file of ["report.html", "junit.xml", "report.md", "ft-run.json"]) {
      expect(leader.read(`../out/${file}`)).toMatch(/A1/);
      expect(leader.read(`../out/${file}`)).not.toContain("okapi");
    }

    const opened = await leader.ft("show", "1", "--from", "../out", withKey);
    expect(opened.stdout).toMatch(/equals "okapi"; found 42.*okapi-hint/s);
    const closed = await leader.ft("show", "1", "--from", "../out");
    expect(closed).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/A1 FAIL.*there is no key/s) });
    expect(closed.all).not.toContain("okapi");

    // A clear copy that lies beside the sealed criteria is not opened either.
    leader.write(scenarioFiles("01-answer", { expected: expecting("okapi", "okapi") }));
    const report = await leader.ft("report", "--from", "../out", "--format", "html", withKey);
    expect(report.stdout).toContain("The criteria and notes are sealed");
    expect(report.stdout).not.toContain("okapi");
  });
});
