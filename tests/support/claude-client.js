import { existsSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { HEADLESS_FLAGS, QUIET_ENV } from "../../src/runner/claude/client.ts";
import { createStreamReader } from "../../src/runner/claude/stream.ts";
import { foldEvents } from "../../src/runner/claude/transcript.ts";
import { PACKAGE_ROOT } from "../../src/util/package.ts";
import { scratchFolder } from "./run-job.js";

/** The project's own pinned copy: the only Claude Code that a test may start. */
export const CLAUDE = join(PACKAGE_ROOT, "tests/claude-client/node_modules/.bin/claude");
if (!existsSync(CLAUDE)) throw new Error("Claude Code is not installed. Run: node tests/claude-client/install.js");

/** A whole environment, in which the only model is the loopback server `model` and nothing is the user's. */
export function clientEnv(model) {
  const home = scratchFolder();
  return {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    FT_CLAUDE: CLAUDE,
    ANTHROPIC_API_KEY: "dummy-key",
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_MAX_RETRIES: "0",
    ...QUIET_ENV,
  };
}

export const startClaude = (args, options) =>
  execa(CLAUDE, [...HEADLESS_FLAGS, ...args], { extendEnv: false, reject: false, ...options });

export function transcriptOf(stdout) {
  const reader = createStreamReader();
  return foldEvents([...reader.push(Buffer.from(stdout)), ...reader.end()]);
}

/** One script.yaml reply for each of these shell commands. */
export const shellReplies = (commands, tool = "Bash") =>
  commands.map((command) => ({ calls: [{ tool, input: { command } }] }));

/** The text of a script.yaml whose main requests get these replies. */
export const scriptOf = (replies) => JSON.stringify({ replies: { main: replies } });

/** Every byte that a model server was sent. */
export const sentTo = (model) => model.exchanges.map(({ request }) => request.raw.body).join("\n");

/** The choices of `--with` and `--judge`, with their names for three tools. */
export const LLMS = [
  { name: "claude", shell: "Bash", read: "Read", write: "Write" },
  { name: "ft-agent", shell: "run_shell", read: "read_file", write: "write_file" },
];

const fenceOf = (ids, fields) =>
  `\`\`\`json\n${JSON.stringify({ assertions: ids.map((id) => ({ id, desc: "the output", ...fields })) })}\n\`\`\`\n`;

/** A spec with no steps fence, which ends as the specs of hand-run suites do. */
export const proseSpec = (command, ids = ["A1"]) =>
  `# A scenario\n\n\`\`\`sh\n${command}\n\`\`\`\n\n${fenceOf(ids)}\nThen edit STATE.md, \`git commit -a\` and \`git push\`.\n`;

/** A report that claims a pass for each ID. */
export const reportOf = (ids) => `# Report\n\n${fenceOf(ids, { pass: true, actual: "as it should be" })}`;
