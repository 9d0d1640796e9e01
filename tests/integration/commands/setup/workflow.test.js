import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { HAS_SANDBOX, HAS_SSH } from "../../../support/machine.js";
import { createRepos, FT, SUITE, suiteFiles } from "../../../support/repos.js";
import { createKey, SIGNERS } from "../../../support/signing.js";

const file = new URL("../../../../examples/github-actions/functional-tests.yml", import.meta.url);
const workflow = parse(readFileSync(file, "utf8"));

/** Runs the workflow's shell steps, each job in a new clone. GitHub's own actions and the installs are left out. */
function createRunner(files) {
  const repos = createRepos(files);
  const bin = join(repos.folder, "bin");
  mkdirSync(bin);
  symlinkSync(FT, join(bin, "ft"));
  let count = 0;
  async function runJob(name, context) {
    const place = repos.clone(`${name}-${count++}`);
    const fill = (env) => Object.entries(env ?? {}).map(([key, value]) => [key, context[value.slice(4, -3)] ?? ""]);
    const outputs = { GITHUB_OUTPUT: `${place.root}.output`, GITHUB_STEP_SUMMARY: `${place.root}.summary` };
    let failure;
    for (const step of workflow.jobs[name].steps.filter(({ run, name }) => run && !name.startsWith("Install "))) {
      if (failure && !step.if) continue;
      const variables = Object.fromEntries([...fill(workflow.env), ...fill(step.env)]);
      const env = { ...place.env, ...outputs, ...variables, PATH: `${bin}:${place.env.PATH}` };
      const options = { cwd: place.root, env, extendEnv: false, reject: false };
      const result = await execa("bash", ["-eo", "pipefail", "-c", step.run], options);
      if (result.exitCode) failure ??= result;
    }
    const [output, summary] = Object.values(outputs).map((path) => existsSync(path) && readFileSync(path, "utf8"));
    return { exitCode: failure?.exitCode ?? 0, stderr: failure?.stderr, output, summary, root: place.root };
  }
  return { ...repos, runJob };
}

test("no expression stands in shell text, and the executors get none of the leader's secrets", () => {
  const steps = Object.values(workflow.jobs).flatMap((job) => job.steps);
  expect(steps.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  const secretsIn = (job) => JSON.stringify(job).match(/(?<=secrets\.)\w+/g);
  expect(Object.values(workflow.jobs).map(secretsIn)).toEqual([
    ["FT_LEADER_SSH_KEY"],
    ["FT_EXECUTOR_SSH_KEY"],
    ["FT_LEADER_SSH_KEY", "FT_AGE_KEY"],
  ]);
  expect(steps.find(({ env }) => env?.FT_AGE_KEY).run).toContain("ft verdict");
});

test.skipIf(!HAS_SANDBOX || !HAS_SSH)(
  "the jobs judge a sealed suite on confined and signed evidence, and go red when an executor dies",
  async () => {
    const { leader, runJob, folder } = createRunner(suiteFiles(["01-a", "02-b", "03-c"]));
    const key = await generateIdentity();
    leader.write({ [`${SUITE}/recipients.txt`]: `${await identityToRecipient(key)}\n` });
    expect(await leader.ft("seal", "all", { env: { FT_AGE_KEY: key } })).toMatchObject({ exitCode: 0 });
    const [ci, lead] = ["ci", "leader"].map((name) => createKey(folder, name));
    leader.push({ [SIGNERS]: ci.line + lead.line });
    const secrets = {
      "secrets.FT_AGE_KEY": key,
      "secrets.FT_EXECUTOR_SSH_KEY": readFileSync(ci.file, "utf8").trim(),
      "secrets.FT_LEADER_SSH_KEY": readFileSync(lead.file, "utf8").trim(),
    };
    const context = { "inputs.scenarios": "all", "inputs.executors": "2", ...secrets };
    const execute = (shard) => runJob("execute", { ...context, "matrix.shard": shard });

    expect(await runJob("bridge", context)).toMatchObject({ exitCode: 0, output: "list=[1,2]\n" });
    expect(await Promise.all(["1", "2"].map(execute))).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
    const verdict = await runJob("verdict", context);
    expect(verdict).toMatchObject({ exitCode: 0, summary: expect.stringContaining("3 OK") });
    expect(verdict.summary).not.toContain("zebra");
    leader.pull();
    expect(leader.read(`${SUITE}/reports/01-a.verdict.md`)).toMatch(/was confined.*signed by ci.*reproduced it/);

    expect(await runJob("bridge", context)).toMatchObject({ exitCode: 0 });
    await execute("1");
    expect((await runJob("verdict", context)).exitCode).not.toBe(0);
    leader.pull();
    expect(leader.read(`${SUITE}/STATE.md`)).toMatch(/holder: leading[\s\S]*02-b +\| pending/);
  },
);

test("an input is text, not shell code or a flag", async () => {
  const { runJob } = createRunner(suiteFiles());
  const bridge = await runJob("bridge", { "inputs.scenarios": "--stale $(touch ran) *", "inputs.executors": "1" });
  expect(bridge).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('"--stale" is not a scenario name') });
  expect(existsSync(join(bridge.root, "ran"))).toBe(false);
});
