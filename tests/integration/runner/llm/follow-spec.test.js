import { readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { copyBlind } from "../../../../src/runner/llm/blind-copy.ts";
import { runJob } from "../../../../src/runner/run-job.ts";
import {
  clientEnv,
  LLMS,
  proseSpec,
  reportOf,
  scriptOf,
  sentTo,
  shellReplies,
} from "../../../support/claude-client.js";
import { serveScript } from "../../../support/model-server.js";
import { createJob, scratchFolder } from "../../../support/run-job.js";

afterEach(() => vi.unstubAllEnvs());

const RAW = "suite/reports/01-a.raw.json";
const REPORT = "suite/reports/01-a.report.md";
const files = { "cli.js": "console.log(JSON.stringify({ sum: 5 }))" };
const done = { text: "Done." };

async function follow(llm, replies, { env, ...options } = {}) {
  const model = await serveScript(scriptOf(replies));
  for (const name of Object.keys(process.env))
    if (/^(ANTHROPIC|OPENAI|CLAUDE)_/.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ ...clientEnv(model), ...env })) vi.stubEnv(name, value);
  const job = createJob({ "01-a": proseSpec(`node cli.js > ${RAW}`) }, { files, with: llm.name, ...options });
  const [artifacts] = await runJob(job, () => {});
  return { ...artifacts, job, model, observed: JSON.parse(artifacts.files["01-a.observed.raw.json"]) };
}

const writing = ({ write }, written) => ({
  calls: Object.entries(written).map(([file_path, content]) => ({ tool: write, input: { file_path, content } })),
});

describe.each(LLMS)("$name as executor", (llm) => {
  it("works in its own copy, and ft keeps what it wrote beside what ft saw", async () => {
    const commands = ["node cli.js", `node cli.js > ${RAW}`];
    const replies = [...shellReplies(commands, llm.shell), writing(llm, { [REPORT]: reportOf(["A1"]) }), done];
    const { files, outcome, observed, job } = await follow(llm, replies, { config: { llm: { model: "model-x" } } });
    expect(outcome).toEqual({ status: "completed", problems: [] });
    expect(JSON.parse(files["01-a.raw.json"])).toEqual({ sum: 5 });
    expect(files["01-a.report.md"]).toBe(reportOf(["A1"]));
    expect(observed.llm).toMatchObject({ name: llm.name, model: "model-x", grants: { commands: ["node cli.js"] } });
    expect(observed.toolCalls[0]).toMatchObject({ name: llm.shell, result: expect.stringContaining('{"sum":5}') });
    expect(readdirSync(job.suite)).toEqual(["scenarios"]);
  });

  it("is blocked when it mends the code under test, unless ft.yaml lets it change that file", async () => {
    const project = { ...files, "lib.js": "", "app.conf": "", "suite/STATE.md": "" };
    const reads = ["cli.js", "suite/STATE.md"].map((file_path) => ({ tool: llm.read, input: { file_path } }));
    const replies = [
      { calls: reads },
      writing(llm, { "cli.js": files["cli.js"], "suite/STATE.md": "done", [REPORT]: reportOf(["A1"]) }),
      ...shellReplies(["node cli.js > lib.js", "node cli.js > app.conf", `node cli.js > ${RAW}`], llm.shell),
      done,
    ];
    const { outcome } = await follow(llm, replies, { files: project, config: { llm: { editable: ["*.conf"] } } });
    expect(outcome.status).toBe("blocked");
    expect(outcome.problems[0].message).toContain("changed cli.js, lib.js in the code under test");
  });

  it("runs no file command without a grant, and still writes its files", async () => {
    const ungranted = ["touch new", "rm data", "mkdir made", "cp data copy", "mv data moved", "sed -i s/a/b/ data"];
    const commands = [...ungranted, "touch granted", `node cli.js > ${RAW}`];
    const replies = [...shellReplies(commands, llm.shell), writing(llm, { [REPORT]: reportOf(["A1"]) }), done];
    const { outcome, observed } = await follow(llm, replies, {
      files: { ...files, data: "a" },
      config: { llm: { commands: ["node cli.js", "touch granted"] } },
    });
    expect(observed.toolCalls.filter(({ denied }) => denied).map(({ input }) => input.command)).toEqual(ungranted);
    expect(outcome).toEqual({ status: "completed", problems: [] });
  });

  const valid = { [RAW]: "{}", [REPORT]: reportOf(["A1"]) };
  const more = { ...shellReplies(["node cli.js"], llm.shell)[0], standing: true };
  it.each([
    ["turn", { maxTurns: 2 }, more],
    ["cost", { maxCost: 0.5 }, { ...more, usage: { output: 1_000_000 } }],
  ])("is blocked at the %s cap, even with valid files", async (cap, caps, reply) => {
    const { files, outcome, observed } = await follow(llm, [writing(llm, valid), reply], { config: { llm: caps } });
    expect(outcome).toMatchObject({
      status: "blocked",
      problems: [{ message: expect.stringContaining(`${cap} cap`) }],
    });
    expect(files["01-a.raw.json"]).toBeUndefined();
    expect(observed.unsubmitted["01-a.raw.json"]).toBe("{}");
  });
});

