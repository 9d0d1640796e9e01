// Fault drills. The tests run them with small counts, and bench/faults.js with the full ones.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { createRepos, handMadeArtifacts, SUITE, suiteFiles } from "./repos.js";

const RUNNABLE = ["01-a", "02-b"];
const BY_HAND = "03-c";
const SNAPSHOT = "```yaml checks\n- { id: A1, path: $.steps.ask.json, snapshot: true }\n```\n";
/** These change the working tree, which the leader then commits. */
const EDITS = [
  ["leader", "accept", ...RUNNABLE],
  ["leader", "seal", "all"],
];
const MOVES = [
  ["leader", "bridge", "all"],
  ["executor", "exec", ...RUNNABLE, "--jobs", "1"],
  ["executor", "submit", BY_HAND],
  ["leader", "verdict", "all"],
];

const usersWork = (side) => [
  side.git("status", "--porcelain"),
  side.git("show", ":notes.txt"),
  side.read("notes.txt"),
  side.read("new.txt"),
];
const mustSucceed = (result) => assert.equal(result.exitCode, 0, `${result.escapedCommand}\n${result.all}`);

/** Plays the four moves, each through `disturb`, and then checks that nothing was lost. */
async function playRound(folder, disturb, { tallies = folder, withEdits = false } = {}) {
  const expected = withEdits ? SNAPSHOT : undefined;
  const counted = (slug) => [slug, { steps: `- id: ask\n  run: echo >> ${join(tallies, slug)}; echo 42`, expected }];
  const files = {
    ...suiteFiles({ ...Object.fromEntries(RUNNABLE.map(counted)), [BY_HAND]: { steps: null } }),
    "notes.txt": "old",
  };
  const repos = createRepos(files, folder);
  const { leader, executor, remote } = repos;
  for (const side of [leader, executor]) {
    // A real remote is on another machine, and does not die with the client.
    side.git("config", "remote.origin.receivepack", "setsid git-receive-pack");
    side.write({ "notes.txt": "staged" });
    side.git("add", "notes.txt");
    side.write({ "notes.txt": "unstaged", "new.txt": "untracked" });
  }
  const before = usersWork(leader);
  if (withEdits) {
    for (const [name, ...words] of EDITS) await disturb(repos[name], words, repos);
    leader.git("add", SUITE);
    leader.git("commit", "--message", "Accept and seal", "--", SUITE);
    leader.git("push");
    assert.deepEqual(
      leader.git("ls-files", `${SUITE}/scenarios`).split("\n"),
      [...RUNNABLE, BY_HAND].flatMap((slug) =>
        ["expected.md.age", "spec.md"].map((file) => `${SUITE}/scenarios/${slug}/${file}`),
      ),
    );
    assert.doesNotMatch(leader.git("ls-files"), /\.tmp$/m);
  }
  for (const [name, ...words] of MOVES) {
    if (words[0] === "submit") executor.write(handMadeArtifacts(BY_HAND));
    await disturb(repos[name], words, repos);
    assert.equal(
      repos[name].git("rev-parse", "HEAD"),
      remote.git("rev-parse", "main"),
      `${words[0]} left the checkout behind`,
    );
    assert.deepEqual(usersWork(repos[name]), before);
  }
  assert.equal(leader.read(`${SUITE}/STATE.md`).match(/\| OK +\|/g).length, 3);
  assert.equal(remote.git("rev-list", "--count", "main"), String(1 + Number(withEdits) + MOVES.length));
  mustSucceed(await leader.ft("audit"));
}

/** How often each scenario that is safely in the spool has run. */
function finishedRuns(side, folder) {
  const spool = join(side.root, ".git/ft/spool");
  const kept = existsSync(spool) ? readdirSync(spool, { recursive: true }) : [];
  return RUNNABLE.filter((slug) => kept.some((path) => path.endsWith(`${slug}/manifest.json`))).map((slug) => [
    slug,
    readFileSync(join(folder, slug)).length,
  ]);
}

