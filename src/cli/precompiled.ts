import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
import precompiled from "./precompiled.json" with { type: "json" };
import type { runProgram } from "./program.ts";

type Program = { runProgram: typeof runProgram };

/**
 * The commands that are run all day and are over in a moment, a third of which would go on compiling them. Each names
 * the flags whose module is left out of its script. scripts/precompile.js builds from the same list.
 */
const PRECOMPILED = new Map<string, object>(Object.entries(precompiled));

/** The program for these words as one script with V8's code cache, which Node 20 cannot give an ES module. */
export function loadPrecompiled([command = "", ...words]: string[]): Program | undefined {
  const leftOut = PRECOMPILED.get(command);
  if (!leftOut || words.some((word) => Object.hasOwn(leftOut, word.replace(/=.*/s, "")))) return undefined;
  const file = new URL(`../precompiled/${command}.js`, import.meta.url);
  // V8 ignores a cache made by another version of itself.
  const script = new Script(readFileSync(file, "utf8"), {
    filename: file.href,
    cachedData: readFileSync(new URL(`${file.href}.cache`)),
  });
  return script.runInThisContext()(createRequire(import.meta.url), file.href);
}
