// Builds ft when npm installs it from a clone or a git URL.

import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

// A global install runs this before the build's own dependencies are there, and passes its flags on to any npm within.
if (!existsSync(`${root}node_modules/esbuild`)) {
  const local = "--global=false --location=project --prefix . --dry-run=false";
  execSync(`npm ci ${local} --include=dev --include=optional --ignore-scripts --no-audit --no-fund`, {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
}
await import("./build.js");
