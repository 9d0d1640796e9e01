import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { suiteAt } from "../../../src/suite/locate.ts";
import { readStatus } from "../../../src/suite/status.ts";
import { askAll, expectAgreement } from "../../support/all-commands.js";
import { contextOf, createPlayers } from "../../support/moves.js";
import { handPlayer, pathsOf } from "../../support/played-history.js";
import { SUITE, scenarioFiles, suiteFiles } from "../../support/repos.js";

const SLUG = "01-a";
const OWN = `scenarios/${SLUG}`;
const CONFIG = "timeout: 1m\ntargets:\n  first: { command: [a, 3.10] }\n  second: { command: b }\n";
const inSuite = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`${SUITE}/${path}`, text]));
const statusOf = (place) => readStatus(suiteAt(contextOf(place), place.root, SUITE));

const start = (steps = "- fixture: used\n- { id: ask, run: [cat, answer] }") =>
  createPlayers({
    ...suiteFiles({ [SLUG]: { steps } }),
    ".gitignore": "*.log\n",
    ...inSuite({
      "ft.yaml": CONFIG,
      "fixtures/used/data": "a\n",
      "fixtures/other/data": "b\n",
      [`${OWN}/fixture/answer`]: "42\n",
      [`${OWN}/script.yaml`]: "stub: OK\n",
    }),
  });

async function judge({ leader, executor }) {
  await leader.bridge();
  await executor.exec();
  expect(await leader.verdict()).toMatchObject([{ status: "OK" }]);
}

const MATTERS = [
  [`${OWN}/fixture`, { [`${OWN}/fixture/answer`]: "41\n" }],
  [`${OWN}/fixture`, { [`${OWN}/fixture/answer`]: "42\r\n" }],
  [`${OWN}/fixture`, { [`${OWN}/fixture/new`]: "" }],
  [`${OWN}/fixture`, { [`${OWN}/fixture`]: null }],
  ["fixtures/used", { "fixtures/used/data": "c\n" }],
  [`${OWN}/script.yaml`, { [`${OWN}/script.yaml`]: "stub: NO\n" }],
  [`${OWN}/script.yaml`, { [`${OWN}/script.yaml`]: null }],
  ["ft.yaml", { "ft.yaml": CONFIG.replace("1m", "2m") }],
  ["ft.yaml", { "ft.yaml": CONFIG.replace("3.10", "3.1") }],
  ["ft.yaml", { "ft.yaml": `${CONFIG}setup: [make]\n` }],
  ["ft.yaml", { "ft.yaml": `${CONFIG}  : [` }],
];

const CANNOT_MATTER = {
  "ft.yaml": `# A comment.\ninstall: npm ci\nlive: { model: m }\n${CONFIG.replace(": b", ": c")}`.replaceAll(
    "\n",
    "\r\n",
  ),
  "fixtures/other/data": "c\n",
  "fixtures/new/data": "",
  [`${OWN}/script.yaml`]: "stub:   'OK' # The same.\n",
  [`${OWN}/notes.md`]: "",
  [`${OWN}/fixture/ignored.log`]: "",
};

const forgetInputs = ({ leader }) => {
  leader.edit(pathsOf(SLUG).verdict, /,\n {2}"inputs": \{.*?\n {2}\}/s, "");
  expect(leader.read(pathsOf(SLUG).verdict)).not.toContain("inputs");
  leader.git("commit", "--all", "--amend", "--no-edit");
  leader.git("push", "--force");
};

