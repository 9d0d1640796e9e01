import { homedir } from "node:os";
import { type Flags, parseFlags } from "./cli/flags.ts";
import { AgentError, messageOf } from "./support/errors.ts";
import { Paths } from "./support/files.ts";

async function run(flags: Flags): Promise<number> {
  const { loadConfig, runHeadless, runInteractive } = await import("./cli/run.ts");
  const config = await loadConfig(flags, process.env, new Paths(process.cwd(), homedir()));
  return (flags.print || flags.outputFormat === "stream-json" ? runHeadless : runInteractive)(flags, config);
}

async function report(error: unknown, { outputFormat }: Flags): Promise<number> {
  // The system's own errors, such as a working folder that is gone, say enough without a stack.
  const isExpected = error instanceof AgentError || (error instanceof Error && "syscall" in error);
  console.error(isExpected ? `Error: ${error.message}` : error);
  if (outputFormat === "stream-json") (await import("./ui/ndjson.ts")).reportFailedStart(messageOf(error));
  return 1;
}

// Once nobody reads the output (`| head`, a closed terminal), wind down as after a hang-up.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => process.emit("SIGHUP", "SIGHUP"));

const flags = parseFlags(process.argv.slice(2));
const status = await run(flags).catch((error) => report(error, flags));
// A side query or a background job may still be pending, and nothing needs it now.
process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
