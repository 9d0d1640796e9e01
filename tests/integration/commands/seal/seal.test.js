import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { createRepos, deliverByHand, editStateByHand, SUITE, suiteFiles } from "../../../support/repos.js";

const SLUG = "01-answer";
const CLEAR = `${SUITE}/scenarios/${SLUG}/expected.md`;
const SEALED = `${CLEAR}.age`;
const VERDICT = `${SUITE}/reports/${SLUG}.verdict.md`;
const CRITERIA = `- **A1.** The answer is zebra-forty-two.
- **A2.** It is as polite as a zebra.

\`\`\`yaml checks
- { id: A1, path: $.steps.ask.json, equals: 987654321, hint: zebra-hint }
\`\`\`
`;

const hasAge = execaSync("age", ["--version"], { reject: false }).exitCode === 0;
const keyOf = (place) => join(place.env.HOME, ".config/ft/age.key");
const otherLeader = ({ folder }) => ({ env: { FT_AGE_KEY_FILE: join(folder, "other.key") } });
const isStale = async (place) => (await place.ft("status", "--json")).json.scenarios[0].stale ?? false;

async function succeed(place, ...args) {
  const result = await place.ft(...args);
  expect(result.exitCode, result.all).toBe(0);
  return result;
}

/** A suite that was sealed before its first commit, though its clear text had been staged. */
async function sealedRepos(options = {}) {
  const repos = createRepos({ "README.md": "A project\n" });
  repos.leader.write(suiteFiles({ [SLUG]: options }));
  repos.leader.git("add", "--all");
  const { stderr } = await succeed(repos.leader, "seal");
  expect(stderr).not.toContain("Warning");
  expect(repos.leader.git("ls-files", CLEAR)).toBe("");
  repos.leader.push();
  return repos;
}

async function judge({ leader, executor }) {
  await leader.ft("bridge", SLUG);
  deliverByHand(executor, SLUG);
  await succeed(leader, "verdict", SLUG);
}

test("no object that the executor can fetch holds a criterion, after a FAIL, a diagnosis and a rerun", async () => {
  const { leader, executor, remote } = await sealedRepos({ ids: ["A1", "A2"], expected: CRITERIA });
  const everything = () => remote.git("cat-file", "--batch-all-objects", "--batch");
  const noKey = { env: { FT_AGE_KEY_FILE: "/nonexistent/age.key" } };
  const evidence = [{ path: "$.steps.ask.exitCode", not: { equals: 55443322 } }];
  const rule = { input: JSON.stringify([{ id: "A2", status: "OK", note: "a zebra would agree", evidence }]) };
  expect(statSync(keyOf(leader)).mode & 0o777).toBe(0o600);

  await leader.ft("bridge", SLUG);
  expect((await leader.ft("unseal", SLUG, "--print")).exitCode).toBe(3);
  executor.pull();
  await succeed(executor, "exec", SLUG, noKey);
  expect(await leader.ft("verdict", SLUG, noKey)).toMatchObject({
    exitCode: 5,
    stderr: expect.stringMatching(/no key/),
  });
  const failed = await leader.ft("verdict", SLUG, "--show-sealed", "--rulings", "-", rule);
  expect(failed).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("987654321") });
  await leader.ft("verdict", SLUG, "--actions", "-", { input: "The zebra is in answer.txt:1." });
  await succeed(leader, "rerun", SLUG);
  await succeed(executor, "exec", SLUG, noKey);
  await leader.ft("verdict", SLUG, "--rulings", "-", rule);

  expect(leader.read(VERDICT)).toContain("| A1 | FAIL | - |");
  expect(everything()).toContain("BEGIN AGE ENCRYPTED FILE");
  expect(everything()).not.toMatch(/zebra|987654321|55443322|AGE-SECRET-KEY/);
  const clearId = execaSync("git", ["hash-object", "--stdin"], { input: CRITERIA }).stdout;
  expect(everything()).not.toContain(clearId);
  executor.pull();
  const [withKey, without, lint] = await Promise.all([
    leader.ft("audit"),
    executor.ft("audit", noKey),
    executor.ft("lint", noKey),
  ]);
  expect(withKey.exitCode, withKey.all).toBe(0);
  for (const result of [without, lint])
    expect(result).toMatchObject({ exitCode: 4, stdout: expect.stringMatching(/not checked/i) });
});

