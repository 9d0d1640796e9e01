import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build } from "esbuild";

// src/cli/precompiled.ts loads what is built here.
const COMMANDS = JSON.parse(readFileSync(new URL("../src/cli/precompiled.json", import.meta.url)));

/** Empties the other commands, and the modules of the flags that go to the ordinary bundle. */
const onlyFor = (command) => ({
  name: "only-one-command",
  setup(bundler) {
    const leftOut = Object.values(COMMANDS[command])
      .flat()
      .map((file) => join(bundler.initialOptions.absWorkingDir, file));
    const isOtherCommand = (path) => /cli.commands.\w+\.ts$/.test(path) && basename(path) !== `${command}.ts`;
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
      isOtherCommand(path) || leftOut.includes(path) ? { contents: "export {};" } : undefined,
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

export const precompile = (options) =>
  Promise.all(Object.keys(COMMANDS).map((command) => precompileOne(command, options)));
