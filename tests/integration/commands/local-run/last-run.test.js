import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { fenced } from "../../../../src/core/formats/markdown.ts";
import { keepLastRun } from "../../../../src/suite/last-run.ts";
import { suiteAt } from "../../../../src/suite/locate.ts";
import { testContext } from "../../../support/context.js";
import { placeAt, SUITE, scratchFolder, suiteFiles } from "../../../support/repos.js";

const at = (slug, file) => `${SUITE}/scenarios/${slug}/${file}`;
const wants = (value) => fenced("yaml checks", `- { path: $.steps.run.json, equals: ${value} }`);
const reads = (file, head = "") => head + fenced("yaml steps", `- run: [cat, "${file}"]`);

/** In a folder that is no repository. */
function project(more = {}) {
  const place = placeAt(join(scratchFolder(), "shop"), scratchFolder());
  place.write({
    ...suiteFiles({}),
    "pears.txt": "3",
    [at("01-plums", "spec.md")]: reads("plums.txt", "---\ntags: [quick, fruit]\n---\n"),
    [at("01-plums", "fixture/plums.txt")]: "5",
    [at("01-plums", "expected.md")]: wants(5),
    [at("02-pears", "spec.md")]: reads("${project}/pears.txt", "---\ntags:\n  - fruit\n---\n"),
    [at("02-pears", "expected.md")]: wants(4),
    ...more,
  });
  return place;
}

test("the last run is read with --last, and chooses what --failed runs", async () => {
  const shop = project();
  const ran = async (...flags) => (await shop.ft("run", "--json", ...flags)).json.scenarios.map(({ slug }) => slug);
  expect((await shop.ft("show", "02", "--last")).stderr).toContain("no run of tests/functional is kept");
  expect(await ran("--tag", "fruit")).toEqual(["01-plums", "02-pears"]);
  expect((await shop.ft("show", "02", "--last", "--json")).json.mark).toBe("FAIL");
  expect((await shop.ft("query", "02", "$.steps.run.json", "--last", "--json")).json.nodes[0].value).toBe(3);
  expect((await shop.ft("report", "--last")).stdout).toContain("1 FAIL, 1 OK");
  expect((await shop.ft("lint", "01", "--prove", "--last", "--json")).json.proved).toBe(1);
  expect(await ran("--tag", "quick")).toEqual(["01-plums"]);
  expect((await shop.ft("report", "--last")).stderr).toContain("Not OK in an earlier one, or never run: 02-pears");
  shop.edit(at("01-plums", "spec.md"), "cat", "wc");
  expect((await shop.ft("lint", "01", "--prove", "--last")).exitCode).toBe(4);
  shop.write({
    [at("03-new", "spec.md")]: reads("none", "# New\n--- \nTag: odd\n---\n"),
    [at("03-new", "expected.md")]: wants(1),
  });
  expect(await ran("--failed")).toEqual(["02-pears", "03-new"]);
  expect(await ran("--tag", "odd")).toEqual(["03-new"]);
  expect(await shop.ft("run", "--tag", "quik")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Did you mean "quick"'),
  });
  expect(readdirSync(shop.root).sort()).toEqual(["answer.txt", "pears.txt", "tests"]);
});

test("checks that stand in the spec stop an OK", async () => {
  const shop = project({ [at("01-plums", "spec.md")]: `${reads("plums.txt")}\n${wants(6)}` });
  const told = expect.stringMatching(/spec\.md:\d+: a `yaml checks` fence is never run/);
  expect(await shop.ft("run", "01")).toMatchObject({ exitCode: 4, stdout: told });
  expect(await shop.ft("lint", "01")).toMatchObject({ exitCode: 1, stdout: told });
});

test("the cache holds fifty runs at most", () => {
  const context = testContext({ env: { XDG_CACHE_HOME: scratchFolder() } });
  for (let count = 0; count < 53; count++)
    keepLastRun(suiteAt(context, `/project-${count}`, SUITE), new Map(), () => {});
  expect(readdirSync(join(context.env.XDG_CACHE_HOME, "ft/last-run"))).toHaveLength(50);
});

test("a watch does the least work for each edit, outlives invalid files, and leaves nothing at Ctrl+C", async () => {
  const shop = project({ [`${SUITE}/ft.yaml`]: "setup: [echo built]" });
  const watch = shop.start("run", "--watch", "--jobs", "1");
  onTestFinished(() => watch.kill("SIGKILL"));
  const seen = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    watch[name].on("data", (chunk) => {
      seen[name] += chunk;
    });
  const after = async (files) => {
    Object.assign(seen, { stdout: "", stderr: "" });
    if (typeof files === "function") files();
    else shop.write(files);
    await vi.waitFor(() => expect(seen.stdout + seen.stderr).toContain("Waiting for an edit"), { timeout: 90_000 });
    return { text: seen.stdout + seen.stderr, work: seen.stderr.match(/^set-up|(?<=\] )\d+/gm)?.join() ?? "" };
  };
  const pass = (work, text) => ({ work, text: expect.stringContaining(text) });

  expect(await after({})).toEqual(pass("set-up,01,02", "1 FAIL, 1 OK"));
  expect(await after({ "pears.txt": "2" })).toEqual(pass("set-up,02,01", "found 2"));
  expect(await after({ [at("02-pears", "expected.md")]: wants(2) })).toEqual(pass("", "2 OK"));
  expect(await after({ [at("02-pears", "expected.md")]: wants("[") })).toEqual(pass("", "invalid YAML"));
  expect(await after({ [at("01-plums", "fixture/plums.txt")]: "6" })).toEqual(pass("01", "found 6"));
  expect(await after({ [at("01-plums", "fixture/plums.txt")]: null })).toEqual(pass("01", "No such file"));
  expect(await after({ [`${SUITE}/ft.yaml`]: "setpu: []" })).toEqual(pass("", 'Did you mean "setup"'));
  expect(await after({ [`${SUITE}/ft.yaml`]: "setup: [echo built]\nstrict: true" })).toEqual(
    pass("01,02", "1 FAIL, 1 BLOCKED"),
  );
  expect((await after(() => chmodSync(join(shop.root, "pears.txt"), 0o755))).work).toBe("set-up,01,02");
  expect((await after({ [`${SUITE}/fixtures/unnamed/file`]: "" })).work).toBe("01,02");
  const unseen = { "node_modules/shipped.js": "", [at("01-plums", "fixture/plums.txt")]: "5" };
  expect((await after(unseen)).work).toBe("set-up,01");
  watch.kill("SIGINT");
  expect((await watch).exitCode).toBe(130);
  await vi.waitFor(() => expect(readdirSync(shop.env.TMPDIR)).toEqual([]), { timeout: 30_000 });
});
