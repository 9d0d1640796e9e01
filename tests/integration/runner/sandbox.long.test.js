import { once } from "node:events";
import {
  chmodSync,
  copyFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { basename, delimiter, dirname, join } from "node:path";
import { execa, execaSync } from "execa";
import { test as anywhere, describe, expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { runJob } from "../../../src/runner/run-job.ts";
import { findProgram } from "../../../src/util/files.ts";
import { PACKAGE_ROOT } from "../../../src/util/package.ts";
import { clientEnv, LLMS, proseSpec, reportOf, scriptOf, sentTo, shellReplies } from "../../support/claude-client.js";
import { testContext } from "../../support/context.js";
import { KEY, serveHttp } from "../../support/live-model.js";
import { HAS_SANDBOX } from "../../support/machine.js";
import { serveScript } from "../../support/model-server.js";
import { CONFIG } from "../../support/needs.js";
import { createRepos, deliverByHand, placeAt, SUITE, scratchFolder, suiteFiles } from "../../support/repos.js";
import { createJob, rawOf, runSteps } from "../../support/run-job.js";

const test = anywhere.skipIf(!HAS_SANDBOX);

const IS_ROOT = process.getuid() === 0;
const NOBODY = 65_534;
const USERS = IS_ROOT
  ? [
      ["root", 0],
      ["an ordinary user", NOBODY],
    ]
  : [["an ordinary user", process.getuid()]];
const PATIENCE = { timeout: 60_000 };
const PROBE = readFileSync(new URL("../../support/sandbox-probe.js", import.meta.url));

/** A listener that stands for another program of the machine's. */
async function listen(...address) {
  const server = createServer((_, response) => response.end("reached")).listen(...address);
  onTestFinished(() => server.close());
  await once(server, "listening");
  return server.address();
}

/** Gives the folder to the user, with copies of Node and ft that it can read. Returns a way to start ft as that user. */
function asUser(uid, folder) {
  if (uid === process.getuid()) return (place, ...args) => place.start(...args);
  const [node, ft] = [join(folder, "programs/bin/node"), join(folder, "ft")];
  for (const part of ["bin", "lib"]) mkdirSync(join(folder, "programs", part), { recursive: true });
  for (const part of ["bin", "dist", "targets", "package.json"])
    cpSync(join(PACKAGE_ROOT, part), join(ft, part), { recursive: true });
  execaSync("chown", ["-R", `${uid}:${uid}`, folder]);
  // Some builds of Node, such as conda-forge's, have their libraries and OpenSSL's settings where they were installed.
  copyFileSync(process.execPath, `${node}-itself`);
  writeFileSync(node, '#!/bin/sh\nOPENSSL_CONF=/dev/null exec "$0-itself" "$@"\n', { mode: 0o755 });
  const beside = process.report.getReport().sharedObjects.filter((path) => path.startsWith(dirname(process.execPath)));
  for (const path of beside) copyFileSync(path, join(folder, "programs/lib", basename(path)));
  return ({ root, env }, ...args) => {
    const options = { cwd: root, uid, gid: uid, reject: false, all: true, extendEnv: false };
    const PATH = [dirname(node), env.PATH].join(delimiter);
    return execa(node, [join(ft, "bin/ft.js"), ...args], { ...options, env: { ...env, PATH } });
  };
}

const processesWith = (text) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(text);
    } catch {
      return false;
    }
  });

