import { mkdirSync, writeFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

// src/cli/precompiled.ts loads these, and sends --watch and --judge to the ordinary bundle.
const COMMANDS = ["status", "verdict"];

const onlyFor = (command) => ({
  name: "only-one-command",
  setup(bundler) {
    bundler.onLoad({ filter: /cli.commands.\w+\.ts$|report.live.watch\.tsx?$|ask-judge\.ts$/ }, ({ path }) =>
      path.endsWith(`${command}.ts`) ? undefined : { contents: "export {};" },
    );
  },
});

/** Compiles every function now, where V8 would leave each to its first call. */
function codeCacheOf(source) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

async function precompileOne(command, options) {
  const { outputFiles } = await build({
    ...options,
    entryPoints: ["src/cli/program.ts"],
    write: false,
    format: "iife",
    globalName: "program",
    banner: { js: '(function(require,moduleUrl){"use strict";' },
    footer: { js: "return program})" },
    define: { ...options.define, "import.meta.url": "moduleUrl" },
    plugins: [...options.plugins, onlyFor(command)],
  });
  const file = `${options.absWorkingDir}dist/precompiled/${command}.js`;
  mkdirSync(`${options.absWorkingDir}dist/precompiled`, { recursive: true });
  writeFileSync(file, outputFiles[0].text);
  writeFileSync(`${file}.cache`, codeCacheOf(outputFiles[0].text));
}

export const precompile = (options) => Promise.all(COMMANDS.map((command) => precompileOne(command, options)));
