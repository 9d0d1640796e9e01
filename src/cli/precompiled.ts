import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
import type { runProgram } from "./program.ts";

type Program = { runProgram: typeof runProgram };

/** Run all day and over in a moment, these would spend a third of their time being compiled. */
const PRECOMPILED_COMMANDS = ["status", "verdict"];

/** Flags whose code is left out of the precompiled bundles. */
const NEEDS_THE_REST = /^--(watch|judge)/;

/** The program for these words as one script with V8's code cache, which Node 20 cannot give an ES module. */
export function loadPrecompiled([command = "", ...words]: string[]): Program | undefined {
  if (!PRECOMPILED_COMMANDS.includes(command) || words.some((word) => NEEDS_THE_REST.test(word))) return undefined;
  const file = new URL(`../precompiled/${command}.js`, import.meta.url);
  // V8 ignores a cache made by another version of itself.
  const script = new Script(readFileSync(file, "utf8"), {
    filename: file.href,
    cachedData: readFileSync(new URL(`${file.href}.cache`)),
  });
  return script.runInThisContext()(createRequire(import.meta.url), file.href);
}
