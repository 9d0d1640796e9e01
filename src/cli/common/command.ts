import type { Command } from "commander";
import type { Context } from "../../util/context.ts";
import type { ExitCode } from "../../util/errors.ts";

/** Every command has these. */
export interface CommonOptions {
  dir?: string;
  json?: boolean;
}

/** What a command has to say. The program prints either `json` or `text` on stdout; all else goes to stderr. */
export interface Reply {
  json: unknown;
  text: string;
  exitCode?: ExitCode;
}

/** The exports of a file in `commands/`. */
export interface CommandModule {
  /** Adds the command's arguments and flags. */
  define(command: Command): void;
  run(words: string[], options: CommonOptions, context: Context): Promise<Reply>;
}