test("sealing a judged suite, adding a leader and undoing it all keep the verdict fresh", async () => {
  const repos = createRepos(suiteFiles());
  const { leader } = repos;
  await judge(repos);
  const [criteria, verdict] = [leader.read(CLEAR), leader.read(VERDICT)];
  expect((await succeed(leader, "seal")).stderr).toContain("already in pushed history");
  expect(leader.read(VERDICT)).not.toContain("$.steps");
  leader.push();
  expect((await leader.ft("seal", "--json")).json).toMatchObject({ changed: [], scenarios: [{ action: "unchanged" }] });

  const other = otherLeader(repos);
  const { stdout: key } = await leader.ft("seal", "--public-key", other);
  expect(await leader.ft("unseal", SLUG, other)).toMatchObject({
    exitCode: 5,
    stderr: expect.stringMatching(/not sealed for this key/),
  });
  await succeed(leader, "seal", "--recipient", key);
  leader.push();
  expect(await isStale(leader)).toBe(false);
  expect(JSON.parse(leader.read(`${SUITE}/seals.json`)).scenarios[SLUG].same).toHaveLength(2);

  await succeed(leader, "unseal", SLUG, "--permanently", other);
  expect([leader.read(CLEAR), leader.read(VERDICT)]).toEqual([criteria, verdict]);
  leader.push();
  expect(leader.git("ls-files", "*.age")).toBe("");
  await succeed(leader, "audit");
});

test.each([
  ["fresh", {}, false],
  ["stale", { [CLEAR]: "- **A1.** Another zebra.\n" }, true],
])("a %s verdict written by hand stays so once its notes are sealed", async (_, edit, stale) => {
  const { leader } = createRepos(suiteFiles());
  editStateByHand(leader, { [SLUG]: "OK" });
  leader.commit({ [VERDICT]: "| ID | Status | Notes |\r\n| - | - | - |\r\n| A1 | OK | a zebra |\r\n" });
  leader.commit(edit);
  await succeed(leader, "seal");
  leader.commit();
  expect(leader.read(VERDICT)).not.toContain("zebra");
  const [isStaleNow, shown] = await Promise.all([isStale(leader), leader.ft("show", SLUG)]);
  expect(isStaleNow).toBe(stale);
  expect(shown.stdout).toContain("a zebra");
  expect(shown.all).not.toContain("another run");
});

test("a draft cannot be committed, and is lost neither to a mistake nor to another leader's edit", async () => {
  const { leader, executor: second } = await sealedRepos();
  const { stdout: draft } = await succeed(leader, "unseal", "01");
  expect(leader.git("status", "--porcelain", "--ignored")).toBe("");
  const original = readFileSync(draft, "utf8");
  writeFileSync(draft, original.replace("hint: answer.txt", "hnit: mine"));
  expect(await leader.ft("seal")).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/unknown key/) });

  second.pull();
  await succeed(second, "unseal", "01", "--edit", { env: { EDITOR: "perl -pi -e s/zebra/okapi/" } });
  second.push();
  leader.pull();
  expect(await leader.ft("seal")).toMatchObject({
    exitCode: 3,
    stderr: expect.stringMatching(/changed after your draft/),
  });
  expect((await leader.ft("unseal", "01", "--edit", { env: { EDITOR: "false" } })).exitCode).toBe(5);
  await succeed(leader, "unseal", "01", "--edit", { env: { EDITOR: "perl -pi -e s/hnit/hint/" } });
  expect(existsSync(draft)).toBe(false);
  expect((await leader.ft("unseal", "01", "--print")).stdout).toMatch(/okapi[\s\S]*hint: mine/);
});

test("a row that is out or awaits its verdict is refused, and so are bad keys", async () => {
  const { leader, executor } = createRepos(suiteFiles());
  const secret = "AGE-SECRET-KEY-1NOTAREALONE";
  const [inside, wrong] = await Promise.all([
    leader.ft("seal", { env: { FT_AGE_KEY_FILE: "keys/age.key" } }),
    leader.ft("seal", "--recipient", secret),
  ]);
  expect(inside).toMatchObject({ exitCode: 5, stderr: expect.stringMatching(/inside the repository/) });
  expect(wrong.exitCode).toBe(2);
  expect(wrong.all).not.toContain(secret);

  await leader.ft("bridge", SLUG);
  expect(await leader.ft("seal")).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/handed over/) });
  deliverByHand(executor, SLUG);
  leader.pull();
  expect(await leader.ft("seal")).toMatchObject({ exitCode: 3, stdout: expect.stringMatching(/awaits its verdict/) });
  expect(leader.git("status", "--porcelain")).toBe("");
});

test("the age program opens what ft seals, and ft opens what age seals", async ({ skip }) => {
  skip(!hasAge && process.env.CI !== "true", "the age program is not installed");
  const { leader } = await sealedRepos({ expected: CRITERIA });
  const age = (args, input) => execaSync("age", args, { cwd: leader.root, input, stripFinalNewline: false }).stdout;
  expect(age(["--decrypt", "--identity", keyOf(leader), SEALED])).toBe(CRITERIA);
  for (const flags of [[], ["--armor"]]) {
    age([...flags, "--recipients-file", `${SUITE}/recipients.txt`, "--output", SEALED], `- **A1.** ${flags}.\n`);
    expect((await leader.ft("unseal", SLUG, "--print")).stdout).toBe(`- **A1.** ${flags}.`);
  }
});
