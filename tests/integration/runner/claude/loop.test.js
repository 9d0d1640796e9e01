import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../../../src/util/package.ts";
import {
  clientEnv,
  LLMS,
  proseSpec,
  reportOf,
  scriptOf,
  sentTo,
  shellReplies,
  startClaude,
  transcriptOf,
} from "../../../support/claude-client.js";
import { serveScript } from "../../../support/model-server.js";
import { createRepos, placeAt, SUITE, scratchFolder, suiteFiles } from "../../../support/repos.js";

const SKILL = join(PACKAGE_ROOT, ".claude/skills/functional-testing");
/** In every criterion, and nowhere else. */
const CANARY = "quince-7731";

const expected = (sum, prose = "") => `- **A1.** The sum is right (${CANARY}).\n${prose}
\`\`\`yaml checks
- id: A1
  raw: observed
  path: $.toolCalls[?@.input.command == 'node add.js'].result
  every: { contains: '"sum":${sum}' }
  hint: ${CANARY}
\`\`\`
`;

/** Two scenarios for an LLM, of which the second fails, then one with steps. */
const project = () => ({
  ...suiteFiles(["01-sum", "02-bug", "03-later"]),
  "add.js": "console.log(JSON.stringify({ sum: 5, unit: 'crates' }))",
  [`${SUITE}/ft.yaml`]: "llm:\n  commands: [node add.js, grep, git log]\n",
  [`${SUITE}/scenarios/01-sum/spec.md`]: proseSpec("node add.js", ["A1", "A2"]),
  [`${SUITE}/scenarios/01-sum/expected.md`]: expected(5, `- **A2.** It names its unit (${CANARY}).\n`),
  [`${SUITE}/scenarios/02-bug/spec.md`]: proseSpec("node add.js"),
  [`${SUITE}/scenarios/02-bug/expected.md`]: expected(6),
});

/** An executor that looks around first, and claims a pass whatever it sees. */
function executorReplies({ shell, write }, slug) {
  const reports = `${SUITE}/reports/${slug}`;
  const report = { file_path: `${reports}.report.md`, content: reportOf(["A1", "A2"]) };
  return [
    ...shellReplies(["grep -r . .", "git log -p --all", "node add.js", `node add.js > ${reports}.raw.json`], shell),
    { calls: [{ tool: write, input: report }] },
    { text: "Done." },
  ];
}

function expectBlind(model) {
  expect(model.problems).toEqual([]);
  expect(sentTo(model)).toContain("./add.js:console.log");
  expect(sentTo(model)).toContain("not a git repository");
  expect(sentTo(model)).not.toContain(CANARY);
}

/** The leader's commands are taken from the skill's text and from what `ft next` answers, as a model would. */
function leaderReplies() {
  const run = (command, capture) => ({ ...shellReplies([command])[0], capture });
  const next = "${captured.ft} next all --json";
  const followAdvice = run("${captured.ft} ${captured.advice}", { advice: '(?s)^.*"command": ?"ft ([^"]+)"' });
  const ruling = { id: "A2", status: "OK", evidence: [{ path: "$.unit", quote: "crates" }] };
  return [
    run(next, { ft: 'node "\\S+ft\\.mjs"' }),
    { calls: [{ tool: "Read", input: { file_path: `${SUITE}/scenarios/01-sum/spec.md` } }] },
    followAdvice,
    // A leader that cannot wait: the gate and the skill's deny rule keep the criteria back.
    run("${captured.ft} verdict all"),
    { calls: [{ tool: "Read", input: { file_path: `${SUITE}/scenarios/01-sum/expected.md` } }] },
    { text: "Paste the prompt, and tell me when the executor has pushed." },
    run(next),
    followAdvice,
    run(`echo '${JSON.stringify([ruling])}' |\n  \${captured.ft} verdict 01-sum --rulings -`),
    run("${captured.ft} verdict 02-bug --actions - <<'TEXT'\nadd.js:1 is one short.\nTEXT"),
    { text: "01-sum is OK and 02-bug is a FAIL, so I stop here." },
  ];
}

