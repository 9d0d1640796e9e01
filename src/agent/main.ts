import { homedir } from "node:os";
import { type Flags, parseFlags } from "./cli/flags.ts";
import { Paths } from "./project/paths.ts";
import { AgentError } from "./support/errors.ts";

async function run(flags: Flags): Promise<number> {
  const { loadConfig } = await import("./cli/config.ts");
  const config = await loadConfig(flags, process.env, new Paths(process.cwd(), homedir()));
  if (flags.print || flags.outputFormat === "stream-json") {
    return (await import("./cli/headless.ts")).runHeadless(flags, config);
  }
  return (await import("./cli/attended.ts")).runAttended(flags, config);
}

function report(error: unknown): number {
  console.error(error instanceof AgentError ? `Error: ${error.message}` : error);
  return 1;
}

// Once nobody reads the output (`| head`, a closed terminal), wind down as after a hang-up.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => process.emit("SIGHUP", "SIGHUP"));

const status = await run(parseFlags(process.argv.slice(2))).catch(report);
// A side query or a background job may still be pending, and nothing needs it now.
process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
