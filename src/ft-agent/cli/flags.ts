import { Command, InvalidArgumentError, Option } from "commander";
import type { BackendFlags } from "../model/backend.ts";
import type { Limits } from "../model/model.ts";
import type { Mode } from "../permissions/rules.ts";
import { VERSION } from "../support/version.ts";

export interface Flags extends BackendFlags, Limits {
  prompt: string;
  mode: Mode;
  print?: boolean;
  outputFormat: "text" | "stream-json";
  resume?: boolean;
  tools?: string;
  allowedTools?: string;
}

const MODE_FLAGS: [flags: string, mode: Mode, help: string][] = [
  ["--accept-edits", "acceptEdits", "change the project's files without asking"],
  ["--plan", "plan", "change nothing until a plan is approved"],
  ["--auto", "auto", "let a classifier approve or block each action"],
  ["--dont-ask", "dontAsk", "deny whatever would need approval"],
  ["-y, --yolo", "bypassPermissions", "never ask (deny rules still hold)"],
];

const ENVIRONMENT = `
Environment:
  ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL   use the Anthropic API
  OPENAI_API_KEY, OPENAI_BASE_URL         use an OpenAI-compatible API (wins when both of these are set)`;

const positive = (isValid: (value: number) => boolean, expected: string) => (text: string) => {
  if (Number(text) > 0 && isValid(Number(text))) return Number(text);
  throw new InvalidArgumentError(`Give ${expected} above 0.`);
};

/** Prints and exits for `--help`, `--version` and bad usage. */
export function parseFlags(argv: string[]): Flags {
  const modes = MODE_FLAGS.map(([flags, mode, help]) => new Option(flags, help).implies({ mode }));
  const program = new Command("ft-agent")
    .description("A coding agent. With a prompt it answers and exits; without one it starts a conversation.")
    .argument("[prompt...]")
    .option("-p, --print", "print only the answer and never ask; the prompt may come on stdin")
    .addOption(
      new Option("--output-format <format>", "stream-json implies --print")
        .choices(["text", "stream-json"])
        .default("text"),
    )
    .option("--resume", "go on with this project's latest conversation")
    .option("-m, --model <name>", "the model to use")
    .option("--api-base <url>", "the API's base URL")
    .option("--thinking", "let the model reason at length")
    .option("--tools <names>", 'the only tools to offer, with commas between; "" for none')
    .option("--allowed-tools <rules>", 'allow rules, such as "edit_file,run_shell(npm test)"')
    .option("--max-turns <n>", "stop at the nth reply that calls tools", positive(Number.isInteger, "a whole number"))
    .option("--max-cost <usd>", "stop at this estimated cost", positive(Number.isFinite, "an amount"));
  for (const option of modes) {
    program.addOption(
      option.conflicts(modes.filter((other) => other !== option).map((other) => other.attributeName())),
    );
  }
  program
    .version(VERSION, "--version")
    .addHelpText("after", ENVIRONMENT)
    .showHelpAfterError("(ft-agent --help lists the flags)")
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .parse(argv, { from: "user" });
  const options = program.opts<Omit<Flags, "prompt" | "mode"> & { mode?: Mode }>();
  return { ...options, mode: options.mode ?? "default", prompt: program.args.join(" ").trim() };
}
