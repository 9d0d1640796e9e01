import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { codeOf, EXIT, FtError, invalid } from "../util/errors.ts";
import { loadFixture } from "./fixture.ts";

const VERSION = "2.0.0 (Mock Claude Code)";
const DEFAULT_DELAY = "20";

const HELP = `Usage: ft-mock-cli --fixture=<PATH> [--delay=<MS>] [Claude Code's flags]

Stands in for Claude Code: writes the messages of an NDJSON fixture to stdout, one a line.

Options:
  --fixture=<PATH>  The file to play back (required)
  --delay=<MS>      Milliseconds between messages (default: ${DEFAULT_DELAY})
  -v, --version     Print the version
  -h, --help        Print this help

Any other flag or argument is accepted and ignored.`;

/** Resolves once the line has left this process. */
const writeLine = (line: string) => new Promise((resolve) => process.stdout.write(`${line}\n`, resolve));

async function main(): Promise<unknown> {
  const { values } = parseArgs({
    strict: false,
    options: {
      fixture: { type: "string" },
      delay: { type: "string", default: DEFAULT_DELAY },
      version: { type: "boolean", short: "v" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return writeLine(HELP);
  if (values.version) return writeLine(VERSION);
  if (typeof values.fixture !== "string" || !values.fixture) throw invalid("no fixture given", "Add --fixture=<PATH>.");
  if (!/^\d{1,9}$/.test(String(values.delay))) {
    throw invalid("--delay is not a whole number of milliseconds", `Write it as --delay=${DEFAULT_DELAY}.`);
  }
  const delay = Number(values.delay);
  for (const [index, line] of loadFixture(values.fixture).entries()) {
    if (index > 0 && delay > 0) await sleep(delay);
    await writeLine(line);
  }
  return undefined;
}

// A reader may stop listening once it has what it needs.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? EXIT.ok : EXIT.environment));

try {
  await main();
} catch (error) {
  if (!(error instanceof FtError)) throw error;
  process.stderr.write(`ft-mock-cli: ${error.message}\n${error.nextStep}\n`);
  process.exitCode = error.exitCode;
}
