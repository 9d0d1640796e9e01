import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../../../src/util/package.ts";
import { clientEnv, LLMS, scriptOf, sentTo } from "../../../support/claude-client.js";
import { serveScript } from "../../../support/model-server.js";
import { createRepos, deliverByHand, SUITE, suiteFiles } from "../../../support/repos.js";

const prose = { expected: "- **A1.** The answer is the well-known one.\n" };
const ruling = (fields) => {
  const sound = { id: "A1", status: "OK", note: "it is 42", evidence: [{ path: "$.steps.ask.json", quote: "42" }] };
  return { text: JSON.stringify([{ ...sound, ...fields }]) };
};
const invented = { evidence: [{ path: "$.steps.ask.json", quote: "all is well" }] };
const twice = (reply) => [reply, reply];

/** By scenario: what the judge answers, and the status that A1 must then have. */
const JUDGES = {
  "01-mends": [[ruling(invented), { ...ruling(), expect: { matches: "all is well.* does not occur" } }], "OK"],
  "02-fails": [[ruling({ status: "FAIL", evidence: [] })], "FAIL"],
  "03-invents": [twice(ruling(invented)), "UNRULED"],
  "04-no-status": [twice(ruling({ status: undefined })), "UNRULED"],
  "05-prose": [twice({ text: "A1 is OK: the answer is 42." }), "UNRULED"],
  "06-flips": [[ruling({ status: "FAIL", ...invented }), ruling()], "UNRULED"],
  "07-tool": [[{ ...ruling(), calls: [{ tool: "Read", input: { file_path: "a" } }], unoffered: true }], "UNRULED"],
};

/** What ft makes of an answer is the same for both clients, so the second is tried on fewer. */
const TRIED = { claude: /./, "ft-agent": /invents|no-status|prose|tool/ };

const statusesOf = ({ scenarios }) => scenarios.map(({ slug, assertions }) => [slug, assertions[0].status]);

function delivered(raw) {
  const repos = createRepos(suiteFiles({ "01-a": prose }));
  deliverByHand(repos.executor, "01-a", { raw: raw?.(repos) });
  return repos.leader;
}

it("keeps secrets out of a judge's notes and citations", async () => {
  const leader = delivered(() => ({ steps: { ask: { json: "42" } } }));
  leader.write({ [`${SUITE}/.env.local`]: "SHOP_KEY=made-up-key-1\n" });
  const leaky = { evidence: [{ path: "$.steps.ask.json", not: { equals: "made-up-key-1" } }] };
  const mended = { ...ruling({ note: "tried made-up-key-1" }), expect: { matches: "a citation holds a secret" } };
  const model = await serveScript(scriptOf([ruling(leaky), mended]));
  const { exitCode } = await leader.ft("verdict", "01-a", "--judge", "ft-agent", { env: clientEnv(model) });
  model.finish();
  expect([exitCode, model.problems]).toEqual([0, []]);
  const verdict = leader.git("show", `origin/main:${SUITE}/reports/01-a.verdict.md`);
  expect(verdict).toContain("tried [ft:redacted SHOP_KEY]");
  expect(verdict).not.toContain("made-up-key-1");
});

describe.each(LLMS)("--judge $name", ({ name }) => {
  it("gives an OK only for a ruling that cites what is there", async () => {
    const entries = Object.entries(JUDGES).filter(([slug]) => TRIED[name].test(slug));
    const { leader } = createRepos(suiteFiles(Object.fromEntries(entries.map(([slug]) => [slug, prose]))));
    const replies = entries.flatMap(([slug, [answers]]) =>
      answers.map((reply) => ({ ...reply, when: { matches: slug } })),
    );
    const model = await serveScript(scriptOf(replies));
    const { json, exitCode } = await leader.ft("run", "all", "--judge", name, "--json", { env: clientEnv(model) });
    model.finish();
    expect(model.problems).toEqual([]);
    expect(statusesOf(json)).toEqual(entries.map(([slug, [, status]]) => [slug, status]));
    const rows = entries.map(([, [, status]]) => (status === "UNRULED" ? "done" : status));
    expect(json.scenarios.map(({ status }) => status)).toEqual(rows);
    expect(exitCode).toBe(rows.includes("FAIL") ? 1 : 4);
    expect(model.exchanges.flatMap(({ request }) => request.tools)).toEqual([]);
  });

  it("gives no OK when it times out", async () => {
    const { leader } = createRepos({ ...suiteFiles({ "01-a": prose }), [`${SUITE}/ft.yaml`]: "llm: {timeout: 500ms}" });
    const model = await serveScript(scriptOf([{ ...ruling(), hold: { until: "step never", atMost: "3m" } }]));
    const { json, exitCode } = await leader.ft("run", "all", "--judge", name, "--json", { env: clientEnv(model) });
    expect(json.scenarios[0].assertions).toMatchObject([
      { status: "UNRULED", note: expect.stringContaining("out of time") },
    ]);
    expect(exitCode).toBe(4);
  });

  it("is named in the verdict, and is sent no file that the evidence mentions", async () => {
    const leader = delivered(({ leader }) => {
      leader.write({ "diary.txt": "plum-5150" });
      return { steps: { ask: { json: 42 } }, note: `see @${join(leader.root, "diary.txt")} too` };
    });
    const model = await serveScript(scriptOf([ruling()]));
    const { exitCode, all } = await leader.ft("verdict", "01", "--judge", name, { env: clientEnv(model) });
    expect(exitCode, all).toBe(0);
    expect(leader.read(`${SUITE}/reports/01-a.verdict.md`)).toContain(model.exchanges[0].request.model);
    expect(sentTo(model)).toContain("diary.txt");
    expect(sentTo(model)).not.toContain("plum-5150");
  });
});

it("gives no OK for an error under the subtype success, for too much evidence, or with no client", async () => {
  const fixture = join(PACKAGE_ROOT, "fixtures/claude-code/error.ndjson");
  const mock = `"${process.execPath}" "${join(PACKAGE_ROOT, "bin/ft-mock-cli.js")}" "--fixture=${fixture}"`;
  const judge = (leader, FT_CLAUDE) => leader.ft("verdict", "01", "--judge", "claude", { env: { FT_CLAUDE } });
  const leader = delivered();
  expect(await judge(leader, mock)).toMatchObject({ exitCode: 4, all: expect.stringContaining("API Error: 500") });
  expect(await judge(leader, "./absent")).toMatchObject({ exitCode: 5, all: expect.stringContaining("FT_CLAUDE") });
  const long = delivered(() => ({ log: "line ".repeat(110_000) }));
  expect(await judge(long, mock)).toMatchObject({ exitCode: 4, all: expect.stringContaining("too long for a judge") });
});

it("keeps a key that the provider quotes out of what it says", async () => {
  const key = "the-real-key-0123456789";
  const model = await serveScript(scriptOf([{ error: { status: 401, message: `${key} is not valid` } }]));
  const env = { ...clientEnv(model), ANTHROPIC_API_KEY: key };
  const { all } = await delivered().ft("verdict", "01", "--judge", "ft-agent", { env });
  expect(all).toContain("[ft:redacted ANTHROPIC_API_KEY] is not valid");
  expect(all).not.toContain(key);
});
