import { remark } from "remark";
import remarkGfm from "remark-gfm";
import { describe, expect, test } from "vitest";
import { SUITE, stateFile } from "../../support/repos.js";
import { AWKWARD, judgedByHand, manyRows, parseXml, projectWith } from "../../support/results.js";
import { SAVED_FORMS } from "../../support/saved-forms.js";

const oneRow = (status, options) => ({
  [`${SUITE}/STATE.md`]: stateFile({ "01-answer": status }),
  ...judgedByHand("01-answer", status, options),
});

const typesIn = (node) => [node.type, ...(node.children ?? []).flatMap(typesIn)];

describe("evidence made by hand", () => {
  test("stays text on the terminal, in JUnit and in Markdown", async () => {
    const raw = { steps: { ask: { json: AWKWARD } }, [AWKWARD]: 1 };
    const note = AWKWARD.replace(/[\n\r]/g, " ");
    const place = projectWith(oneRow("FAIL", { raw, note }));
    place.edit(`${SUITE}/reports/01-answer.report.md`, "It ran.", AWKWARD);
    const commands = [["show", "1"], ["query", "1", "$..*"], ["report", "--format", "junit"], ["report"]];
    const [shown, queried, junit, markdown] = await Promise.all(commands.map((words) => place.ft(...words)));
    for (const { all } of [shown, queried, junit, markdown]) {
      expect(all).toContain("\\u001b[2J\\u0000\\u0007");
      expect(all).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
    }
    const failure = parseXml(junit.stdout).children[0].children[0].children[1];
    expect(failure.text).toContain("</pre></details><script>document.title='obeyed'</script><img src=x>\\n]]> &amp;");
    const types = new Set(typesIn(remark().use(remarkGfm).parse(markdown.stdout)));
    expect([...types].sort().join(" ")).toBe("code heading inlineCode root table tableCell tableRow text");
  });

  test.each([
    ["a list", "[1, [2]]", "[\n  │   1,"],
    ["null", "null", "│ null"],
    ["half a file", '{"steps": ', "is not complete, valid JSON"],
    ["an odd envelope", '{"ft":{"format":1},"run":{"status":"completed","problems":[]},"steps":{"a":7}}', "Transcript"],
  ])("may be %s", async (_, raw, shown) => {
    const place = projectWith(oneRow("FAIL", { raw }));
    expect(await place.ft("show", "1")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(shown) });
    expect((await place.ft("report", "--out", "r.html")).stdout).toBe("Wrote r.html: 1 FAIL.");
    expect(place.read("r.html")).toMatch(/^<!doctype html>/);
  });

  test("reads the same however it was saved", async () => {
    const shown = Object.values(SAVED_FORMS).map(async (save) => {
      const files = Object.entries(oneRow("FAIL")).map(([path, text]) => [path, save(text)]);
      return (await projectWith(Object.fromEntries(files)).ft("show", "1")).stdout;
    });
    expect([...new Set(await Promise.all(shown))]).toEqual([expect.stringContaining("equals 42\n  actual    41")]);
  });

  test("a query says where its path ends, and reads a named raw file", async () => {
    const place = projectWith(oneRow("OK", { raw: { tools: [{ name: "a", hint: true }, { name: "b" }] } }));
    place.write({ [`${SUITE}/reports/01-answer.guest.raw.json`]: '{"role": "guest"}' });
    const query = (...words) => place.ft("query", "1", ...words);
    expect((await query("$.tool")).all).toBe("Nothing is selected. The path ends at $, whose keys are: tools.");
    expect((await query("$.tools[*].hint", "--json")).json).toMatchObject({ lacking: ["$.tools[1]"] });
    expect((await query("$.role", "--raw", "guest")).stdout).toBe('$.role = "guest"');
    expect(await query("$", "--raw", "x")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("--raw guest"),
    });
  });

  test("a thousand failures fit a pull request comment, which says what it left out", async () => {
    const files = Object.entries(manyRows(1000)).map(([path, text]) => [path, text.replaceAll("| OK |", "| FAIL |")]);
    const { stdout } = await projectWith(Object.fromEntries(files)).ft("report");
    expect(stdout.length).toBeLessThan(65_536);
    expect(stdout).toMatch(/^## ❌ `tests\/functional`: 1000 FAIL/);
    const left = Number(/Left out for length: (\d+) results/.exec(stdout)[1]);
    expect(stdout.match(/^### /gm).length + left).toBe(1000);
  });
});
