import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { llmSchema } from "../../../../src/core/formats/config.ts";
import { findClaude } from "../../../../src/runner/claude/client.ts";
import { answerTrustDialog } from "../../../../src/runner/claude/trust.ts";
import { llmEnvironment } from "../../../../src/runner/llm/llm.ts";
import { localLauncher } from "../../../../src/runner/process/launcher.ts";
import { PACKAGE_ROOT } from "../../../../src/util/package.ts";
import { CLAUDE, scriptOf, shellReplies } from "../../../support/claude-client.js";
import { testContext } from "../../../support/context.js";
import { runSteps, scratchFolder } from "../../../support/run-job.js";

afterEach(() => vi.unstubAllEnvs());

const MOCK = `"${process.execPath}" "${join(PACKAGE_ROOT, "bin/ft-mock-cli.js")}"`;
const answering = (text) =>
  `"${process.execPath}" "${join(scratchFolder({ "a.js": `console.log("${text}")` }), "a.js")}"`;

function find(setting, PATH = scratchFolder()) {
  vi.stubEnv("FT_CLAUDE", setting);
  return findClaude({ context: testContext(), launcher: localLauncher }, { PATH, HOME: scratchFolder() });
}

describe("the client", () => {
  it("is found on PATH, or by FT_CLAUDE", async () => {
    expect(await find("", join(CLAUDE, ".."))).toMatchObject({
      command: ["claude"],
      version: expect.stringMatching(/^2\./),
    });
    expect((await find(MOCK)).version).toBe("2.0.0");
    expect((await find(answering("10.1.0 (Claude Code)"))).version).toBe("10.1.0");
  });

  it.each([
    ["missing", () => "", "Claude Code (claude) was not found"],
    ["too old", () => answering("1.0.128 (Claude Code)"), "Claude Code 1.0.128 is too old"],
    ["another program", () => answering("hello"), "is not Claude Code"],
  ])("is refused when it is %s", async (_, setting, message) => {
    await expect(find(setting())).rejects.toMatchObject({ exitCode: 5, message: expect.stringContaining(message) });
  });

  it("gets the user's HOME only when it has no key, and no variable that it has no need of", () => {
    const host = { HOME: "/home/user", GITHUB_TOKEN: "x", OPENAI_API_KEY: "x", AWS_PROFILE: "dev" };
    const options = { name: "claude", config: llmSchema.parse({ env: ["AWS_PROFILE"] }), base: { HOME: "/scratch" } };
    expect(llmEnvironment({ ...options, host }).HOME).toBe("/home/user");
    const keyed = llmEnvironment({ ...options, host: { ...host, ANTHROPIC_API_KEY: "dummy" } });
    expect(keyed).toMatchObject({ HOME: "/scratch", ANTHROPIC_API_KEY: "dummy", AWS_PROFILE: "dev" });
    expect(Object.values(keyed)).not.toContain("x");
  });
});

describe("a fixture's permission rules", () => {
  const allow = ["Bash(node -p:*)"];
  const permissions = { allow, deny: ["Bash(node -p 2)"] };

  async function run(claude, { before = [], after = [], folder = "." } = {}) {
    vi.stubEnv("FT_CLAUDE", CLAUDE);
    const replies = [...shellReplies(["node -p 1", "node -p 2", "node -e 3"]), { text: "Done." }];
    const files = {
      "suite/scenarios/01-a/script.yaml": scriptOf(replies),
      [`suite/scenarios/01-a/fixture/${folder}/.claude/settings.json`]: JSON.stringify({ permissions }),
    };
    const steps = [
      ...before.map((command, at) => ({ id: `before${at}`, run: command })),
      { id: "ask", claude: { prompt: "Go.", ...claude } },
      ...after,
    ];
    const raw = await runSteps(steps, { files });
    expect(raw.run.problems).toEqual([]);
    return { ...raw.steps, ran: raw.steps.ask.toolCalls.map(({ denied }) => !denied) };
  }

  const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
  it.each([
    ["in the workspace", {}, {}],
    ["in a cwd", { cwd: "app" }, { folder: "app" }],
    ["in a cwd inside a repository", { cwd: "app" }, { folder: "app", before: ["git init -q"] }],
    ["in a cwd behind a link", { cwd: "link" }, { folder: "app", before: ["ln -s app link"] }],
    ["in a worktree", { cwd: "../tree" }, { before: [`${commit} && git worktree add -q ../tree`] }],
    ["with a config folder of the step's", { env: { CLAUDE_CONFIG_DIR: "${home}/other" } }, {}],
  ])("allow a command, unless one denies it, %s", async (_, step, options) => {
    const { ran, ask } = await run(step, options);
    expect(ran).toEqual([true, false, false]);
    expect(ask.stderr).toBe("");
  });

  it("take effect beside what a step wrote in ~/.claude.json", async () => {
    const project = { hasTrustDialogAccepted: false, mcpServers: { local: { command: "false" } } };
    const config = { mine: "kept", mcpServers: { user: { command: "false" } }, projects: { HERE: project } };
    const before = [`echo '${JSON.stringify(config)}' | sed "s|HERE|$(pwd -P)|" > ~/.claude.json`];
    const { ran, ask, read } = await run({}, { before, after: [{ id: "read", run: "grep mine ~/.claude.json" }] });
    expect(ran).toEqual([true, false, false]);
    expect(ask.session.mcpServers.map(({ name }) => name).sort()).toEqual(["local", "user"]);
    expect(read.stdout).toContain("kept");
  });

  it("allow nothing in a folder that is not trusted", async () => {
    expect((await run({ trusted: false })).ran).toEqual([false, false, false]);
  });

  it("are not worth a write to a HOME that is not the scenario's", () => {
    const [HOME, throwaway] = [scratchFolder(), scratchFolder()];
    answerTrustDialog({ cwd: throwaway, env: { HOME }, throwaway, trusted: true });
    expect(readdirSync(HOME)).toEqual([]);
  });
});

describe("the claude step", () => {
  function run(step, replies, client = CLAUDE) {
    vi.stubEnv("FT_CLAUDE", client);
    return runSteps([{ id: "ask", ...step }], { files: { "suite/scenarios/01-a/script.yaml": scriptOf(replies) } });
  }

  it("fails the run at the turn cap, and keeps what it saw", async () => {
    const raw = await run({ claude: { prompt: "Go.", tools: ["Bash"], maxTurns: 1 } }, shellReplies(["echo seen"]));
    expect(raw.run).toEqual({
      status: "failed",
      problems: [{ step: "ask", message: "Claude Code reached its turn cap" }],
    });
    expect(raw.steps.ask).toMatchObject({ session: { tools: ["Bash"] }, toolCalls: [{ result: "seen" }] });
  });

  it("fails the run with the client's words when it refuses a flag", async () => {
    const raw = await run({ claude: { prompt: "Go.", args: ["--no-such-flag"] } }, []);
    expect(raw.run.problems[0].message).toMatch(/exited with code 1: .*--no-such-flag/);
  });

  it("times out on a client that never ends, and is blocked without one", async () => {
    const slow = `${MOCK} --delay=600000 "--fixture=${join(PACKAGE_ROOT, "fixtures/claude-code/thinking.ndjson")}"`;
    expect((await run({ claude: "Go.", timeout: "300ms" }, [], slow)).steps.ask.outcome).toBe("timeout");
    expect((await run({ claude: "Go." }, [], join(scratchFolder(), "claude"))).run.status).toBe("blocked");
  });
});
