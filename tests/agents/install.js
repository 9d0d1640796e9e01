// Installs the pinned agents: Codex and Gemini CLI, and with --all the others. Claude Code is in ../claude-client.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
const all = process.argv.includes("--all");
const run = (program, args, cwd = folder) => execFileSync(program, args, { cwd, stdio: ["ignore", 2, 2] });

// Written last, so that an interrupted install is done again.
const stampOf = (set) => `${folder}node_modules/.installed-${set}`;
const wanted = `${process.platform} ${process.arch} ${readFileSync(`${folder}package.json`, "utf8")}`;
const has = (set) => existsSync(stampOf(set)) && readFileSync(stampOf(set), "utf8") === wanted;

run(process.execPath, ["../claude-client/install.js"]);
if (!has("all") && (all || !has("few"))) {
  // Not `npm ci`, which refuses a lock file that lacks the binaries of other platforms.
  const flags = ["--no-save", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"];
  run("npm", ["install", "--prefix", ".", ...flags, all ? "--include=dev" : "--omit=dev"]);
  if (all) run(process.execPath, ["postinstall.mjs"], `${folder}node_modules/opencode-ai`);
  writeFileSync(stampOf(all ? "all" : "few"), wanted);
}