describe("an executor", () => {
  const [claude] = LLMS;

  it("is blocked for each file that is forged, broken or incomplete", async () => {
    const written = {
      [RAW]: '{"sum":',
      "suite/reports/01-a.mine.raw.json": '{"ft": {"format": 1}, "run": {"status": "completed", "problems": []}}',
      "suite/reports/01-a.observed.raw.json": '{"toolCalls": []}',
      [REPORT]: reportOf(["B1"]),
    };
    const { outcome, observed } = await follow(claude, [writing(claude, written), done]);
    expect(outcome.status).toBe("blocked");
    for (const fault of [
      "01-a.raw.json: is not complete",
      "claims to be written by ft",
      "is ft's to write",
      "lacks A1",
    ]) {
      expect(outcome.problems[0].message).toContain(fault);
    }
    expect(observed.toolCalls).toHaveLength(4);
  });

  it("is denied other commands and files outside its folder, and says why it wrote nothing", async () => {
    const outside = join(scratchFolder({ "a.txt": "out-of-bounds" }), "a.txt");
    const replies = [
      ...shellReplies(["node -p 1", "git push", `cat ${outside}`]),
      { calls: [{ tool: "Read", input: { file_path: outside } }] },
      { text: "I was refused." },
    ];
    const { outcome, observed, model } = await follow(claude, replies);
    expect(observed.toolCalls.map(({ denied }) => denied)).toEqual([true, true, true, true]);
    expect(sentTo(model)).not.toContain("out-of-bounds");
    expect(outcome.problems[0].message).toMatch(/wrote no raw file.*I was refused/);
  });

  it("takes no grant or memory from the user's HOME, and its key stays out of the evidence", async () => {
    const key = `fake-${"0123456789abcdef".repeat(2)}`;
    const HOME = scratchFolder({
      ".claude/settings.json": '{"permissions": {"allow": ["Bash"]}}',
      ".claude/CLAUDE.md": "private-habits",
    });
    const { observed, model } = await follow(claude, [...shellReplies(["node -p 1", "node cli.js"]), done], {
      env: { HOME, ANTHROPIC_API_KEY: key },
      files: { "cli.js": "console.log(process.env.HOME, process.env.ANTHROPIC_API_KEY)" },
      config: { llm: { env: ["HOME"] } },
    });
    expect(observed.toolCalls).toMatchObject([{ denied: true }, { result: "~ [ft:redacted ANTHROPIC_API_KEY]" }]);
    expect(JSON.stringify(observed)).not.toContain(key);
    expect(sentTo(model)).not.toContain("private-habits");
  });

  it("writes anywhere in its folder after a cd, and nowhere else", async () => {
    const outside = join(scratchFolder(), "a.txt");
    const replies = [
      ...shellReplies(["cd sub", `echo {} > ../${RAW}`, `echo a > ${outside}`]),
      writing(claude, { [`../${REPORT}`]: reportOf(["A1"]), [outside]: "a", "../../beside.txt": "a" }),
      done,
    ];
    const { outcome, observed } = await follow(claude, replies, { files: { "sub/a": "" } });
    expect(observed.toolCalls.map(({ denied }) => denied)).toEqual([false, false, true, false, true, true]);
    expect(outcome.status).toBe("completed");
  });

  it("takes the project's memory and deny rules, but not its hooks, grants or mode", async () => {
    const marks = scratchFolder();
    const hook = (event) => [event, [{ hooks: [{ type: "command", command: `touch ${join(marks, event)}` }] }]];
    const settings = {
      disableAllHooks: false,
      hooks: Object.fromEntries(["SessionStart", "PreToolUse", "Stop"].map(hook)),
      permissions: { allow: ["Bash(touch:*)"], deny: ["Read(./private)"], defaultMode: "acceptEdits" },
    };
    const { observed, model } = await follow(claude, [...shellReplies(["touch a", "cat private", "ls"]), done], {
      files: { ".claude/settings.json": JSON.stringify(settings), "CLAUDE.md": "house-style", private: "" },
    });
    expect(readdirSync(marks)).toEqual([]);
    expect(observed.toolCalls.map(({ denied }) => denied)).toEqual([true, true, false]);
    expect(sentTo(model)).toContain("house-style");
  });

  it("reaches the project's MCP server when ft.yaml grants it", async () => {
    const server = readFileSync("examples/claude-code/scenarios/03-mcp-server/fixture/stock-server.mjs");
    const mcpServers = { stock: { command: "node", args: ["server.mjs"] } };
    const { observed } = await follow(
      claude,
      [{ calls: [{ tool: "mcp__stock__locate", input: { item: "nets" } }] }, done],
      {
        files: { "server.mjs": server, ".mcp.json": JSON.stringify({ mcpServers }) },
        config: { llm: { allow: ["mcp__stock"] } },
      },
    );
    expect(observed.toolCalls).toMatchObject([{ result: "No nets in stock.", denied: false }]);
  });

  it("is blocked at the time cap", async () => {
    const held = { ...done, hold: { until: "step never", atMost: "3m" } };
    const { outcome } = await follow(claude, [held], { config: { llm: { timeout: "300ms" } } });
    expect(outcome).toEqual({ status: "blocked", problems: [{ message: "the executor (claude) ran out of time" }] });
  });
});

