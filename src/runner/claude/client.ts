import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { parse } from "shell-quote";
import type { Context } from "../../util/context.ts";
import { codeOf, environmentFailed, messageOf } from "../../util/errors.ts";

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
function clientCommand({ cwd, env }: Context): string[] {
  const setting = env.FT_CLAUDE;
  if (!setting?.trim()) return ["claude"];
  const words = existsSync(resolve(cwd, setting))
    ? [setting]
    : parse(setting, env).filter((word) => typeof word === "string");
  const [program = setting, ...args] = words;
  return [/[\\/]/.test(program) ? resolve(cwd, program) : program, ...args];
}

async function askVersion([program, ...args]: string[], env: Record<string, string>): Promise<string> {
  try {
    const options = { env: { ...env, ...QUIET_ENV }, timeout: VERSION_DEADLINE_MS, killSignal: "SIGKILL" as const };
    return (await promisify(execFile)(program as string, [...args, "--version"], options)).stdout.trim();
  } catch (error) {
    const reason = codeOf(error) === "ENOENT" ? "was not found" : `does not start: ${messageOf(error).trim()}`;
    throw environmentFailed(`Claude Code (${program}) ${reason}`, HOW_TO_GET);
  }
}

/** The user's Claude Code: the one that `FT_CLAUDE` names, or else `claude` on the PATH of `env`. */
export async function findClaude(context: Context, env: Record<string, string>): Promise<Client> {
  const command = clientCommand(context);
  const answer = await askVersion(command, env);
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

const MENTION = /(?<!\w)@/g;

/**
 * JSON that is safe in a prompt. The client reads `@path` as an order to attach that file, even with no tools,
 * and a `<` could close the tag that frames the data.
 */
export const inertJson = (value: unknown): string =>
  JSON.stringify(value).replace(MENTION, "\\u0040").replaceAll("</", "\\u003c/");

/** One flag a value, joined by `=`, so that a list flag cannot swallow what follows it. */
export const repeated = (flag: string, values: string[]) => values.map((value) => `${flag}=${value}`);
