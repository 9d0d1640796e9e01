import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describeBundles } from "./licences.js";
import { precompile } from "./precompile.js";

const root = fileURLToPath(new URL("..", import.meta.url));

// One folder per program, so that they share no chunk: `ft` never loads the agent's SDKs.
const programs = {
  ft: { main: "src/cli/program.ts", library: "src/library/index.ts", vitest: "src/library/vitest.ts" },
  agent: { main: "src/ft-agent/main.ts" },
  "mock-cli": { main: "src/mock-cli/main.ts" },
};

// ft gives gray-matter its own YAML engine, so the built-in one would only slow every start.
const withoutDefaultEngine = {
  name: "without-gray-matter-engines",
  setup(bundler) {
    bundler.onLoad({ filter: /gray-matter.lib.engines\.js$/ }, () => ({ contents: "module.exports = {};" }));
  },
};

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  plugins: [withoutDefaultEngine],
  external: ["@lydell/node-pty", "react-devtools-core", "vitest"],
  define: { "process.env.NODE_ENV": '"production"' },
  logLevel: "warning",
};

const bundle = ([name, entryPoints]) =>
  build({
    ...common,
    entryPoints,
    outdir: `dist/${name}`,
    splitting: true,
    format: "esm",
    banner: {
      js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
    },
  });

// CommonJS, since starting Node's module loader alone would make `ft --version` half as slow again.
const bundleStart = () =>
  build({
    ...common,
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/ft/main.cjs",
    format: "cjs",
    define: { "import.meta.url": "moduleUrl" },
    banner: { js: '"use strict";const moduleUrl=require("node:url").pathToFileURL(__filename).href;' },
    plugins: [
      {
        name: "program-apart",
        setup: (bundler) =>
          bundler.onResolve({ filter: /program\.ts$/ }, () => ({ path: "./main.js", external: true })),
      },
    ],
  });

const bundleHelper = () =>
  build({
    ...common,
    entryPoints: ["src/runner/sandbox/helper.ts"],
    outfile: "dist/sandbox/helper.cjs",
    format: "cjs",
    supported: { "dynamic-import": false },
  });

// Only a sealed suite needs age, which would be a fifth of the script that every `ft verdict` loads.
const bundleAge = () =>
  build({ ...common, entryPoints: ["age-encryption"], outfile: "dist/precompiled/age.cjs", format: "cjs" });
const ageApart = {
  name: "age-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^age-encryption$/ }, () => ({ path: "../precompiled/age.cjs", external: true })),
};

rmSync(`${root}dist`, { recursive: true, force: true });
const [results] = await Promise.all([
  Promise.all(Object.entries(programs).map(bundle)),
  bundleStart(),
  bundleHelper(),
  bundleAge(),
  precompile({ ...common, plugins: [...common.plugins, ageApart] }),
]);
describeBundles(
  results.map(({ metafile }) => metafile),
  `${root}dist`,
);
