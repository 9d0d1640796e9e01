import { existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));

// One folder per program, so that they share no chunk: `ft` never loads the agent's SDKs.
const programs = {
  ft: "src/cli/main.ts",
  agent: "src/agent/main.ts",
  "mock-cli": "src/claude/mock/main.ts",
};

rmSync(`${root}dist`, { recursive: true, force: true });
await Promise.all(
  Object.entries(programs)
    .filter(([, entry]) => existsSync(root + entry))
    .map(([name, entry]) =>
      build({
        absWorkingDir: root,
        entryPoints: { main: entry },
        outdir: `dist/${name}`,
        bundle: true,
        splitting: true,
        format: "esm",
        platform: "node",
        target: "node20",
        minifyWhitespace: true,
        minifySyntax: true,
        external: ["@lydell/node-pty", "react-devtools-core"],
        define: { "process.env.NODE_ENV": '"production"' },
        banner: {
          js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
        },
        logLevel: "warning",
      }),
    ),
);