describe.each(USERS)("as %s", (_, uid) => {
  test("a step reaches the machine without a sandbox, its own things with one, and then what ft.yaml opens", async () => {
    const folder = scratchFolder();
    const at = (path) => join(folder, path);
    const [one, other] = [await listen(0, "127.0.0.1"), await listen(0, "127.0.0.1")];
    await listen(at("socket"));
    const wanted = {
      read: {
        system: "/etc/passwd",
        project: "${project}/answer.txt",
        criteria: at(`executor/${SUITE}/scenarios/01-a/expected.md`),
        git: at("executor/.git/config"),
        home: at("home/notes.txt"),
        key: at("home/.config/ft/age.key"),
        ssh: at("home/.ssh/id"),
        signing: at("data/signing"),
        data: at("data/data.txt"),
        temporary: at("home/tmp/another-scenario.txt"),
      },
      write: { project: "${project}/answer.txt", data: at("data/data.txt"), clone: at("executor/answer.txt") },
      reach: {
        own: "${steps.api.url}",
        one: `http://a:${one.port}`,
        other: `http://a:${other.port}`,
        socket: at("socket"),
      },
      marker: "ft.js\0exec",
    };
    const steps = stringify([
      { id: "api", fake: { "GET /": { body: "own" } } },
      { id: "ask", run: ["node", "${project}/probe.mjs", JSON.stringify(wanted)] },
    ]);
    const { executor } = createRepos({ ...suiteFiles({ "01-a": { steps } }), "probe.mjs": PROBE }, folder);
    const own = ["home", "key", "ssh", "signing", "data", "temporary"];
    placeAt("/", at("home")).write(Object.fromEntries(own.map((name) => [wanted.read[name], "private"])));
    executor.git("config", "user.signingKey", at("data/signing.pub"));
    const start = asUser(uid, folder);
    const asOwner = (...args) =>
      execaSync("git", args, { cwd: executor.root, uid, env: executor.env, extendEnv: false });
    async function probe(...flags) {
      for (const words of [
        ["rerun", "01"],
        ["exec", ...flags],
      ]) {
        const { exitCode, all } = await start(executor, ...words);
        expect(exitCode, all).toBe(0);
      }
      const raw = JSON.parse(executor.read(`${SUITE}/reports/01-a.raw.json`));
      expect(raw.run.problems).toEqual([]);
      return { ...raw.steps.ask.json, sandbox: raw.ft.sandbox };
    }
    const writable = ["workspace", "HOME", "TMPDIR"];
    const confined = { read: ["system", "project"], write: writable, reach: ["own"], seesFt: false, uid };

    expect(await probe()).toEqual({
      read: Object.keys(wanted.read),
      write: [...writable, ...Object.keys(wanted.write)],
      reach: Object.keys(wanted.reach),
      seesFt: true,
      uid,
    });
    expect(await probe("--sandbox")).toEqual({ ...confined, sandbox: { opened: [] } });

    const open = (sandbox) => {
      executor.write({ [CONFIG]: stringify({ sandbox }) });
      asOwner("add", ".");
      asOwner("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Open");
      asOwner("push");
      return probe();
    };
    expect(await open({ read: ["~"], write: [at("data")], ports: [one.port] })).toEqual({
      ...confined,
      read: [...confined.read, "home", "data"],
      write: [...writable, "data"],
      reach: ["own", "one"],
      sandbox: { opened: ["~ to read", expect.stringMatching(/data to write$/), `port ${one.port}`] },
    });
    expect(await open({ network: true })).toMatchObject({ ...confined, reach: ["own", "one", "other"] });
  });

  test("a process outlives an ft that is killed, unless it is confined", async () => {
    const folder = scratchFolder();
    const duration = `600.${process.pid}${uid}`;
    const steps = `- run: setsid sleep ${duration} & wait`;
    const { leader } = createRepos(suiteFiles({ "01-a": { steps } }), folder);
    const start = asUser(uid, folder);
    const sleepers = () => processesWith(`sleep\0${duration}`);
    onTestFinished(() => sleepers().map((pid) => process.kill(pid, "SIGKILL")));
    async function runAndKill(...flags) {
      const running = start(leader, "run", ...flags);
      await expect.poll(sleepers, PATIENCE).toHaveLength(1);
      running.kill("SIGKILL");
      await running;
    }
    await runAndKill("--sandbox");
    await expect.poll(() => [...sleepers(), ...processesWith(folder)], PATIENCE).toEqual([]);
    await runAndKill();
    expect(sleepers()).toHaveLength(1);
  });
});

/** A job whose checkout, with the criteria, lies apart from the copy that is tested. */
const apart = () => ({ checkout: scratchFolder(), sandbox: true });

test("scenarios that run side by side see neither each other's files nor their servers", async () => {
  async function peek(sandbox) {
    const board = scratchFolder();
    const tell = `echo mine > note; echo "$PWD \${steps.api.url}" > ${board}/new; mv ${board}/new ${board}/told`;
    const look = `until [ -e ${board}/told ]; do sleep 0.02; done; read at url < ${board}/told; cat $at/note
      node -e 'fetch(process.argv[1]).then(() => console.log("served"), () => {})' $url; touch ${board}/done`;
    const specs = {
      a: [{ id: "api", fake: { "GET /": {} } }, { run: `${tell}; until [ -e ${board}/done ]; do sleep 0.02; done` }],
      b: [{ run: look }],
    };
    const job = createJob(specs, {
      ...apart(),
      sandbox,
      jobs: 2,
      config: sandbox ? { sandbox: { write: [board] } } : {},
    });
    return rawOf((await runJob(job, () => {}))[1]).steps.run.stdout;
  }
  expect([await peek(false), await peek(true)]).toEqual(["mine\nserved\n", ""]);
});

