// Runs ft with this script's arguments, wherever ft is installed, or says how to install it.
// It imports nothing from ft, so that this folder works when copied alone into another project.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ENVIRONMENT_FAILED = 5;
// On Windows an npm command is a batch file, which only a shell can start.
const shell = process.platform === "win32";
const cloneOfFt = fileURLToPath(new URL("../../..", import.meta.url));

const ancestors = (folder) => (dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))]);

/** Other programs are called `ft` too. */
function isOnPath() {
  const help = spawnSync("ft", ["--help"], { encoding: "utf8", shell }).stdout ?? "";
  return help.includes("bridge") && help.includes("verdict");
}

function runFt(args) {
  const installed = ancestors(process.cwd()).map((folder) => join(folder, "node_modules", "ft-functional-testing"));
  const built = [...installed, cloneOfFt].find((folder) => existsSync(join(folder, "dist", "ft", "main.js")));
  if (built) return spawnSync(process.execPath, [join(built, "bin", "ft.js"), ...args], { stdio: "inherit" });
  return isOnPath() ? spawnSync("ft", args, { stdio: "inherit", shell }) : undefined;
}

/** An older Claude Code ignores the skill's `disallowed-tools`, and says nothing. */
const OLDEST_GUARDED = "2.1.152";

/** Only the client that runs this script counts: the `claude` on PATH may be another copy. */
function warnIfUnguarded({ CLAUDECODE, AI_AGENT = "" }) {
  if (!CLAUDECODE) return;
  const version = /^claude-code[_/](\d+[-.]\d+[-.]\d+)/.exec(AI_AGENT)?.[1].replaceAll("-", ".");
  if (version && version.localeCompare(OLDEST_GUARDED, "en", { numeric: true }) >= 0) return;
  const cause = version
    ? `Claude Code ${version} does not deny reads of expected.md`
    : "this Claude Code does not give its version, and may not deny reads of expected.md";
  console.error(`Warning: ${cause}. The skill's guard needs ${OLDEST_GUARDED} or later: run \`claude update\`.`);
}

warnIfUnguarded(process.env);
const run = runFt(process.argv.slice(2));
if (!run) {
  console.error("ft is not installed: it is not in this project's node_modules, beside this skill or on PATH.");
  console.error("Install it from a clone of ft with: npm ci && npm install -g .");
}
process.exitCode = run?.status ?? ENVIRONMENT_FAILED;