describe.each([
  ["ft", judge, CANNOT_MATTER],
  ["an ft that recorded no inputs", async (repos) => [await judge(repos), forgetInputs(repos)], CANNOT_MATTER],
  // It does not say which target was run.
  [
    "hand",
    ({ leader }) => [handPlayer(leader, SLUG).playThrough(), leader.push()],
    { ...CANNOT_MATTER, "ft.yaml": `# A comment.\n${CONFIG}` },
  ],
])("a verdict by %s", (_, give, harmless) => {
  it("goes stale with what it rests on, and with nothing else", async () => {
    const repos = start();
    const { leader } = repos;
    await give(repos);
    leader.push(inSuite(harmless));
    expect(expectAgreement((await askAll(repos))[0])).toBe("OK");

    const notesNow = async () => (await statusOf(leader)).scenarios[0].notes;
    for (const [what, files] of MATTERS) {
      leader.write(inSuite(files));
      expect(await notesNow()).toContain(`stale: ${what} changed since the verdict`);
      leader.git("stash", "--include-untracked");
    }
    expect(await notesNow()).toEqual([]);
    chmodSync(join(leader.root, SUITE, OWN, "fixture/answer"), 0o755);
    leader.push();
    expect(expectAgreement((await askAll(repos))[0])).toBe("stale");
    expect((await leader.rerun([], { stale: true })).slugs).toEqual([SLUG]);
  });
});

it("a fixture that is used where it lies makes its neighbours count, and autocrlf changes nothing", async () => {
  const repos = start('- { id: ask, run: [cat, "${suite}/scenarios/01-a/fixture/answer"] }');
  await judge(repos);
  const windows = repos.clone("windows", "--config", "core.autocrlf=true");
  expect((await statusOf(windows)).scenarios).toMatchObject([{ notes: [] }]);
  windows.write(inSuite({ "fixtures/other/data": "c\r\n" }));
  expect((await statusOf(windows)).scenarios).toMatchObject([{ stale: true }]);
});

it("a link counts with what it leads to, and a computed name with every fixture", async () => {
  const repos = start(
    '- { id: name, run: printf ed }\n- fixture: "us${steps.name.stdout}"\n- { id: ask, run: [cat, answer] }',
  );
  const { leader } = repos;
  leader.write(inSuite({ [`${OWN}/fixture`]: null, "data/answer": "42" }));
  symlinkSync("../../data", join(leader.root, SUITE, OWN, "fixture"));
  leader.push();
  await judge(repos);
  for (const [what, files] of Object.entries({
    data: { "data/answer": "41" },
    fixtures: { "fixtures/used/data": "" },
  })) {
    leader.write(inSuite(files));
    expect((await statusOf(leader)).scenarios[0].notes).toEqual([`stale: ${what} changed since the verdict`]);
    leader.git("stash");
  }
});

it("a diagnosis does not make a stale verdict by hand fresh again", async () => {
  const repos = start();
  const { leader } = repos;
  handPlayer(leader, SLUG).playThrough();
  leader.push(inSuite({ "fixtures/used/data": "c" }));
  await leader.ft("verdict", SLUG, "--actions", "-", { input: "Look at the data." });
  expect(leader.read(pathsOf(SLUG).verdict)).toContain("Look at the data.");
  expect(expectAgreement((await askAll(repos))[0])).toBe("stale");
});

it("a kept run goes stale with its fixtures, and not for the way that git stores them", async () => {
  const { leader } = start();
  leader.commit({ ".gitattributes": "data eol=crlf\n" });
  await leader.ft("run", "--out", "../out");
  const mark = async () => (await leader.ft("show", "1", "--from", "../out", "--json")).json.mark;
  expect(await mark()).toBe("OK");
  leader.write(inSuite({ "fixtures/used/data": "c\n" }));
  expect(await mark()).toBe("stale");
});

it("a folder with no row is named by status, next and verdict", async () => {
  const repos = start();
  await judge(repos);
  repos.leader.push(scenarioFiles("02-forgotten"));
  for (const words of [["status"], ["next"], ["verdict", "all"]]) {
    expect((await repos.leader.ft(...words)).stdout).toMatch(/No row in STATE.md.*: 02-forgotten\./);
    expect((await repos.leader.ft(...words, "--json")).json.unlisted).toEqual(["02-forgotten"]);
  }
});
