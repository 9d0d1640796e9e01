import { type Command, CommanderError } from "commander";
import type { Context } from "../../util/context.ts";
import { codeOf, type ExitCode, environmentFailed, FtError, invalid, messageOf } from "../../util/errors.ts";
import { VERSION } from "../../util/package.ts";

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

/** Tells a failure that the user can act on from a bug in ft. */
export function explainError(error: unknown, commandName: string | undefined): FtError {
  if (error instanceof FtError) return error;
  if (error instanceof CommanderError) {
    return invalid(error.message.replace(/^error: /, ""), `See \`ft ${commandName ? `${commandName} ` : ""}--help\`.`);
  }
  if (codeOf(error) === "ENOSPC")
    return environmentFailed("the disk is full", "Free some space, then run the same command again.");
  if (error instanceof Error && "syscall" in error)
    return environmentFailed(error.message, "Mend that, then run the same command again.");
  const trace = process.env.FT_DEBUG && error instanceof Error ? error.stack : messageOf(error);
  return environmentFailed(
    `internal error: ${trace}`,
    `This is a bug in ft ${VERSION}. Please report it, with the output under FT_DEBUG=1.`,
  );
}
