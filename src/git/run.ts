import { simpleGit } from "simple-git";
import type { Context } from "../util/context.ts";
import { EXIT, FtError, messageOf } from "../util/errors.ts";

/** The folder that git runs in, and for whom. A `Suite` and a `Checkout` are both one. */
export interface Repo {
  root: string;
  context: Context;
}

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** Overrides the user's configuration. */
  config?: Record<string, string>;
}

export class GitFailure extends FtError {
  constructor(
    command: string,
    /** What git said. */
    readonly detail: string,
    readonly status: number | undefined,
  ) {
    super(EXIT.environment, `git ${command} failed: ${detail}`, "Mend that, then run the same command again.");
  }
}

const SILENCE_LIMIT_MS = 10 * 60_000;

// Set while a git hook runs, these would aim ft's commands at another repository or index.
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|CONFIG_PARAMETERS|\w+_PATHSPECS)$/;

const withoutCredentials = (text: string) => text.replace(/(\w+:\/\/)[^/\s@]+@/g, "$1");

/** The one way that ft runs git. Any exit status but 0 throws, whether or not git said anything. */
export async function git(repo: Repo, args: string[], options: GitOptions = {}): Promise<Buffer> {
  repo.context.signal.throwIfAborted();
  const inherited = Object.entries(repo.context.env).filter(([name]) => !REDIRECTING.test(name));
  // ft reads git's messages, so they are asked for in English.
  const env = { ...Object.fromEntries(inherited), LANGUAGE: "en", GIT_OPTIONAL_LOCKS: "0", ...options.env };
  let stdout: Buffer[] = [];
  let failure: GitFailure | undefined;
  const client = simpleGit({
    baseDir: repo.root,
    // The user's own environment and configuration are trusted here as they are in the user's shell.
    allowEnvironment: Object.keys(env),
    allowConfig: ["*"],
    config: Object.entries(options.config ?? {}).map((entry) => entry.join("=")),
    unsafe: { allowAbbreviatedOptions: true, allowUnsafeConfigEnvCount: true },
    completion: { onExit: false },
    timeout: { block: SILENCE_LIMIT_MS },
    input: () => options.input,
    errors(error, { exitCode, stdOut, stdErr }) {
      if (exitCode === 0 && !error) {
        // Taken from here as bytes, which also spares simple-git decoding them.
        stdout = stdOut.splice(0);
        return undefined;
      }
      const said = Buffer.concat(stdErr)
        .toString()
        .replace(/^hint:.*\n?/gm, "")
        .trim();
      const detail = /spawn git ENOENT/.test(said) ? "git is not installed, or not on PATH" : said;
      failure = new GitFailure(
        args[0] as string,
        withoutCredentials(detail || messageOf(error ?? `exit status ${exitCode}`)),
        exitCode,
      );
      return failure;
    },
  });
  // simple-git waits 50 ms after a command that printed nothing.
  client.env(env).outputHandler((_, output) => output.once("end", () => output.emit("data", Buffer.alloc(0))));
  try {
    await client.raw(args);
  } catch (error) {
    throw failure ?? new GitFailure(args[0] as string, messageOf(error), undefined);
  }
  return Buffer.concat(stdout);
}

export const gitText = async (repo: Repo, args: string[], options?: GitOptions) =>
  (await git(repo, args, options)).toString().replace(/\n$/, "");

/** The fields of a `-z` listing. */
export const gitFields = async (repo: Repo, args: string[], options?: GitOptions) =>
  (await git(repo, args, options)).toString().split("\0").slice(0, -1);

/** For the commands that answer "no" with exit status 1. Any other failure still throws. */
export async function gitAnswer(repo: Repo, args: string[]): Promise<string | undefined> {
  try {
    return await gitText(repo, args);
  } catch (error) {
    if (error instanceof GitFailure && error.status === 1) return undefined;
    throw error;
  }
}

/** A path as a pathspec in which no character is special. */
export const literal = (path: string) => `:(literal)${path}`;
