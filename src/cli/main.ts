import { VERSION } from "../util/package.ts";
import { loadPrecompiled } from "./precompiled.ts";

async function run(words: string[]): Promise<void> {
  const { runProgram } = loadPrecompiled(words) ?? (await import("./program.ts"));
  process.exitCode = await runProgram(words);
  // A timer or socket that some library forgot must not keep a finished command from ending.
  process.stdout.write("", () => setTimeout(() => process.exit(), 1000).unref());
}

const words = process.argv.slice(2);

// Answered before anything else is loaded.
if (words.length === 1 && (words[0] === "--version" || words[0] === "-V")) process.stdout.write(`${VERSION}\n`);
else void run(words);
