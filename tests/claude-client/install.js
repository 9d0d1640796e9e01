// Installs the pinned Claude Code client for the tests. It does nothing when that version is already in place.

import { execFileSync, execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
const client = "@anthropic-ai/claude-code";
const pinned = JSON.parse(readFileSync(`${folder}package.json`, "utf8")).dependencies[client];
// Written last, so that an interrupted install is done again.
const stamp = `${folder}node_modules/.installed`;
const wanted = `${pinned} ${process.platform} ${process.arch}`;

function isInstalled() {
  try {
    return readFileSync(stamp, "utf8") === wanted;
  } catch {
    return false;
  }
}

if (!isInstalled()) {
  console.error(`Installing ${client} ${pinned} for the tests.`);
  const options = { cwd: folder, stdio: ["ignore", 2, 2] };
  try {
    // Whether npm runs install scripts depends on its version and settings, so the one that is needed is run here.
    execSync("npm ci --prefix . --ignore-scripts --include=optional --no-audit --no-fund", options);
    execFileSync(process.execPath, [`node_modules/${client}/install.cjs`], options);
    writeFileSync(stamp, wanted);
  } catch {
    console.error(`Could not install ${client}. Mend the cause above, then run: node tests/claude-client/install.js`);
    process.exitCode = 1;
  }
}