/** Kills accept, seal and each move at a random moment, ft alone or with its git, until `kills` have landed. Returns them by command. */
export async function killDrill({ kills, seed, newFolder }) {
  const draws = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: 100 * kills });
  const random = () => draws.pop() / 1000;
  const durations = {};
  const play = (folder, disturb) => playRound(folder, disturb, { withEdits: true });
  await play(newFolder(), async (side, words) => {
    const result = await side.ft(...words);
    mustSucceed(result);
    durations[words[0]] = result.durationMs;
  });
  const landed = Object.fromEntries([...EDITS, ...MOVES].map(([, command]) => [command, 0]));
  while (Object.values(landed).reduce((sum, count) => sum + count) < kills) {
    const folder = newFolder();
    await play(folder, async (side, words) => {
      const [command] = words;
      const running = side.start(...words, { detached: true });
      // The first part of a run is Node starting, where a kill proves nothing.
      const ended = await Promise.race([running, sleep(durations[command] * (0.35 + 0.65 * random()))]);
      if (!ended && running.exitCode === null) process.kill(random() < 0.5 ? running.pid : -running.pid, "SIGKILL");
      const first = await running;
      if (first.signal !== "SIGKILL") {
        durations[command] = first.durationMs;
        return mustSucceed(first);
      }
      landed[command]++;
      const finished = finishedRuns(side, folder);
      const again = await side.ft(...words);
      // Killed after its last step, an exec has nothing left to finish.
      if (!(command === "exec" && again.exitCode === 3 && /is done/.test(again.stderr))) mustSucceed(again);
      for (const [slug, runs] of finished)
        assert.equal(readFileSync(join(folder, slug)).length, runs, `${slug} ran again`);
    });
  }
  return landed;
}

/** The remote dies and is gone in the middle of each push: before it takes the commit, or after. */
export function vanishingRemoteDrill(folder, hook) {
  return playRound(folder, async (side, words, { remote }) => {
    const gone = `${remote.root}.gone`;
    remote.write({ [`hooks/${hook}`]: `#!/bin/sh\nrm "$0"; mv ${remote.root} ${gone}; kill -9 $PPID\n` });
    chmodSync(join(remote.root, "hooks", hook), 0o755);
    const cut = await side.ft(...words);
    assert.equal(cut.exitCode, 5, cut.all);
    renameSync(gone, remote.root);
    mustSucceed(await side.ft(...words));
  });
}

/**
 * On a small file system of its own, each move is tried with `step` more bytes of room until it goes through.
 * Returns how often the disk was too full, or undefined where no file system can be mounted.
 */
export async function fullDiskDrill(folder, step) {
  const disk = join(folder, "disk");
  mkdirSync(disk);
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=4m", "tmpfs", disk]).status !== 0) return undefined;
  let refusals = 0;
  const ballast = join(disk, "ballast");
  await playRound(
    disk,
    async (side, words) => {
      for (let room = 0; ; room += step) {
        const { bavail, bsize } = statfsSync(disk);
        writeFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - room)));
        const result = await side.ft(...words);
        rmSync(ballast);
        assert.doesNotMatch(result.all, /internal error|^\s+at /m);
        if (result.exitCode === 0 && !/is behind/.test(result.stderr)) return;
        assert.ok([0, 5].includes(result.exitCode), result.all);
        refusals++;
      }
    },
    { tallies: folder },
  ).finally(() => spawnSync("umount", ["--lazy", disk]));
  return refusals;
}

/** Executors in clones of their own serve one handoff at the same time. */
export async function raceDrill(folder, { executors, scenarios }) {
  const slugs = Array.from({ length: scenarios }, (_, index) => `${String(index + 1).padStart(3, "0")}-s`);
  const { leader, clone, remote } = createRepos(suiteFiles(slugs), folder);
  mustSucceed(await leader.ft("bridge", "all"));
  const clones = Array.from({ length: executors }, (_, index) => clone(`executor-${index}`));
  // Each waits in its first push until all are there, so that every one but the winner loses a race.
  const pushing = Math.min(executors, scenarios);
  const barrier = `#!/bin/sh\nrm "$0"; echo >> ${folder}/ready; while [ $(wc -l < ${folder}/ready) -lt ${pushing} ]; do sleep 0.05; done\n`;
  for (const place of clones) {
    place.write({ ".git/hooks/pre-push": barrier });
    chmodSync(join(place.root, ".git/hooks/pre-push"), 0o755);
  }
  const serve = (place, index) => place.ft("exec", "all", "--shard", `${index + 1}/${executors}`);
  for (const result of await Promise.all(clones.map(serve))) mustSucceed(result);
  mustSucceed(await serve(clones[0], 0));

  assert.equal(
    remote.git("ls-tree", "-r", "--name-only", "main", `${SUITE}/reports`).split("\n").length,
    2 * scenarios,
  );
  assert.equal(remote.git("rev-list", "--count", "main"), String(2 + pushing));
  for (const place of clones) assert.equal(place.git("status", "--porcelain"), "");
  mustSucceed(await leader.ft("verdict", "all"));
  mustSucceed(await leader.ft("audit"));
}
