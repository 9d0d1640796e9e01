import { realpathSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { describeSaved } from "../../commands/setup/files/draft.ts";
import { initialise } from "../../commands/setup/init.ts";
import { READY_SUITES, type ReadySuite } from "../../commands/setup/ready-suite.ts";
import { locateSuite } from "../../suite/locate.ts";
import type { Context } from "../../util/context.ts";
import { invalid } from "../../util/errors.ts";
import { printable, widest } from "../../util/text.ts";
import type { CommonOptions, Reply } from "../common/command.ts";

interface Options extends CommonOptions {
  suite?: ReadySuite;
  mcp?: string;
  http?: string;
  setup?: string[];
  env?: string[];
  header?: string[];
}

function urlPath(text: string): string {
  if (text.startsWith("/")) return text;
  throw new InvalidArgumentError("Give the endpoint's path, such as /mcp.");
}

function variableNames(text: string, earlier: string[] = []): string[] {
  if (/^[A-Za-z_]\w*$/.test(text)) return [...earlier, text];
  // Commander's own message would repeat the value, which may be a secret.
  throw invalid("--env takes a variable's name, without its value", "Set the value in the environment or in .env.");
}

export const define = (command: Command) =>
  command
    .addOption(new Option("--suite <name>", "bring a ready suite").choices(Object.keys(READY_SUITES)))
    .option("--mcp <command>", "write scenarios from what this MCP server offers (a command, or a URL)")
    .addOption(
      new Option("--http [path]", "the command serves streamable HTTP on $PORT").preset("/mcp").argParser(urlPath),
    )
    .option("--setup <command...>", "what installs and builds the server, in place of ft's guess")
    .option("--env <name>", "a variable that the server needs; repeat it for more", variableNames)
    .option(
      "--header <header>",
      "'Name: value' for an HTTP server, where $NAME reads a variable; repeat it for more",
      (text, earlier?: string[]) => [...(earlier ?? []), text],
    );

export async function run(
  _: string[],
  { dir, suite: ready, mcp, http, setup, env, header }: Options,
  context: Context,
): Promise<Reply> {
  if (mcp === undefined && (http || setup || env || header)) {
    throw invalid("--http, --setup, --env and --header describe the server of --mcp", 'Add --mcp "COMMAND".');
  }
  const suite = locateSuite(context, dir);
  const cwd = realpathSync(context.cwd);
  const server =
    mcp === undefined ? undefined : { server: mcp, cwd, http, setup: setup ?? [], env: env ?? [], headers: header };
  const result = await initialise(suite, { ready, server });
  const changes = describeSaved(result, suite.layout);
  const width = widest(result.next.map(({ command }) => command));
  const sections = [
    changes.length ? changes : [`Nothing to do: ${suite.name} is set up.`],
    result.notes,
    ["Next:", ...result.next.map(({ command, purpose }) => `  ${command.padEnd(width)}  ${purpose}`)],
  ];
  const text = sections.flatMap((lines) => lines.join("\n") || []).join("\n\n");
  return { json: { suite: suite.name, ...result }, text: printable(text) };
}
