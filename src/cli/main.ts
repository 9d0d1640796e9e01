import { EXIT } from "../util/errors.ts";
import { VERSION } from "../util/package.ts";
import { loadPrecompiled } from "./precompiled.ts";

async function run(words: string[]): Promise<void> {
  const { runProgram } = loadPrecompiled(words) ?? (await import("./program.ts"));
  // Node exits 0 once nothing is left to wait for, and that would read as an OK.
  const unfinished = () => {
    process.stderr.write("ft: internal error: the command ended before it had a result. Run it again.\n");
    process.exitCode = EXIT.environment;
  };
  process.once("beforeExit", unfinished);
  process.exitCode = await runProgram(words);
  process.off("beforeExit", unfinished);
  // A timer or socket that some library forgot must not keep a finished command from ending.
  process.stdout.write("", () => setTimeout(() => process.exit(), 1000).unref());
}

const words = process.argv.slice(2);

// Answered before anything else is loaded.
if (words.length === 1 && (words[0] === "--version" || words[0] === "-V")) process.stdout.write(`${VERSION}\n`);
else void run(words);
