import { chmodSync, existsSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import {
  createRepos,
  deliverByHand,
  handMadeArtifacts,
  placeAt,
  SUITE,
  scratchFolder,
  suiteFiles,
} from "../../support/repos.js";
import { SAVED_FORMS } from "../../support/saved-forms.js";

const STATE = `${SUITE}/STATE.md`;

function expectRefusal(result, exitCode, ...parts) {
  expect(result.exitCode, result.all).toBe(exitCode);
  for (const part of parts) expect(result.stderr).toContain(part);
  expect(result.stderr).not.toMatch(/^\s+at |internal error/m);
}

function installHook(place, path, script) {
  place.write({ [path]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(place.root, path), 0o755);
}

describe("bad input", () => {
  it("gets the cause and the next step", async () => {
    const { leader, remote } = createRepos(suiteFiles());
    const tip = remote.git("rev-parse", "main");
    expectRefusal(await leader.ft("bridge", "01-answr"), 2, "Did you mean 01-answer?");
    expectRefusal(await leader.ft("bridge", "--", "--force"), 2, "no paths or flags");
    expectRefusal(await leader.ft("bridge", "01", "--tier", "fast"), 2, "ft bridge --help");
    expectRefusal(await leader.ft("bridge", "01", "--lang", "de"), 2, "bridge-prompt.de.md");
    expectRefusal(await leader.ft("brigde"), 2, "Did you mean bridge?");
    expectRefusal(await leader.ft("reclaim"), 3, "already");
    leader.edit(STATE, "pending", "pendng");
    expect((await leader.ft("status", "--json")).json.error).toMatchObject({
      exitCode: 2,
      message: expect.stringContaining("STATE.md:8"),
    });
    leader.write({ [STATE]: null });
    expectRefusal(await leader.ft("bridge", "01"), 2, "STATE.md: not found", "ft init");
    expect(remote.git("rev-parse", "main")).toBe(tip);
  });

  it("in a prompt template is refused before anything is pushed", async () => {
    const { leader } = createRepos(suiteFiles());
    leader.write({ [`${SUITE}/bridge-prompt.md`]: "Run {{slugs}} on\n{{brunch}}" });
    expectRefusal(await leader.ft("bridge", "01"), 2, "bridge-prompt.md:2: unknown placeholder");
    leader.edit(`${SUITE}/bridge-prompt.md`, "brunch", "branch");
    expect((await leader.ft("bridge", "01", "--json")).json).toMatchObject({
      prompt: "Run 01-answer on\nmain",
      repeated: false,
    });
  });
});

describe("a checkout", () => {
  it("on the wrong branch, detached or cut off from its remote is told what to do", async () => {
    const { leader, remote } = createRepos(suiteFiles());
    leader.git("switch", "--detach");
    leader.commit({ "local.txt": "" });
    expectRefusal(await leader.ft("bridge", "01"), 3, "HEAD is detached", "git switch main");
    leader.git("switch", "--create", "topic");
    expectRefusal(await leader.ft("next"), 3, "names the branch main, but topic", "--here");
    expectRefusal(await leader.ft("bridge", "01", "--here"), 3, "git push -u origin topic");
    leader.push();
    expect((await leader.ft("bridge", "01", "--here")).exitCode).toBe(0);
    expect(remote.git("show", `topic:${STATE}`)).toContain("branch: topic");
    renameSync(remote.root, `${remote.root}.gone`);
    expectRefusal(await leader.ft("verdict", "01"), 5, "could not fetch topic");
    leader.git("remote", "remove", "origin");
    expectRefusal(await leader.ft("verdict", "01"), 5, "no remote", "ft run");
  });

  it("keeps its staged, unstaged and unpushed work out of every harness commit", async () => {
    const { leader, executor, remote } = createRepos({ ...suiteFiles(), "notes.txt": "old" });
    for (const side of [leader, executor]) {
      side.write({ "notes.txt": "staged" });
      side.git("add", "notes.txt");
      side.write({ "notes.txt": "unstaged", "new.txt": "untracked" });
      installHook(side, ".git/hooks/pre-commit", "exit 1");
    }
    await leader.ft("bridge", "01");
    await executor.ft("exec", "01");
    leader.git("commit", "--no-verify", "--allow-empty", "--only", "--message", "Unpushed");
    const verdict = await leader.ft("verdict", "01");
    expectRefusal(verdict, 0, "it has commits of its own", "git pull --rebase");
    expect(remote.git("log", "--format=%s", "main")).not.toContain("Unpushed");
    expect(
      remote
        .git("diff", "--name-only", "main~3", "main")
        .split("\n")
        .filter((path) => !path.startsWith(SUITE)),
    ).toEqual([]);
    for (const side of [leader, executor]) {
      expect([side.git("status", "--porcelain"), side.git("show", ":notes.txt"), side.read("notes.txt")]).toEqual([
        "MM notes.txt\n?? new.txt",
        "staged",
        "unstaged",
      ]);
    }
  });

  it("with an uncommitted edit to the scenario cannot hand it over", async () => {
    const { leader } = createRepos(suiteFiles(["01-answer", "02-again"]));
    leader.edit(`${SUITE}/scenarios/01-answer/spec.md`, "cat", "tac");
    expectRefusal(await leader.ft("bridge", "01"), 3, "01-answer/spec.md: uncommitted edits");
    expect((await leader.ft("bridge", "02")).exitCode).toBe(0);
    expectRefusal(await leader.ft("bridge", "01"), 3, "not your turn", "ft reclaim");
  });

  it("may be shallow, and ft may be run from a subfolder", async () => {
    const { leader, clone } = createRepos(suiteFiles());
    await leader.ft("bridge", "01");
    const executor = clone("shallow-executor", "--depth=1");
    expect((await executor.ft("exec", "01", { cwd: join(executor.root, SUITE, "scenarios") })).exitCode).toBe(0);
    const judge = clone("shallow-leader", "--depth=1");
    expect((await judge.ft("verdict", "01")).exitCode).toBe(0);
    expect(judge.read(`${SUITE}/reports/01-answer.verdict.md`)).toContain('"freeze": "verified"');
  });

  it("may hold every file as a PowerShell redirect saves it", async () => {
    const saved = (files) =>
      Object.fromEntries(Object.entries(files).map(([path, text]) => [path, SAVED_FORMS["PowerShell redirect"](text)]));
    const { leader, executor } = createRepos(saved(suiteFiles()));
    await leader.ft("bridge", "01");
    executor.write(saved(handMadeArtifacts("01-answer")));
    expect((await executor.ft("submit", "01")).exitCode).toBe(0);
    expect(executor.git("status", "--porcelain")).toBe("");
    expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
    expect((await leader.ft("status", "--json")).json.scenarios).toMatchObject([{ status: "OK", notes: [] }]);
  });
});

describe("a push", () => {
  it("that loses a race is decided again on the new tip", async () => {
    const { leader, executor, remote } = createRepos(suiteFiles(["01-answer", "02-again"]));
    await leader.ft("bridge", "all");
    leader.edit(STATE, "02-again | pending", "02-again | done");
    leader.commit(handMadeArtifacts("02-again"), "The rival");
    installHook(executor, ".git/hooks/pre-push", `rm "$0"; env -u GIT_DIR git -C ${leader.root} push --quiet`);
    expect((await executor.ft("exec", "01", "--json")).json).toMatchObject({
      holder: "leading",
      scenarios: [{ slug: "01-answer" }],
    });
    expect(remote.git("log", "-2", "--format=%s", "main")).toBe("test(functional): deliver 01-answer\nThe rival");
    expect((await leader.ft("verdict", "all")).exitCode).toBe(0);
  });

  it("that a hook declines changes nothing, and the scenario is not run again", async () => {
    const tally = join(scratchFolder(), "runs");
    const steps = `- id: ask\n  run: echo run >> ${tally}; echo 42`;
    const { leader, executor, remote } = createRepos(suiteFiles({ "01-answer": { steps } }));
    await leader.ft("bridge", "01");
    installHook(remote, "hooks/pre-receive", "echo frozen for the release; exit 1");
    expectRefusal(await executor.ft("exec", "01"), 5, "frozen for the release", "Nothing was changed");
    remote.write({ "hooks/pre-receive": null });
    expect((await executor.ft("exec", "01")).exitCode).toBe(0);
    expect(placeAt(join(tally, ".."), executor.env.HOME).read("runs")).toBe("run\n");
    expect(readdirSync(join(executor.root, ".git/ft/spool"))).toEqual([]);
  });

  it("for a superseded handoff exits 3 and keeps the artifacts", async () => {
    const { leader, executor, remote } = createRepos(suiteFiles());
    await leader.ft("bridge", "01");
    const ft = `env -u GIT_DIR ${leader.start("--version").spawnargs.slice(0, 2).join(" ")}`;
    installHook(executor, ".git/hooks/pre-push", `rm "$0"; cd ${leader.root}; ${ft} reclaim; ${ft} bridge 01`);
    const exec = await executor.ft("exec", "01");
    expectRefusal(exec, 3, "superseded");
    expect(existsSync(join(/kept in (\S+)\.$/m.exec(exec.stderr)[1], "01-answer.raw.json"))).toBe(true);
    expect(remote.git("show", `main:${STATE}`)).toContain("01-answer | pending");
  });
});

describe("ft submit", () => {
  it("checks artifacts before it pushes them", async () => {
    const { leader, executor, remote } = createRepos(suiteFiles({ "01-answer": { steps: null }, "02-again": {} }));
    await leader.ft("bridge", "01");
    const tip = remote.git("rev-parse", "main");
    const submit = (artifacts) => {
      executor.write(handMadeArtifacts("01-answer", artifacts));
      return executor.ft("submit", "01");
    };
    expectRefusal(await executor.ft("exec", "01"), 2, "no steps", "ft submit 01-answer");
    expectRefusal(await executor.ft("exec", "02"), 3, "not in handoff");
    expectRefusal(await executor.ft("submit", "01"), 2, "01-answer.raw.json: not found");
    expectRefusal(await submit({ raw: '{"a":\n' }), 2, "01-answer.raw.json", "valid JSON");
    expectRefusal(await submit({ ids: [] }), 2, "lacks A1");
    const token = `ghp_${"a1B2".repeat(9)}`;
    const leaked = await submit({ raw: { token } });
    expectRefusal(leaked, 2, "01-answer.raw.json:1:11");
    expect(leaked.all).not.toContain(token);
    expect(remote.git("rev-parse", "main")).toBe(tip);

    await leader.ft("reclaim");
    expectRefusal(await submit(), 3, "reclaimed");
    await leader.ft("bridge", "01");
    expectRefusal(await submit(), 3, "superseded");
    executor.pull();
    expect((await submit()).exitCode).toBe(0);
  });

  it("is not needed after a merge by hand", async () => {
    const { leader, executor } = createRepos(suiteFiles());
    await leader.ft("bridge", "01");
    executor.pull();
    leader.push({ "README.md": "unrelated" });
    expect(() => deliverByHand({ ...executor, pull() {} }, "01-answer")).toThrow("rejected");
    executor.git("pull", "--no-rebase", "--no-edit");
    executor.git("push");
    expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
  });
});
