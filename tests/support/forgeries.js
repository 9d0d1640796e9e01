// The forgery drill. The tests run it with small counts, and bench/forgeries.js with the full ones.
import assert from "node:assert/strict";
import fc from "fast-check";
import { createRepos, handMadeArtifacts, SUITE, suiteFiles } from "./repos.js";
import { createKey, pushSigned, SIGNERS } from "./signing.js";

const rawOf = (slug) => `${SUITE}/reports/${slug}.raw.json`;
const reportOf = (slug) => `${SUITE}/reports/${slug}.report.md`;
const ok = (result) => assert.equal(result.exitCode, 0, `${result.escapedCommand}\n${result.all}`) ?? result;

const SCENARIO = {
  ids: ["A1", "A2"],
  steps: '- id: ask\n  run: [sh, "${project}/answer.sh", "${tokens.name}"]',
  expected: [
    "```yaml checks",
    "- { id: A1, path: $.steps.ask.json.answer, equals: 42 }",
    '- { id: A2, path: $.steps.ask.json.name, equals: "${tokens.name}" }',
    "```",
  ].join("\n"),
};
const program = (answer) => ({ "answer.sh": `echo '{"answer": ${answer}, "name": "'$1'"}'\n` });

/** Each turns the true evidence of a broken program into evidence that passes. `old` is from before it broke. */
const FORGERIES = {
  "an edited value": ({ raw }) => raw.replace(/("answer\\?": )41/g, "$142"),
  "an old run's evidence": ({ old }) => old,
  "another commit's, relabelled": ({ raw, old }) => JSON.stringify({ ...JSON.parse(old), ft: JSON.parse(raw).ft }),
  "a hand-written file": () =>
    JSON.stringify({ tokens: { name: "x" }, steps: { ask: { json: { answer: 42, name: "x" } } } }),
};
const FORGERS = ["unsigned", "another key", "the named executor"];

/** `count` honest runs and as many forgeries, under signatures and --reproduce. Returns what stopped each forgery. */
export async function forgeryDrill(folder, { count, seed }) {
  const slugs = Array.from({ length: count }, (_, index) => `${String(index + 1).padStart(3, "0")}-s`);
  const [named, stranger] = ["ci", "stranger"].map((name) => createKey(folder, name));
  const files = { ...suiteFiles(Object.fromEntries(slugs.map((slug) => [slug, SCENARIO]))), [SIGNERS]: named.line };
  const { leader, executor } = createRepos({ ...files, ...program(42) }, folder);
  executor.git("config", "user.signingKey", named.file);
  const play = async (move) => {
    ok(await leader.ft(move, "all"));
    ok(await executor.ft("exec", "all"));
  };
  const judge = async () => (await leader.ft("verdict", "all", "--reproduce", "--keep-going", "--json")).json.scenarios;

  await play("bridge");
  for (const row of await judge())
    assert.deepEqual([row.status, row.exitCode, row.signer.name, row.reproduction.result], ["OK", 0, "ci", "same"]);
  ok(await leader.ft("audit"));
  const old = new Map(slugs.map((slug) => [slug, executor.read(rawOf(slug))]));

  leader.push(program(41), "Break it");
  await play("rerun");
  const pairs = Object.keys(FORGERIES).flatMap((kind) => FORGERS.map((forger) => ({ kind, forger })));
  const shuffles = fc.sample(fc.shuffledSubarray(pairs, { minLength: pairs.length }), { seed, numRuns: count }).flat();
  for (const [index, slug] of slugs.entries()) {
    const { kind, forger } = shuffles[index];
    const forged = FORGERIES[kind]({ raw: executor.read(rawOf(slug)), old: old.get(slug) });
    assert.equal(JSON.parse(forged).steps.ask.json.answer, 42);
    const report = handMadeArtifacts(slug, { ids: SCENARIO.ids })[reportOf(slug)];
    executor.commit({ [rawOf(slug)]: forged, [reportOf(slug)]: report });
    pushSigned(executor, { "another key": stranger, "the named executor": named }[forger]);
  }

  const stopped = {};
  for (const [index, row] of (await judge()).entries()) {
    const { kind, forger } = shuffles[index];
    const isExposed = row.status === "FAIL" && row.reproduction.result === "different";
    const by = { 1: isExposed && "reproduction", 3: "signature", 4: /answers handoff/.test(row.message) && "handoff" };
    const expected = forger !== "the named executor" ? "signature" : kind.includes("old") ? "handoff" : "reproduction";
    assert.equal(by[row.exitCode], expected, `${kind} from ${forger}: ${JSON.stringify(row)}`);
    stopped[expected] = (stopped[expected] ?? 0) + 1;
  }
  assert.doesNotMatch(leader.read(`${SUITE}/STATE.md`), /\| OK +\|/);
  const { findings } = (await leader.ft("audit", "--json")).json;
  assert.deepEqual(
    findings.map(({ kind }) => kind),
    Array(stopped.signature).fill("unsigned-evidence"),
  );
  return stopped;
}
