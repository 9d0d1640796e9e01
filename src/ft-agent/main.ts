import { homedir } from "node:os";
import { type Flags, parseFlags } from "./cli/flags.ts";
import { Paths } from "./project/paths.ts";
import { AgentError, messageOf } from "./support/errors.ts";

async function run(flags: Flags): Promise<number> {
  const { loadConfig } = await import("./cli/config.ts");
  const config = await loadConfig(flags, process.env, new Paths(process.cwd(), homedir()));
  if (flags.print || flags.outputFormat === "stream-json") {
    return (await import("./cli/headless.ts")).runHeadless(flags, config);
  }
  return (await import("./cli/attended.ts")).runAttended(flags, config);
}

async function report(error: unknown, { outputFormat }: Flags): Promise<number> {
  // The system's own errors, such as a working folder that is gone, say enough without a stack.
  const isForeseen = error instanceof AgentError || (error instanceof Error && "syscall" in error);
  console.error(isForeseen ? `Error: ${error.message}` : error);
  if (outputFormat === "stream-json") (await import("./ui/ndjson.ts")).reportFailedStart(messageOf(error));
  return 1;
}

// Once nobody reads the output (`| head`, a closed terminal), wind down as after a hang-up.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => process.emit("SIGHUP", "SIGHUP"));

const flags = parseFlags(process.argv.slice(2));
const status = await run(flags).catch((error) => report(error, flags));
// A side query or a background job may still be pending, and nothing needs it now.
process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
