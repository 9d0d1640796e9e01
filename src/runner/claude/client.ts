import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "shell-quote";
import type { Context } from "../../util/context.ts";
import { codeOf, environmentFailed, messageOf } from "../../util/errors.ts";
import { Processes, type ProcessOwner } from "../process/processes.ts";

const OLDEST_MAJOR = 2;
const VERSION_DEADLINE_MS = 60_000;
const HOW_TO_GET = "Install it with `npm install -g @anthropic-ai/claude-code`, or set FT_CLAUDE to its path.";

export interface Client {
  command: string[];
  version: string;
}

/** Variables that keep the client from updating itself or reporting home during a test. */
export const QUIET_ENV = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", DISABLE_AUTOUPDATER: "1" };

/** Makes the client run one task and write NDJSON, which it does only when verbose. */
export const HEADLESS_FLAGS = ["-p", "--output-format", "stream-json", "--verbose"];

/** `FT_CLAUDE` is a path or a command line. The client runs in another folder, so its path is made absolute. */
export function clientCommand({ cwd, env }: Context): string[] {
  const setting = env.FT_CLAUDE;
  if (!setting?.trim()) return ["claude"];
  const words = existsSync(resolve(cwd, setting))
    ? [setting]
    : parse(setting, env).filter((word) => typeof word === "string");
  const [program = setting, ...args] = words;
  return [/[\\/]/.test(program) ? resolve(cwd, program) : program, ...args];
}

async function askVersion(owner: ProcessOwner, command: string[], env: Record<string, string>): Promise<string> {
  const processes = new Processes(owner, { cwd: "/", env: { ...env, ...QUIET_ENV } });
  const argv = [...command, "--version"];
  try {
    const { exitCode, stdout, stderr } = await processes.run({ argv }, AbortSignal.timeout(VERSION_DEADLINE_MS));
    if (exitCode === 0) return stdout.trim();
    throw new Error(`Command failed: ${argv.join(" ")}\n${stderr}`);
  } catch (failure) {
    const error = (failure as Error).cause ?? failure;
    const reason = codeOf(error) === "ENOENT" ? "was not found" : `does not start: ${messageOf(error).trim()}`;
    throw environmentFailed(`Claude Code (${command[0]}) ${reason}`, HOW_TO_GET);
  } finally {
    processes.close();
  }
}

/** The user's Claude Code: the one that `FT_CLAUDE` names, or else `claude` on the PATH of `env`. */
export async function findClaude(owner: ProcessOwner, env: Record<string, string>): Promise<Client> {
  const command = clientCommand(owner.context);
  const answer = await askVersion(owner, command, env);
  const [, version, major] = /^v?((\d+)\.\d+\.\d+\S*)/m.exec(answer) ?? [];
  if (!version) {
    throw environmentFailed(`${command[0]} is not Claude Code: its --version is "${answer.slice(0, 80)}"`, HOW_TO_GET);
  }
  if (Number(major) < OLDEST_MAJOR) {
    const cause = `Claude Code ${version} is too old: ft needs ${OLDEST_MAJOR}.0.0 or later`;
    throw environmentFailed(cause, "Run `claude update`, or set FT_CLAUDE to a newer copy.");
  }
  return { command, version };
}

/** The first client to honour a skill's `disallowed-tools`. The skill's ft.mjs, which stands alone, has it too. */
export const OLDEST_GUARDED = "2.1.152";

/** Whether this client denies the skill's leader a read of expected.md. An older one does all else that ft asks. */
export const guardsSkill = ({ version }: Client): boolean =>
  version.localeCompare(OLDEST_GUARDED, "en", { numeric: true }) >= 0;

/** Writes `--flag=value` for each value. Without the `=`, a flag that takes a list would swallow what follows it. */
export const repeated = (flag: string, values: string[]) => values.map((value) => `${flag}=${value}`);
