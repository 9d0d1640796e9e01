import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { OLDEST_GUARDED } from "../../../../src/runner/claude/client.ts";
import { PACKAGE_ROOT } from "../../../../src/util/package.ts";
import {
  CLAUDE,
  clientEnv,
  scriptOf,
  shellReplies,
  startClaude,
  transcriptOf,
} from "../../../support/claude-client.js";
import { serveScript } from "../../../support/model-server.js";
import { createRepos, suiteFiles } from "../../../support/repos.js";
import { scratchFolder } from "../../../support/run-job.js";

const SCRIPT = join(PACKAGE_ROOT, ".claude/skills/functional-testing/ft.mjs");

it("has ft doctor warn of a client that ignores the skill's guard, and fail nothing", async () => {
  const { leader } = createRepos(suiteFiles());
  const reporting = (version) =>
    `"${process.execPath}" "${join(scratchFolder({ "a.js": `console.log("${version} (Claude Code)")` }), "a.js")}"`;
  const statuses = [];
  for (const FT_CLAUDE of [...["2.1.69", "2.1.151", "2.1.152", "2.10.0"].map(reporting), CLAUDE]) {
    const { exitCode, json } = await leader.ft("doctor", "--json", { env: { FT_CLAUDE } });
    expect(exitCode).toBe(0);
    const { status, message } = json.checks.find(({ name }) => name === "Claude Code");
    expect(message.includes("expected.md")).toBe(status === "warning");
    statuses.push(status);
  }
  expect(statuses).toEqual(["warning", "warning", "ok", "ok", "ok"]);
});

it("warns the leader under a client that is old or gives no version, and still runs ft", async () => {
  // Only the pinned client may be started, so an older one is played by the variable that it would set.
  const prefixes = ["", "AI_AGENT=claude-code_2-1-152_agent", "AI_AGENT=claude-code_2-1-151_agent", "AI_AGENT="];
  const commands = prefixes.map((prefix) => `${prefix} node "${SCRIPT}" --help`.trim());
  const model = await serveScript(scriptOf([...shellReplies(commands), { text: "Done." }]));
  const options = { cwd: scratchFolder(), env: clientEnv(model), input: "Go." };
  const { toolCalls } = transcriptOf((await startClaude(["--allowedTools=Bash"], options)).stdout);
  for (const { result } of toolCalls) expect(result).toContain("Usage: ft");
  const warning = `guard needs ${OLDEST_GUARDED} or later`;
  expect(toolCalls.map(({ result }) => result.includes(warning))).toEqual([false, false, true, true]);
  expect((await execa(process.execPath, [SCRIPT, "--help"], { extendEnv: false, env: {} })).stderr).toBe("");
});
