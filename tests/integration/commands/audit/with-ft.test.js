import { chmodSync } from "node:fs";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { audit, handPlayer, NOTHING, pathsOf } from "../../../support/played-history.js";
import { createRepos, deliverByHand, SUITE, suiteFiles } from "../../../support/repos.js";

const SLUG = "01-answer";
const FILES = pathsOf(SLUG);

test("ft's own moves leave nothing to find, and a shallow or squashed copy says what it cannot know", async () => {
  const { leader, executor, clone } = createRepos(suiteFiles([SLUG, "02-other"]));
  const base = leader.git("rev-parse", "HEAD");
  const play = async (place, code, ...args) => {
    const { exitCode, all } = await place.ft(...args);
    expect(exitCode, all).toBe(code);
  };
  await play(leader, 0, "bridge", "all");
  deliverByHand(executor, SLUG, { raw: "{", holder: null });
  await play(leader, 0, "reclaim");
  await play(leader, 4, "verdict", "01");
  leader.push({ [FILES.spec]: `${leader.read(FILES.spec)}\nMended.\n`, [`${SUITE}/ft.yaml`]: "timeout: 1m\n" });
  expect(await audit(leader)).toEqual(NOTHING);
  await play(leader, 0, "rerun", "all");
  for (const shard of ["1/2", "2/2"]) await play(executor, 0, "exec", "all", "--shard", shard);
  await play(leader, 0, "verdict", "all");
  await play(leader, 0, "verdict", "01", "--actions", "-", { input: "Nothing to mend." });
  await play(leader, 0, "audit", "--strict");

  const shallow = await clone("shallow", "--depth=2").ft("audit");
  expect(shallow).toMatchObject({ exitCode: 4, stdout: expect.stringMatching(/not checked: this clone is shallow/) });
  leader.git("reset", "--quiet", "--soft", base);
  leader.commit({ "feature.js": "" }, "Add a feature");
  const squashed = ["squashed", leader.git("rev-parse", "HEAD")];
  expect(await audit(leader)).toEqual({ ...NOTHING, unchecked: [squashed, squashed] });
});

test("a false citation and a record rewritten to hide staleness are found, and no criterion is printed", async () => {
  const { leader, executor } = createRepos(suiteFiles({ [SLUG]: { expected: "- **A1.** A zebra.\n" } }));
  await leader.ft("bridge", SLUG);
  deliverByHand(executor, SLUG, { raw: { animal: "zebra" } });
  const ruling = { id: "A1", status: "OK", evidence: [{ path: "$.animal", quote: "zebra" }] };
  await leader.ft("verdict", SLUG, "--rulings", "-", { input: JSON.stringify([ruling]) });
  expect(await audit(leader)).toEqual(NOTHING);

  const { append, commit } = handPlayer(leader, SLUG);
  const edit = append(FILES.criteria);
  leader.edit(FILES.verdict, /"criteria": "\w+"/, `"criteria": "${leader.git("rev-parse", `HEAD:${FILES.criteria}`)}"`);
  leader.edit(FILES.verdict, '"quote": "zebra"', '"quote": "zebras"');
  const forgery = commit();
  const { exitCode, json, all } = await leader.ft("audit", "--json");
  expect(exitCode).toBe(1);
  expect(json.findings).toMatchObject([
    { kind: "stale-verdict", commit: edit, slug: SLUG },
    { kind: "status-mismatch", commit: forgery, slug: SLUG },
  ]);
  expect(all).not.toContain("zebra");
});

test("a longer history takes no more git processes, and the criteria of a row that is out are not asked for", async () => {
  const { leader, folder } = createRepos(suiteFiles());
  const git = execaSync("sh", ["-c", "command -v git"]).stdout;
  const spy = `#!/bin/sh\necho "git $1" >> "$LOG"\n[ "$1" = cat-file ] || exec ${git} "$@"\ntee -a "$LOG" | ${git} "$@"\n`;
  leader.write({ "../bin/git": spy });
  chmodSync(`${folder}/bin/git`, 0o755);
  const watch = async (log) => {
    const env = { PATH: `${folder}/bin:${process.env.PATH}`, LOG: `${folder}/${log}` };
    return { ...(await leader.ft("audit", "--strict", { env })), log: leader.read(`../${log}`) };
  };
  const criteriaId = leader.git("rev-parse", `HEAD:${FILES.criteria}`);
  const player = handPlayer(leader, SLUG);
  player.playThrough();
  const short = await watch("short");
  player.playThrough();
  player.playThrough();
  player.bridge();
  const long = await watch("long");
  expect(long.log.match(/^git /gm).length).toBe(short.log.match(/^git /gm).length);
  expect(short.log).toContain(criteriaId);
  expect(long.log).not.toContain(criteriaId);
  expect(long).toMatchObject({ exitCode: 4, stdout: expect.stringContaining("handed over") });
});
