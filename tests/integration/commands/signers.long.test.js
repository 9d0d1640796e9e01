import { test as anywhere, expect } from "vitest";
import { forgeryDrill } from "../../support/forgeries.js";
import { HAS_SSH } from "../../support/machine.js";
import {
  createRepos,
  deliverByHand,
  editStateByHand,
  handMadeArtifacts,
  SUITE,
  scratchFolder,
  suiteFiles,
} from "../../support/repos.js";
import { createKey, pushSigned, SIGNERS } from "../../support/signing.js";

const test = anywhere.skipIf(!HAS_SSH);

const SLUG = "01-answer";
const [RAW, VERDICT] = ["raw.json", "verdict.md"].map((end) => `${SUITE}/reports/${SLUG}.${end}`);

function withList(list = ({ ci, leader }) => ci.line + leader.line) {
  const folder = scratchFolder();
  const keys = Object.fromEntries(["ci", "leader", "other"].map((name) => [name, createKey(folder, name)]));
  const repos = createRepos({ ...suiteFiles(), ...(list && { [SIGNERS]: list(keys) }) }, folder);
  repos.executor.git("config", "user.signingKey", keys.ci.file);
  repos.leader.git("config", "user.signingKey", keys.leader.file);
  return { ...repos, keys };
}

async function deliver({ leader, executor }, move = "bridge") {
  const handed = await leader.ft(move, "01");
  expect(handed.exitCode, handed.all).toBe(0);
  const { exitCode, all } = await executor.ft("exec");
  expect(exitCode, all).toBe(0);
  return handed.stdout;
}

async function findings(place) {
  place.pull();
  return (await place.ft("audit", "--json")).json.findings.map(({ kind }) => kind);
}

const refusal = (text) => ({ exitCode: 3, all: expect.stringMatching(text) });

test("each of twelve kinds of forgery is refused or exposed, and honest runs are accepted", async () => {
  const stopped = await forgeryDrill(scratchFolder(), { count: 12, seed: 1 });
  expect(stopped).toEqual({ signature: 8, handoff: 1, reproduction: 3 });
});

test("the verdict names the signer, from a list as Windows saves it, in a shallow clone too", async () => {
  const repos = withList(({ ci }) =>
    Buffer.from(`\ufeff# Who may deliver\r\n\r\n${ci.line.trim()} a comment\r\n`, "utf16le"),
  );
  expect(await deliver(repos)).toContain(`signed by a key in ${SIGNERS}`);
  const leader = repos.clone("shallow", "--depth=1");
  const signer = { name: "ci", key: repos.keys.ci.fingerprint };
  expect((await leader.ft("verdict", "01", "--json")).json.scenarios).toMatchObject([{ status: "OK", signer }]);
  expect(leader.read(VERDICT)).toContain(`The evidence was signed by ci, with the key SHA256:`);
  expect(await leader.ft("verdict", "01")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(signer.key) });
  expect((await leader.ft("run")).exitCode).toBe(0);
});