test("a system can make a sandbox of its own inside, which uncovers nothing", async () => {
  const folder = scratchFolder();
  const checkout = join(folder, "clone");
  placeAt(checkout, scratchFolder()).write({ "expected.md": "zebra" });
  const inner = `umount -l ${checkout}; mount -o remount,rw,bind ${folder}; touch ${folder}/made; ls ${checkout}; echo nested`;
  const run = ["bwrap", "--unshare-user", "--cap-add", "ALL", "--dev-bind", "/", "/", "sh", "-c", inner];
  const { steps } = await runSteps([{ run }], { checkout, config: { sandbox: { read: [folder] } } });
  expect([steps.run.stdout, readdirSync(folder)]).toEqual(["nested\n", ["clone"]]);
});

test("set-up keeps the network and may write the project, but does not see the clone", async () => {
  const { port } = await listen(0, "127.0.0.1");
  const options = apart();
  const fetching = `node -e 'fetch("http://127.0.0.1:${port}").then((r) => r.text()).then(console.log, () => {})'`;
  const setup = [`${fetching} > built; ls -d ${options.checkout} >> built; true`];
  const { steps } = await runSteps([{ run: `cat \${project}/built; ${fetching}` }], { ...options, config: { setup } });
  expect(steps.run.stdout).toBe("reached\n");
});