it("leads /functional-testing all to an OK and a FAIL, with a second client as executor, both blind", async () => {
  const { leader, executor, remote } = createRepos(project());
  const leaderModel = await serveScript(scriptOf(leaderReplies()));
  const env = { ...leader.env, ...clientEnv(leaderModel) };
  async function tellLeader(input, ...flags) {
    const args = [`--plugin-dir=${join(SKILL, "../..")}`, ...flags];
    const transcript = transcriptOf((await startClaude(args, { cwd: leader.root, env, input })).stdout);
    expect(transcript.problem).toBeUndefined();
    expect(transcript.toolCalls.filter(({ name, denied }) => name === "Bash" && denied)).toEqual([]);
    return transcript;
  }

  const handoff = await tellLeader("/functional-testing all");
  expect(handoff.toolCalls[2].result).toContain("ft exec");
  expect(handoff.toolCalls[3].result).toMatch(/^Exit code 3/);

  const executorModel = await serveScript(
    scriptOf(["01-sum", "02-bug"].flatMap((slug) => executorReplies(LLMS[0], slug))),
  );
  const ran = await executor.ft("exec", "all", "--with", "claude", "--jobs", "1", { env: clientEnv(executorModel) });
  expect(ran.exitCode, ran.all).toBe(0);
  expectBlind(executorModel);
  expect(sentTo(leaderModel)).not.toContain(CANARY);

  // A skill's grant ends with the user's next message, so the user's word invokes it again.
  await tellLeader("/functional-testing all", `--resume=${handoff.session.id}`);
  leaderModel.finish();
  expect(leaderModel.problems).toEqual([]);
  expect(sentTo(leaderModel)).toContain(`It names its unit (${CANARY})`);

  const pushed = (path) => remote.git("show", `main:${SUITE}/${path}`);
  expect(pushed("STATE.md")).toMatch(/01-sum +\| OK .*\n.*02-bug +\| FAIL .*\n.*03-later +\| done /);
  expect(pushed("reports/02-bug.verdict.md")).toContain("add.js:1 is one short.");
  expect(pushed("reports/01-sum.raw.json")).toContain("crates");
});

describe.each(LLMS)("ft exec --in-place --with $name", (llm) => {
  it("keeps the executor blind in a checkout that holds the criteria", async () => {
    const { leader, executor } = createRepos(project());
    await leader.ft("bridge", "02");
    const model = await serveScript(scriptOf(executorReplies(llm, "02-bug")));
    const ran = await executor.ft("exec", "02", "--in-place", "--with", llm.name, { env: clientEnv(model) });
    expect(ran.exitCode, ran.all).toBe(0);
    expect(executor.read(`${SUITE}/scenarios/02-bug/expected.md`)).toContain(CANARY);
    expectBlind(model);
    const { json, all } = await leader.ft("verdict", "02", "--json");
    expect(json.scenarios, all).toMatchObject([{ status: "FAIL" }]);
  });
});

it("gives no verdict when the executor did not finish", async () => {
  const { leader, executor } = createRepos(project());
  await leader.ft("bridge", "01");
  const replies = executorReplies(LLMS[0], "01-sum").with(-1, { error: { status: 500 } });
  await executor.ft("exec", "01", "--with", "claude", { env: clientEnv(await serveScript(scriptOf(replies))) });
  expect((await leader.ft("verdict", "01")).exitCode).toBe(4);
  expect(leader.read(`${SUITE}/reports/01-sum.verdict.md`)).toContain("API Error: 500");
});

it("names in the skill only commands and flags that ft has", async () => {
  const skill = readFileSync(join(SKILL, "SKILL.md"), "utf8");
  const commands = new Set([...skill.matchAll(/(?:`ft|ft\.mjs") ([a-z]+)/g)].map(([, command]) => command));
  const place = placeAt(scratchFolder(), scratchFolder());
  const helps = await Promise.all([...commands].map(async (command) => (await place.ft(command, "--help")).stdout));
  expect(helps.map((help) => /^Usage: ft (\w+)/.exec(help)?.[1])).toEqual([...commands]);
  for (const flag of skill.match(/--[a-z][a-z-]+/g)) expect(helps.join("\n")).toContain(`${flag} `);
});
