import { existsSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { llmSchema } from "../../../../src/core/formats/config.ts";
import { llmEnvironment } from "../../../../src/runner/llm/llm.ts";
import { localLauncher } from "../../../../src/runner/process/launcher.ts";
import { runJob } from "../../../../src/runner/run-job.ts";
import { clientEnv, proseSpec, reportOf, scriptOf, shellReplies } from "../../../support/claude-client.js";
import { testContext } from "../../../support/context.js";
import { serveScript } from "../../../support/model-server.js";
import { createRepos, deliverByHand, SUITE, suiteFiles } from "../../../support/repos.js";
import { createJob, scratchFolder } from "../../../support/run-job.js";

/** Made up, in no provider's shape, and without the word "dummy", which would spare it from redaction. */
const KEY = "made-up-plum-4471";
const RAW = "suite/reports/01-a.raw.json";

/** A model behind a gateway that notes the credentials of each request. */
async function serveBehindGateway(replies) {
  const model = await serveScript(scriptOf(replies));
  const credentials = [];
  const gateway = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    credentials.push(`${headers["x-api-key"]} ${headers.authorization}`);
    const options = { method, headers: { ...headers, host: new URL(model.url).host } };
    incoming.pipe(
      request(model.url + url, options, (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers))),
    );
  });
  await new Promise((resolve) => gateway.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void gateway.close());
  return { url: `http://127.0.0.1:${gateway.address().port}`, credentials };
}

/** A user with no key in the environment, whose settings also hold a hook, a grant and another secret. */
function userWith({ env, ...settings }, model) {
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch ~/hooked" }] }] };
  const block = { ...env, ANTHROPIC_BASE_URL: model.url, OTHER_TOKEN: "not-for-the-client" };
  const HOME = scratchFolder({
    ".claude/settings.json": JSON.stringify({ ...settings, env: block, hooks, permissions: { allow: ["Bash"] } }),
    "key.txt": `${KEY}\n`,
  });
  const { ANTHROPIC_API_KEY: _, ...keyless } = clientEnv(model);
  return { ...keyless, HOME };
}

function deliveredProse() {
  const { leader, executor } = createRepos(suiteFiles({ "01-a": { expected: "- **A1.** The answer is right.\n" } }));
  deliverByHand(executor, "01-a", { raw: { answer: "42" } });
  return leader;
}

describe.each([
  ["a helper", { apiKeyHelper: 'cat ~/"$KEY_FILE"', env: { KEY_FILE: "key.txt" } }, "apiKeyHelper"],
  ["a helper that holds its key", { apiKeyHelper: `echo ${KEY}` }, "apiKeyHelper"],
  ["an env block", { env: { ANTHROPIC_AUTH_TOKEN: KEY } }, "ANTHROPIC_AUTH_TOKEN"],
])("a Claude Code that signs in through %s", (_, settings, name) => {
  it("executes without the user's other settings, and its key is in no argv and no evidence", async () => {
    const report = { file_path: "suite/reports/01-a.report.md", content: `${reportOf(["A1"])}\n${KEY}\n` };
    const model = await serveBehindGateway([
      ...shellReplies(["node -p 1", "node cli.js", `node cli.js > ${RAW}`]),
      { calls: [{ tool: "Write", input: report }] },
      { text: `Done with ${KEY}.` },
    ]);
    const env = userWith(settings, model);
    const argv = [];
    const withPipes = (launch) => argv.push(...launch.argv) && localLauncher.withPipes(launch);
    const cli = `const key = require("fs").readFileSync(process.env.HOME + "/key.txt", "utf8").trim();
      console.log(JSON.stringify({ key, other: process.env.OTHER_TOKEN }));`;
    const job = createJob(
      { "01-a": proseSpec("node cli.js") },
      {
        files: { "cli.js": cli },
        with: "claude",
        context: { ...testContext(), env },
        launcher: { ...localLauncher, withPipes },
      },
    );
    const [{ outcome, files }] = await runJob(job, () => {});

    expect(outcome).toEqual({ status: "completed", problems: [] });
    expect(model.credentials.filter((sent) => sent.includes(KEY))).toHaveLength(5);
    expect(JSON.parse(files["01-a.raw.json"])).toEqual({ key: `[ft:redacted ${name}]` });
    expect(JSON.stringify([files, argv])).not.toContain(KEY);
    expect(JSON.parse(files["01-a.observed.raw.json"]).toolCalls[0].denied).toBe(true);
    expect(existsSync(join(env.HOME, "hooked"))).toBe(false);
    expect(existsSync(argv.find((word) => word.startsWith("--settings=")).slice("--settings=".length))).toBe(false);
  });

  it("judges, and its key is not in the verdict", async () => {
    const ruling = { id: "A1", status: "OK", note: `saw ${KEY}`, evidence: [{ path: "$.answer", quote: "42" }] };
    const model = await serveBehindGateway([{ text: JSON.stringify([ruling]) }]);
    const [leader, env] = [deliveredProse(), userWith(settings, model)];
    const { exitCode, all } = await leader.ft("verdict", "01", "--judge", "claude", { env });
    expect(exitCode, all).toBe(0);
    expect(model.credentials).toEqual([expect.stringContaining(KEY)]);
    expect(readFileSync(join(leader.root, SUITE, "reports/01-a.verdict.md"), "utf8")).toContain(`redacted ${name}`);
    expect(existsSync(join(env.HOME, "hooked"))).toBe(false);
  });
});

it("gives no OK when the helper fails, and does not show the helper's text", async () => {
  const model = await serveBehindGateway([{ error: { status: 401 }, standing: true }]);
  const env = userWith({ apiKeyHelper: `false ${KEY}` }, model);
  const { exitCode, all } = await deliveredProse().ft("verdict", "01", "--judge", "claude", { env });
  expect(exitCode, all).toBe(4);
  expect(all).not.toContain(KEY);
});

it("takes a cloud provider's variables from the settings, unless the environment has a key", () => {
  const cloud = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_PROFILE: "dev", CLOUD_ML_REGION: "global", LISTED: "yes" };
  const env = { ...cloud, CLAUDE_CODE_USE_BEDROCK: 1, BASH_ENV: "x", CLAUDE_CODE_SHELL_PREFIX: "x", GITHUB_TOKEN: "x" };
  const host = {
    HOME: scratchFolder(),
    CLAUDE_CONFIG_DIR: scratchFolder({ "settings.json": JSON.stringify({ env }) }),
  };
  const options = { name: "claude", config: llmSchema.parse({ env: ["LISTED"] }), base: {}, host };
  expect(llmEnvironment(options)).toMatchObject(cloud);
  expect(Object.values(llmEnvironment(options))).not.toContain("x");
  expect(llmEnvironment({ ...options, host: { ...host, ANTHROPIC_API_KEY: "dummy" } }).AWS_PROFILE).toBeUndefined();
  const broken = { HOME: scratchFolder({ ".claude/settings.json": "{" }) };
  expect(llmEnvironment({ ...options, host: broken }).HOME).toBe(broken.HOME);
});