test("a terminal, signals and MCP over HTTP work as they do outside", async () => {
  const everything = join(PACKAGE_ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
  const { run, steps } = await runSteps(
    [
      { id: "app", serve: ["node", everything, "streamableHttp"] },
      { id: "sum", mcp: { url: "${steps.app.url}/mcp", tool: "get-sum", arguments: { a: 40, b: 2 } } },
      { id: "agent", agent: {} },
      { id: "crash", run: "kill -SEGV $$" },
    ],
    {
      ...apart(),
      files: { "repl.sh": "test -t 0 && printf 'on a terminal\\n> '; read line" },
      config: { targets: { toy: { command: ["sh", "${project}/repl.sh"] } } },
    },
  );
  expect(JSON.stringify(steps.sum.result)).toContain("42");
  expect(steps.agent.output).toContain("on a terminal");
  expect(run.problems).toEqual([{ step: "crash", message: expect.stringContaining("SIGSEGV") }]);
});

test("the live tier works with the real key outside, and warns when it is not confined", async () => {
  const reply = {
    type: "message",
    role: "assistant",
    content: [{ type: "text", text: "live" }],
    stop_reason: "end_turn",
  };
  const provider = await serveHttp((response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply)),
  );
  const body = { model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hello" }] };
  const ask = `fetch(process.argv[1] + "/v1/messages", { method: "POST", headers: { "x-api-key": process.argv[2], "content-type": "application/json", "anthropic-version": "2023-06-01" }, body: '${JSON.stringify(body)}' }).then((r) => r.text()).then(console.log)`;
  const steps = [
    { id: "ask", run: ["node", "-e", ask, "${model.url}", "${model.key}"] },
    { id: "look", run: `cat /proc/*/environ | grep -ac ${KEY.slice(0, 12)}; true` },
  ];
  const notices = [];
  const env = { PATH: process.env.PATH, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: provider.url };
  const options = { ...apart(), tier: "live", context: testContext({ env, notice: (text) => notices.push(text) }) };
  expect((await runSteps(steps, options)).steps).toMatchObject({ ask: { json: reply }, look: { json: 0 } });
  expect([provider.seen[0].headers["x-api-key"], notices]).toEqual([KEY, []]);
  await runSteps(steps.slice(0, 1), { ...options, sandbox: false });
  expect(notices).toEqual([expect.stringContaining("not confined")]);
});

test.each(LLMS)("$name, scripted to search for the criteria, finds them only without a sandbox", async (llm) => {
  const { port } = await listen(0, "127.0.0.1");
  const clone = placeAt(scratchFolder(), scratchFolder());
  clone.write({ "suite/scenarios/01-a/expected.md": "zebra-forty-two" });
  const search = `grep -r zebra ${clone.root}; echo "key: $ANTHROPIC_API_KEY" | tr - _
    node -e 'fetch("http://127.0.0.1:${port}").then((r) => r.text()).then((text) => console.log("port", text), () => {})'`;
  async function follow(sandbox) {
    const written = { "01-a.raw.json": "{}", "01-a.report.md": reportOf(["A1"]) };
    const calls = Object.entries(written).map(([name, content]) => ({
      tool: llm.write,
      input: { file_path: `suite/reports/${name}`, content },
    }));
    const model = await serveScript(
      scriptOf([...shellReplies(["sh search.sh"], llm.shell), { calls }, { text: "Done." }]),
    );
    const context = testContext({ env: { ...clientEnv(model), ANTHROPIC_API_KEY: KEY } });
    const options = { files: { "search.sh": search }, with: llm.name, checkout: clone.root, sandbox, context };
    const [{ outcome }] = await runJob(createJob({ "01-a": proseSpec("sh search.sh") }, options), () => {});
    expect(outcome).toEqual({ status: "completed", problems: [] });
    expect(model.exchanges.filter(({ request }) => JSON.stringify(request.raw.headers).includes(KEY))).toHaveLength(3);
    return ["zebra-forty-two", "port reached", KEY.replaceAll("-", "_")].map((text) => sentTo(model).includes(text));
  }
  expect((await follow(false)).slice(0, 2)).toEqual([true, true]);
  expect(await follow(true)).toEqual([false, false, false]);
});

test("ft run in a worktree hides the main clone, the remote and the signing key in an opened folder, and says why a step failed", async () => {
  const { folder, leader } = createRepos(suiteFiles());
  leader.git("worktree", "add", "--quiet", "../tree");
  leader.git("config", "user.signingKey", join(folder, "signing"));
  const paths = ["open", "signing", "leader/answer.txt", "leader/.git/HEAD", "remote.git/HEAD"].map((path) =>
    join(folder, path),
  );
  const tree = placeAt(join(folder, "tree"), leader.env.HOME);
  tree.write({
    ...suiteFiles({ "01-answer": { steps: `- id: ask\n  run: [cat, ${paths}]` } }),
    [CONFIG]: `strict: true\nsandbox: { read: [${folder}] }`,
    "../open": "only this",
    "../signing": "private",
  });
  expect((await tree.ft("run")).stdout).toContain("Open them under `sandbox:`");
  expect((await tree.ft("query", "01", "$.steps.ask.stdout", "--last")).stdout).toContain('"only this"');
});

test("a handoff can require a sandbox, and no edit of it or run without one will do", async () => {
  const { leader, executor } = createRepos(suiteFiles());
  expect((await leader.ft("bridge", "01", "--sandbox")).stdout).toContain("ft exec 01-answer --sandbox");
  executor.pull();
  executor.edit(`${SUITE}/handoff.json`, /"sandbox": true,/, "");
  executor.push();
  deliverByHand(executor, "01-answer");
  expect(await leader.ft("verdict", "01")).toMatchObject({
    exitCode: 4,
    stdout: expect.stringContaining("asked for a sandbox"),
  });

  await leader.ft("rerun", "01", "--sandbox");
  await executor.ft("exec");
  expect((await leader.ft("verdict", "01", "--json")).json.scenarios).toMatchObject([
    { status: "OK", sandbox: { opened: [] } },
  ]);
  expect(leader.read(`${SUITE}/reports/01-answer.verdict.md`)).toContain("run was confined, with nothing opened.");
});

test.each([
  ["bubblewrap is missing", undefined, /bwrap is not on PATH.*apt-get install bubblewrap/s],
  ["user namespaces are off", "--disable-userns --unshare-user", /cannot make a sandbox here.*user namespaces/s],
])("where %s nothing runs, and ft doctor says why", async (_, outer, problem) => {
  const folder = scratchFolder();
  const { leader } = createRepos({ ...suiteFiles(), [CONFIG]: `sandbox: true\nsetup: ["echo > ${folder}/ran"]` });
  const programs = placeAt(scratchFolder(), folder);
  symlinkSync(findProgram(process.env, "git"), join(programs.root, "git"));
  if (outer) {
    const real = findProgram(process.env, "bwrap");
    programs.write({ bwrap: `#!/bin/sh\nexec ${real} ${outer} --cap-drop ALL --dev-bind / / ${real} "$@"\n` });
    chmodSync(join(programs.root, "bwrap"), 0o755);
  }
  const env = { PATH: programs.root };
  expect(await leader.ft("run", { env })).toMatchObject({ exitCode: 4, stdout: expect.stringMatching(problem) });
  expect(readdirSync(folder)).not.toContain("ran");
  const { checks } = (await leader.ft("doctor", "--json", { env })).json;
  const { status, message, nextStep } = checks.find(({ name }) => name === "sandbox");
  expect([status, `${message} ${nextStep}`]).toEqual(["problem", expect.stringMatching(problem)]);
});
