import { chmodSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { describe, expect, it } from "vitest";
import { runTrial } from "../../../src/commands/local-run/trial.ts";
import { suiteAt } from "../../../src/suite/locate.ts";
import { contextOf, createPlayers, movesAt, refusal, showProgress } from "../../support/moves.js";
import { deliverByHand, handMadeArtifacts, placeAt, SUITE, suiteFiles } from "../../support/repos.js";

const hasLfs = execaSync("git", ["lfs", "version"], { reject: false }).exitCode === 0;
const RAW = `${SUITE}/reports/01-a.raw.json`;
const printing = (script) =>
  suiteFiles({ "01-a": { steps: `- id: ask\n  run: {command: '${script}', cwd: "\${project}"}` } });
const outputIn = (text) => JSON.parse(text).steps.ask.stdout;
const blockedBy = (words) => ({ exitCode: 5, message: expect.stringContaining(words) });

async function runLocally(place) {
  const { judged, folder } = await runTrial(suiteAt(contextOf(place), place.root, SUITE), { words: [], showProgress });
  const output = outputIn(readFileSync(join(judged.root, RAW), "utf8"));
  folder.remove();
  return output;
}

/** What the step prints under `ft run` and under `ft exec`, both in the clone `place`. */
async function bothWays({ leader, remote }, place) {
  const local = await runLocally(place);
  await leader.rerun();
  await movesAt(place).exec();
  return [local, outputIn(remote.git("show", `main:${RAW}`))];
}

describe("ft run and ft exec test the same bytes", () => {
  it("whatever the clone's autocrlf, with links to built files, and as .gitattributes says", async () => {
    const repos = createPlayers({
      ...printing("./plain.sh; cat lf.txt crlf.txt batch.bat; readlink app"),
      ".gitattributes": "*.bat eol=crlf\ncrlf.txt -text\n",
      "plain.sh": "#!/bin/sh\necho ran\n",
      "lf.txt": "a\n",
      "crlf.txt": "b\r\n",
      "batch.bat": "c\n",
    });
    chmodSync(join(repos.leader.root, "plain.sh"), 0o755);
    symlinkSync("dist/app", join(repos.leader.root, "app"));
    repos.leader.push();
    const windows = repos.clone("windows", "--config", "core.autocrlf=true");
    expect(windows.read("lf.txt")).toBe("a\r\n");
    expect(await bothWays(repos, windows)).toEqual(Array(2).fill("ran\na\nb\r\nc\r\ndist/app\n"));

    const objects = windows.git("count-objects");
    windows.write({ "lf.txt": "edited\r\n", "crlf.txt": null });
    expect(await runLocally(windows)).toBe("ran\nedited\nc\r\ndist/app\n");
    windows.git("update-index", "--assume-unchanged", "lf.txt");
    writeFileSync(Buffer.from(join(windows.root, "caf\xe9"), "latin1"), "");
    expect(await runLocally(windows)).toContain("edited");
    expect([windows.git("count-objects"), windows.git("diff", "--cached")]).toEqual([objects, ""]);
  });

  it("in a submodule, at the commit that was handed over, or else not at all", async () => {
    const repos = createPlayers(printing("cat lib/file"));
    const { leader, folder } = repos;
    const library = placeAt(join(folder, "library"), leader.env.HOME);
    library.git("init", "--initial-branch=main");
    library.commit({ file: "first" });
    leader.git("config", "--global", "protocol.file.allow", "always");
    leader.git("submodule", "add", library.root, "lib");
    leader.push();
    const [whole, without] = [repos.clone("whole", "--recurse-submodules"), repos.clone("without")];
    expect(await bothWays(repos, whole)).toEqual(["first", "first"]);

    library.commit({ file: "second" });
    leader.pull();
    leader.git("-C", "lib", "pull");
    leader.push();
    await leader.rerun();
    await expect(runLocally(without)).rejects.toMatchObject(blockedBy("the submodule lib is not checked out"));
    await expect(movesAt(without).exec()).rejects.toMatchObject(blockedBy("the submodule lib is not checked out"));
    await movesAt(whole).exec();
    expect(outputIn(repos.remote.git("show", `main:${RAW}`))).toBe("second");

    without.git("config", "--file", ".gitmodules", "submodule.lib.update", "none");
    expect(await runLocally(without)).toBe("");
  });

  it.skipIf(!hasLfs)("under Git LFS, or else not at all", async () => {
    const repos = createPlayers(printing("cat model.bin"));
    const { leader } = repos;
    const pointers = () => repos.clone("pointers", "--config", "filter.lfs.process=git-lfs filter-process --skip");
    leader.git("lfs", "install");
    leader.push({ ".gitattributes": "*.bin filter=lfs -text\n", "model.bin": "weights" });
    expect(repos.remote.git("show", "main:model.bin")).toContain("git-lfs");
    expect(await bothWays(repos, repos.clone("whole"))).toEqual(["weights", "weights"]);
    await leader.rerun();
    await expect(movesAt(pointers()).exec()).rejects.toMatchObject(blockedBy('model.bin needs the git filter "lfs"'));
  });
});

it("ft exec does not obey a .gitattributes that is not committed", async () => {
  const { leader, executor, remote } = createPlayers({ ...printing("cat lf.txt"), "lf.txt": "a\n" });
  await leader.bridge();
  executor.write({ ".gitattributes": "*.txt eol=crlf\n" });
  await executor.exec();
  expect(outputIn(remote.git("show", `main:${RAW}`))).toBe("a\n");
});

describe("a git filter", () => {
  const setUpFilter = (place) => {
    for (const way of ["clean", "smudge"]) place.git("config", `filter.rot.${way}`, "tr a-z n-za-m");
  };

  it("that only the leader has stops the executor until it is set up", async () => {
    const { leader, executor, remote } = createPlayers(printing("cat data.enc"));
    setUpFilter(leader);
    leader.push({ ".gitattributes": "*.enc filter=rot\n", "data.enc": "plain" });
    await leader.bridge();
    await expect(executor.exec()).rejects.toMatchObject(blockedBy('data.enc needs the git filter "rot"'));
    setUpFilter(executor);
    await executor.exec();
    expect(outputIn(remote.git("show", `main:${RAW}`))).toBe("plain");
  });

  it("on ft's own files is refused by either side, and nothing is pushed past it", async () => {
    const { leader, executor, remote } = createPlayers({
      ...printing("true"),
      ".gitattributes": "*.json filter=rot\n",
    });
    await leader.bridge();
    setUpFilter(executor);
    const tip = remote.git("rev-parse", "main");
    await expect(executor.exec()).rejects.toMatchObject(blockedBy('raw.json is under the git filter "rot"'));
    expect(remote.git("rev-parse", "main")).toBe(tip);
    await leader.reclaim();
    setUpFilter(leader);
    await expect(leader.bridge()).rejects.toMatchObject(blockedBy("under the git filter"));
  });
});

it("a detached HEAD at the branch's tip plays both sides", async () => {
  const { leader, clone } = createPlayers(suiteFiles());
  leader.git("switch", "--detach");
  await leader.bridge();
  const ci = clone("ci", "--depth=1");
  ci.git("switch", "--detach");
  ci.git("branch", "--delete", "main");
  expect(await movesAt(ci).exec()).toMatchObject({ delivered: ["01-answer"] });
  expect(await leader.verdict()).toMatchObject([{ status: "OK" }]);
  expect(leader.read(`${SUITE}/STATE.md`)).toContain("| OK");
});

it.each([
  ["remote.pushDefault", () => "fork"],
  ["branch.main.pushRemote", () => "fork"],
  ["remote.origin.pushurl", (fork) => fork.root],
])("the two sides meet where %s sends a push", async (key, value) => {
  const { leader, remote, folder } = createPlayers(suiteFiles());
  const fork = placeAt(join(folder, "fork.git"), leader.env.HOME);
  fork.git("clone", "--bare", remote.root, ".");
  leader.git("remote", "add", "fork", fork.root);
  leader.git("config", key, value(fork));
  expect((await leader.bridge()).prompt).toContain(`Repository: ${fork.root}`);
  const holders = [fork, remote].map((place) => /holder: (\w+)/.exec(place.git("show", `main:${SUITE}/STATE.md`))[1]);
  expect(holders).toEqual(["executor", "leading"]);
  expect(await leader.next()).toMatchObject({ action: "wait" });
});

it("a commit that was amended away is refused by a clone that still has it, and gets no verdict", async () => {
  const { leader, executor } = createPlayers(suiteFiles());
  leader.push({ "app.js": "good" });
  executor.pull();
  await leader.bridge();
  leader.git("reset", "--soft", "HEAD~2");
  leader.commit({ "app.js": "bad" });
  leader.git("push", "--force");
  await expect(executor.exec()).rejects.toMatchObject(refusal("its history was rewritten"));
  executor.write(handMadeArtifacts("01-answer"));
  await expect(executor.submit()).rejects.toMatchObject(refusal("its history was rewritten"));
  expect(await leader.next()).toMatchObject({ action: "reclaim" });
  deliverByHand(leader, "01-answer");
  expect(await leader.verdict()).toMatchObject([refusal("is not on the branch any more")]);
  expect(await leader.next()).toMatchObject({ action: "rerun" });
  await leader.rerun();
  await executor.exec();
  expect(await leader.verdict()).toMatchObject([{ status: "OK" }]);
});