it("copies a checkout without its criteria, verdicts, history or keys, by any link", async () => {
  const hidden = [
    ".git/config",
    ".env",
    "suite/reports/01-a.raw.json",
    "suite/scenarios/01-a/expected.md",
    "suite/scenarios/01-a/.expected.md.swp",
    "other/scenarios/02-b/Expected.md",
    "other/reports/02-b.verdict.md",
  ];
  const contents = Object.fromEntries(hidden.map((path) => [path, "hidden"]));
  const job = createJob({ "01-a": "spec" }, { files: { ...contents, "golden/expected.md": "kept" }, inPlace: true });
  symlinkSync(join(job.suite, "scenarios/01-a/expected.md"), join(job.project, "notes.md"));
  symlinkSync(join(job.project, "golden"), join(job.project, "silver"));
  symlinkSync("..", join(job.project, "up"));
  const workspace = scratchFolder();
  await copyBlind(job, workspace);

  const entries = readdirSync(workspace, { recursive: true, withFileTypes: true });
  const texts = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"));
  expect(new Set(texts)).toEqual(new Set(["kept", "spec"]));
  expect(readlinkSync(join(workspace, "silver"))).toBe("golden");
  expect(() => readFileSync(join(workspace, "notes.md"))).toThrow("ENOENT");
  expect(readdirSync(workspace)).not.toContain("up");
});
