import { Command, CommanderError } from "commander";
import { EXIT } from "../util/errors.ts";
import { stringifyJson } from "../util/json.ts";
import { VERSION } from "../util/package.ts";
import { printable } from "../util/text.ts";
import { COMMANDS, loadCommand, QUICK_MOVES } from "./command-table.ts";
import { explainError, type Reply } from "./common/command.ts";
import { createProcessContext } from "./process-context.ts";

const EXIT_CODES = `
Exit codes: 0 done, all OK; 1 a FAIL or a finding; 2 bad usage or an invalid file;
3 refused; 4 no verdict yet; 5 git or the environment failed.`;

const printJson = (value: unknown) => process.stdout.write(`${stringifyJson(value, 2)}\n`);

function print({ json, text }: Reply, asJson: boolean): void {
  if (asJson) printJson(json);
  else if (text) process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

export async function runProgram(words: string[]): Promise<number> {
  // A reader that has seen enough, such as `head`, is no reason to abandon a move half-way.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const asJson = words.includes("--json");
  const names = Object.values(COMMANDS).flatMap(Object.keys);
  const named = words.find((word, index) => names.includes(word) && words[index - 1] !== "--dir");
  let args = words.length ? words : ["--help"];
  let exitCode: number = EXIT.ok;
  try {
    const program = new Command("ft")
      .description("Blind functional tests between a leader and an executor, joined by git.")
      .version(VERSION)
      .option("--dir <folder>", "the suite (default: tests/functional)")
      .option("--json", "print one JSON document on stdout")
      .configureHelp({ showGlobalOptions: true })
      .configureOutput({ outputError() {} })
      .addHelpText("after", EXIT_CODES)
      .exitOverride();
    for (const [group, commands] of Object.entries(COMMANDS)) {
      for (const [name, summary] of Object.entries(commands)) {
        const command = program.command(name).description(summary).helpGroup(group);
        if (name !== named) continue;
        const { define, run } = await loadCommand(name);
        define(command);
        // Such a flag takes its value only after `=`, so that it never swallows a scenario's number.
        for (const { long, presetArg } of command.options.filter(({ flags }) => flags.includes("[=")))
          args = args.map((word) => (word === long ? `${long}=${presetArg}` : word));
        command.action(async () => {
          const reply = await run(
            command.args,
            command.optsWithGlobals(),
            createProcessContext({ isQuickMove: QUICK_MOVES.includes(name) }),
          );
          print(reply, asJson);
          exitCode = reply.exitCode ?? EXIT.ok;
        });
      }
    }
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
    const { message, nextStep, exitCode } = explainError(error, named);
    process.stderr.write(printable(`ft: ${message}\n${nextStep}\n`));
    if (asJson) printJson({ error: { message, nextStep, exitCode } });
    return exitCode;
  }
}