test("an executor without a listed key is told before it runs, and submit signs as exec does", async () => {
  const { leader, executor, keys } = withList();
  await leader.ft("bridge", "01");
  executor.git("config", "--unset", "user.signingKey");
  expect(await executor.ft("exec")).toMatchObject(refusal(/cannot sign[\s\S]*user\.signingKey/));
  executor.write(handMadeArtifacts(SLUG));
  executor.git("config", "user.signingKey", keys.leader.file);
  expect(await executor.ft("submit", "01")).toMatchObject(refusal(/no listed executor's/));
  executor.git("config", "user.signingKey", keys.ci.file);
  expect((await executor.ft("submit", "01")).exitCode).toBe(0);
  expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
});

test.each([
  ["an edit by another listed executor", /by other, but ci signed|by ci, but other signed/],
  ["a removed file", /guest\.raw\.json was last changed in \w+, which has no good SSH signature/],
  ["an edit inside a merge", /a merge has altered/],
])("%s voids signed evidence", async (change, reason) => {
  const { leader, executor, keys } = withList(({ ci, other }) => ci.line + other.line);
  const guest = `${SUITE}/reports/${SLUG}.guest.raw.json`;
  await leader.ft("bridge", "01");
  executor.pull();
  executor.write({ ...handMadeArtifacts(SLUG, { raw: { steps: { ask: { json: 41 } } } }), [guest]: "{}" });
  await executor.ft("submit", "01");
  if (change.includes("merge")) {
    const side = executor.git("commit-tree", "-m", "Side", "-p", "HEAD~", "HEAD~^{tree}");
    executor.git("merge", "--no-commit", "--no-ff", side);
  }
  executor.commit(change.includes("removed") ? { [guest]: null } : { [RAW]: handMadeArtifacts(SLUG)[RAW] });
  pushSigned(executor, change.includes("listed") && keys.other);
  expect(await leader.ft("verdict", "01")).toMatchObject(refusal(reason));
  expect((await leader.ft("next", "--json")).json.action).toBe("rerun");
  expect(await findings(leader)).toEqual(["unsigned-evidence"]);
});

test("an executor cannot add itself or remove the list, even with a handoff of its own making", async () => {
  const { leader, executor, keys } = withList();
  executor.git("config", "user.signingKey", keys.other.file);
  executor.commit({ [SIGNERS]: executor.read(SIGNERS) + keys.other.line.replace("other", "other,leader") });
  pushSigned(executor, keys.ci);
  executor.git("config", `ft.${SUITE}.approvedSigners`, executor.git("rev-parse", "HEAD"));
  await deliver({ leader: executor, executor });
  expect(await leader.ft("verdict", "01")).toMatchObject(refusal(/no leader has signed or approved/));
  expect(await findings(leader)).toEqual(["signers-changed", "unsigned-move", "unsigned-evidence"]);

  executor.push({ [SIGNERS]: null });
  expect(await leader.ft("rerun", "01")).toMatchObject(refusal(/no leader has signed or approved/));
});

test("nor can it bring in a list with a history of its own, by a merge or by force", async () => {
  const { leader, executor, keys } = withList();
  executor.git("switch", "--quiet", "--orphan", "own");
  executor.commit({ ...suiteFiles(), [SIGNERS]: keys.other.line });
  const own = executor.git("rev-parse", "HEAD");
  executor.git("merge", "--quiet", "--allow-unrelated-histories", "--strategy=ours", "main");
  executor.git("push", "--quiet", "origin", "HEAD:main");
  expect(await leader.ft("bridge", "01")).toMatchObject(refusal(/no leader has signed or approved/));
  executor.git("push", "--quiet", "--force", "origin", `${own}:refs/heads/main`);
  executor.git("reset", "--quiet", "--hard", own);
  editStateByHand(executor, { [SLUG]: "done" });
  executor.commit(handMadeArtifacts(SLUG));
  executor.git("branch", "-M", "main");
  pushSigned(executor, keys.other);
  expect(await leader.ft("verdict", "01")).toMatchObject(refusal(/rewritten the branch's history/));
});

test("a leader changes the list by signing or approving, never in mid-run, and old evidence keeps its old list", async () => {
  const repos = withList();
  const { leader, executor, keys } = repos;
  await deliver(repos);
  await leader.ft("verdict", "01");
  leader.commit({ [SIGNERS]: keys.other.line + keys.leader.line });
  pushSigned(leader, keys.leader);
  expect((await leader.ft("verdict", "01")).exitCode).toBe(0);

  executor.git("config", "user.signingKey", keys.other.file);
  await deliver(repos, "rerun");
  leader.pull();
  leader.push({ [SIGNERS]: keys.leader.line + keys.other.line });
  expect(await leader.ft("verdict", "01")).toMatchObject(refusal(/Edited mid-run: \S+allowed_signers/));
  const { stderr } = await leader.ft("rerun", "01");
  leader.git(.../`git (config [^`]+)`/.exec(stderr)[1].split(" "));
  await deliver(repos, "rerun");
  expect((await leader.ft("verdict", "01", "--json")).json.scenarios[0].signer.name).toBe("other");
  expect((await leader.ft("audit", "--strict")).exitCode).toBe(0);
});

test("verdicts from before the list stand, and an OK that is pushed after it needs signed evidence", async () => {
  const { leader, executor, keys } = withList(null);
  await leader.ft("bridge", "01");
  deliverByHand(executor, SLUG);
  await leader.ft("verdict", "01");
  leader.push({ [SIGNERS]: keys.ci.line });
  expect((await leader.ft("verdict", "01")).exitCode).toBe(0);
  expect(await findings(leader)).toEqual([]);

  const stored = Object.fromEntries(
    [RAW, VERDICT, `${SUITE}/reports/${SLUG}.report.md`].map((path) => [path, leader.read(path)]),
  );
  await leader.ft("rerun", "01");
  executor.pull();
  editStateByHand(executor, { [SLUG]: "OK" }, "leading");
  executor.push(stored);
  expect(await leader.ft("verdict", "01")).toMatchObject({ exitCode: 4, all: expect.stringContaining("no good SSH") });
  expect((await leader.ft("next")).stdout).toContain("use ft rerun");
});

test("where a leader is named, a listed executor can neither hand over to itself nor write the verdict", async () => {
  const repos = withList();
  const { leader, executor, keys } = repos;
  expect(await executor.ft("bridge", "01")).toMatchObject(refusal(/no listed leader's/));
  await leader.ft("bridge", "01");
  await executor.ft("reclaim");
  executor.edit(`${SUITE}/handoff.json`, /"id": "\w+"([\s\S]*),\s*"void": \[[^\]]*\]/, '"id": "h1"$1');
  editStateByHand(executor, {}, "executor");
  executor.commit();
  pushSigned(executor, keys.ci);
  expect((await executor.ft("exec")).exitCode).toBe(0);
  expect(await leader.ft("verdict", "01")).toMatchObject(refusal(/handoff\.json .* no listed leader's key/));
  expect(await findings(leader)).toEqual(["unsigned-move"]);

  await deliver(repos, "rerun");
  editStateByHand(executor, { [SLUG]: "OK" });
  executor.push({ [VERDICT]: "| ID | Status | Notes |\n| --- | --- | --- |\n| A1 | OK | fine |\n" });
  expect(await leader.ft("verdict", "01")).toMatchObject({
    exitCode: 4,
    all: expect.stringMatching(/verdict\.md was last/),
  });
  expect(await findings(leader)).toContain("unsigned-move");
});

test("a list that a merge has rolled back is blamed on that merge", async () => {
  const { leader, executor, keys } = withList();
  leader.commit({ [SIGNERS]: keys.other.line + keys.leader.line });
  pushSigned(leader, keys.leader);
  executor.pull();
  const merge = executor.git("commit-tree", "-m", "Merge", "-p", "HEAD~", "-p", "HEAD", "HEAD~^{tree}");
  executor.git("push", "--quiet", "origin", `${merge}:main`);
  expect(await leader.ft("bridge", "01")).toMatchObject(refusal(new RegExp(`approvedSigners ${merge}`)));
});

test.each([
  [({ ci }) => ci.line.replace("ci ", ""), /allowed_signers:1: has a key with no name/],
  [() => "\nci ~/.ssh/id_ed25519.pub\n", /allowed_signers:2: has no public key/],
  [({ leader }) => leader.line, /names no executor/],
])("a list that is written wrongly is refused by its line: %#", async (list, problem) => {
  expect(await withList(list).leader.ft("bridge", "01")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(problem),
  });
});
