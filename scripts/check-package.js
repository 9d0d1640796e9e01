// Installs ft as users do, from a tarball and from a git URL, and runs its ready suites in new repositories.
import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { execaSync } from "execa";
import { globSync } from "tinyglobby";

const MOST_MEGABYTES = 60;
const SCENARIOS = 22;
const SUITE = "tests/functional";
const CORE = "suites/core";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const scratch = mkdtempSync(join(tmpdir(), "ft-package-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
process.on("SIGINT", () => process.exit(130));

// `npm run` puts the checkout's programs on PATH, where they would hide one that the package lacks.
const path = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
const run = (cwd, program, args, bin = []) =>
  execaSync(program, args, { cwd, env: { PATH: [...bin, ...path].join(delimiter), XDG_CACHE_HOME: scratch } }).stdout;

const gitFiles = (cwd, ...paths) =>
  run(cwd, "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ...paths])
    .split("\0")
    .filter((file) => file && existsSync(join(cwd, file)));

/** A repository of the working tree, with nothing installed or built. */
function snapshot() {
  const source = join(scratch, "source");
  for (const file of gitFiles(root)) cpSync(join(root, file), join(source, file), { verbatimSymlinks: true });
  run(source, "git", ["init", "--quiet"]);
  run(source, "git", ["add", "--all", "--force"]);
  const settings = ["user.name=ft", "user.email=ft@localhost", "commit.gpgsign=false"].flatMap((pair) => ["-c", pair]);
  run(source, "git", [...settings, "commit", "--quiet", "--no-verify", "--message", "The working tree"]);
  return source;
}

function checkContents(installed) {
  const files = globSync("**", { cwd: installed, dot: true });
  const megabytes = files.reduce((sum, file) => sum + lstatSync(join(installed, file)).size, 0) / 1e6;
  assert.ok(!lstatSync(installed).isSymbolicLink(), "the install is a link to its source");
  assert.ok(megabytes < MOST_MEGABYTES, `the install takes ${megabytes} MB`);
  assert.deepEqual(
    readdirSync(join(installed, "node_modules")).filter((name) => !name.startsWith(".")),
    ["@lydell"],
  );
  const licences = readFileSync(join(installed, "dist", "THIRD-PARTY-LICENCES.txt"), "utf8");
  for (const name of ["zod", "yaml", "@anthropic-ai/sdk"]) assert.match(licences, new RegExp(`^${name} \\d`, "m"));
  const { components } = JSON.parse(readFileSync(join(installed, "dist", "sbom.cdx.json"), "utf8"));
  const notices = licences.split(/^-{80}\n\n(?=\S+ \d+\.\d+\.\d+)/m).slice(1);
  assert.deepEqual(
    components.slice(0, -1).map(({ name, version }) => `${name} ${version}`),
    notices.map((notice) => notice.split(/[ \n]/, 2).join(" ")),
  );
  assert.deepEqual(
    notices.filter((notice) => notice.length < 500),
    [],
    "a licence has no text",
  );
  return megabytes;
}

const readFixture = (folder, file) => ({
  text: readFileSync(join(folder, file), "latin1").replace(/^# yaml-language-server:.*\n/, ""),
  executable: Boolean(lstatSync(join(folder, file)).mode & 0o100),
});

/** npm leaves some names out of a package, such as .gitignore, and says nothing. */
function checkArrived(folder, originals) {
  assert.ok(originals.length > 0, `there are no files to look for in ${folder}`);
  for (const [file, original] of originals) {
    assert.ok(existsSync(join(folder, file)), `${file} is not in the package`);
    assert.deepEqual(readFixture(folder, file), original, `${file} arrived changed`);
  }
}

function checkCoreSuite(repository, prefix) {
  mkdirSync(repository);
  const ft = (...args) => run(repository, "ft", args, [join(prefix, "bin")]);
  run(repository, "git", ["init", "--quiet"]);
  ft("init", "--suite", "core");
  checkArrived(join(repository, SUITE), coreFiles);
  ft("lint");
  const [slug] = readdirSync(join(repository, SUITE, "scenarios")).sort();
  const drivers = ["--driver", "screen", "--driver", "headless"];
  const { scenarios } = JSON.parse(ft("run", slug, "--target", "ft-agent", ...drivers, "--json"));
  assert.deepEqual(
    scenarios.map(({ status, agentVersion }) => [status, agentVersion]),
    Array(2).fill(["OK", manifest.version]),
  );
}

const CONSUMER = `import { FtError, run, type ScenarioResult } from "ft-functional-testing";
import { testScenarios } from "ft-functional-testing/vitest";
const rows: ScenarioResult[] = (await run({ scenarios: ["01"], signal: new AbortController().signal })).scenarios;
// @ts-expect-error
export const misuse = () => [run({ tier: "none" }), testScenarios({ tag: FtError.name })];
console.log(rows.map(({ status }) => status).join());
`;

/** A project that has ft beside its own vitest and TypeScript. */
function checkLibrary(repository, installed) {
  mkdirSync(join(repository, "node_modules"));
  cpSync(installed, join(repository, "node_modules", manifest.name), { recursive: true, verbatimSymlinks: true });
  symlinkSync(join(root, "node_modules", "vitest"), join(repository, "node_modules", "vitest"));
  const test = 'import { testScenarios } from "ft-functional-testing/vitest";\ntestScenarios({ scenarios: ["01"] });\n';
  const files = { ".gitignore": "node_modules\n", "ft.test.mjs": test, "consumer.mts": CONSUMER };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(repository, name), text);
  run(repository, join(root, "node_modules/.bin/tsc"), [
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "consumer.mts",
  ]);
  writeFileSync(
    join(repository, "program.mjs"),
    readFileSync(join(repository, "consumer.mjs"), "utf8").replace(/^import .*vitest.*$/m, ""),
  );
  assert.equal(run(repository, "node", ["program.mjs"]), "OK");
  const { numPassedTests } = JSON.parse(
    run(repository, "node", ["node_modules/vitest/vitest.mjs", "run", "ft.test.mjs", "--reporter=json"]),
  );
  assert.equal(numPassedTests, 1);
}

function checkRoute(name, ...what) {
  const [prefix, repository] = ["prefix", "repository"].map((folder) => join(scratch, name, folder));
  mkdirSync(repository, { recursive: true });
  run(repository, "npm", ["install", "--global", "--prefix", prefix, "--no-audit", "--no-fund", ...what]);
  const folder = join(prefix, "lib", "node_modules", manifest.name);
  const megabytes = checkContents(folder);
  checkArrived(join(folder, "targets"), targetFiles);
  const installed = (program, ...args) => run(repository, program, args, [join(prefix, "bin")]);
  for (const program of ["ft", "ft-agent"]) assert.ok(installed(program, "--version").includes(manifest.version));

  run(repository, "git", ["init", "--quiet"]);
  installed("ft", "init", "--suite", "agent");
  checkArrived(join(repository, SUITE), suiteFiles);
  assert.equal(installed("node", ".claude/skills/functional-testing/ft.mjs", "--version"), manifest.version);
  const { scenarios } = JSON.parse(installed("ft", "run", "all", "--json"));
  assert.deepEqual(
    scenarios.map(({ status }) => status),
    Array(SCENARIOS).fill("OK"),
  );
  checkLibrary(repository, folder);
  installed("ft", "new", "one more");
  installed("ft", "lint");
  checkCoreSuite(join(scratch, name, "core"), prefix);
  console.log(
    `From ${name}: ${scenarios.length} OK, a core scenario and the library, ${megabytes.toFixed(1)} MB installed.`,
  );
}

const source = snapshot();
const readAll = (folder, ...paths) =>
  gitFiles(join(source, folder), ...paths).map((file) => [file, readFixture(join(source, folder), file)]);
const [suiteFiles, coreFiles] = [SUITE, CORE].map((suite) => readAll(suite, "fixtures", "scenarios"));
const targetFiles = readAll("targets");
checkRoute("git", "--install-links", "--allow-git=all", `git+${pathToFileURL(source)}`);

// Packing runs the same `prepare` as an install from git, here in a folder that can be looked at afterwards.
const tarball = run(source, "npm", ["pack", "--silent", "--pack-destination", scratch]).split("\n").at(-1);
const clients = globSync("**/node_modules/@anthropic-ai/claude-code*/package.json", { cwd: source });
assert.deepEqual(clients, [], "building ft downloaded Claude Code");
rmSync(source, { recursive: true });
checkRoute("tarball", join(scratch, tarball));
