import { tmpdir } from "node:os";
import { gitText } from "../../git/run.ts";
import { Timeline } from "../../model/traffic/timeline.ts";
import { findClaude, guardsSkill, OLDEST_GUARDED } from "../../runner/claude/client.ts";
import { stepEnvironment } from "../../runner/process/environment.ts";
import { localLauncher } from "../../runner/process/launcher.ts";
import { Processes } from "../../runner/process/processes.ts";
import { findBubblewrap } from "../../runner/sandbox/confinement.ts";
import type { Context } from "../../util/context.ts";
import { environmentFailed, messageOf } from "../../util/errors.ts";
import { createTempFolder } from "../../util/temp-folder.ts";

/** For `ls-files --deduplicate` and `rev-parse --path-format`. */
const OLDEST_GIT = [2, 31] as const;
const PTY_DEADLINE_MS = 60_000;

export async function checkGit(context: Context): Promise<string> {
  const install = `Install git ${OLDEST_GIT.join(".")} or later.`;
  const said = await gitText({ root: tmpdir(), context }, ["version"]).catch((error) => {
    throw environmentFailed(messageOf(error), install);
  });
  const [version = said, major, minor] = /(\d+)\.(\d+)\S*/.exec(said) ?? [];
  if ((Number(major) - OLDEST_GIT[0] || Number(minor) - OLDEST_GIT[1]) >= 0) return version;
  throw environmentFailed(`git ${version} is too old`, install);
}

async function runOnTerminal(context: Context): Promise<number | undefined> {
  const { Terminal } = await import("../../runner/drivers/terminal.ts");
  const processes = new Processes({ context, launcher: localLauncher }, { cwd: tmpdir(), env: {} });
  const timeline = new Timeline();
  const argv = ["/bin/sh", "-c", "test -t 0 && test -t 1"];
  const terminal = await Terminal.start(processes, { argv }, () => timeline.changed());
  await timeline.until(() => terminal.exitCode !== undefined, context.signal, PTY_DEADLINE_MS);
  const { exitCode } = terminal;
  await terminal.close();
  processes.close();
  return exitCode;
}

export async function checkPty(context: Context): Promise<string> {
  const problem = await runOnTerminal(context).then(
    (exitCode) => (exitCode === 0 ? undefined : "a program started on it found no terminal"),
    (error) => messageOf(error).split("\n")[0],
  );
  if (!problem) return "a program runs on a pseudo-terminal";
  throw environmentFailed(
    `no pseudo-terminal: ${problem}`,
    "Only agent steps need one. Install ft again without --omit=optional; in a container, mount /dev/pts.",
  );
}

export const checkSandbox = async (context: Context) =>
  `${await findBubblewrap(context)} makes one, with user namespaces`;

export async function checkClaude(context: Context): Promise<string> {
  const home = createTempFolder(context, "doctor");
  const env = { ...stepEnvironment(context.env, []), HOME: home.path };
  const client = await findClaude({ context, launcher: localLauncher }, env);
  if (guardsSkill(client)) return client.version;
  throw environmentFailed(
    `${client.version} does not keep the skill's leader from reading expected.md, which takes ${OLDEST_GUARDED} or later`,
    "Run `claude update` before you lead with /functional-testing. Other uses of the client do not need that guard.",
  );
}
