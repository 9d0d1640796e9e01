// node tests/conformance/run.js [client] [server]
// `client` runs ft through the client scenarios of @modelcontextprotocol/conformance. `server` runs that tool's server
// checks and ft on the same planted bugs, and compares the result with the table in docs/mcp-reference.md.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FT, placeAt, SUITE, suiteFiles } from "../support/repos.js";
import { findIsolation, node22 } from "../support/third-party.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const parts = process.argv.length > 2 ? process.argv.slice(2) : ["client", "server"];

if (!process.env.CONFORMANCE_NODE) {
  const HOME = mkdtempSync(join(tmpdir(), "ft-conformance-"));
  const env = { HOME, TMPDIR: HOME, PATH: process.env.PATH, CONFORMANCE_NODE: node22() };
  const [program, ...args] = [...findIsolation(), process.execPath, here("run.js"), ...parts];
  const { status } = spawnSync(program, args, { env, stdio: "inherit" });
  rmSync(HOME, { recursive: true, force: true });
  process.exit(status);
}

const [STABLE, NEXT] = ["@modelcontextprotocol/conformance", "conformance-next"];

function conformance(release, ...args) {
  const program = here(`node_modules/${release}/dist/index.js`);
  const options = { cwd: tmpdir(), encoding: "utf8", maxBuffer: 2 ** 28 };
  const { status, stdout, stderr } = spawnSync(process.env.CONFORMANCE_NODE, [program, ...args], options);
  return { status, output: stdout + stderr };
}

/** Signed client assertions, and extensions for enterprise sign-in. */
const UNSUPPORTED = /client-credentials-jwt|cross-app-access/;

/** The stable release for the revisions with a handshake, and the next one for 2026-07-28. */
function runClientScenarios() {
  const namesIn = (release, wanted) =>
    [...conformance(release, "list", "--client").output.matchAll(/^ +- (\S+) \[(.*)\]/gm)]
      .filter(([, name, revisions]) => !UNSUPPORTED.test(name) && wanted.test(revisions))
      .map(([, name]) => name);
  const runs = [
    ...namesIn(STABLE, /./).map((name) => [STABLE, name]),
    ...namesIn(NEXT, /2026-07-28/)
      // This one asks the client to send a listed schema back, which tests an SDK's types.
      .filter((name) => name !== "json-schema-2020-12-preservation")
      .map((name) => [NEXT, name, "--spec-version", "2026-07-28"]),
  ];
  const failed = runs.filter(([release, name, ...flags]) => {
    const command = `${process.execPath} ${here("client.js")}`;
    const { status, output } = conformance(release, "client", "--command", command, "--scenario", name, ...flags);
    console.log(`${status === 0 ? "pass" : "FAIL"}  ${name} ${flags[1] ?? ""}`);
    if (status !== 0) console.log(output.slice(-3000));
    return status !== 0;
  });
  console.log(`${runs.length - failed.length} of ${runs.length} client scenarios pass.\n`);
  return runs.length > 0 && failed.length === 0;
}

const SERVER = here("../support/planted-mcp-server.js");
const ONLY_ON_STDIO = ["stdout-noise", "ignores-sigterm"];

/** The tool's server scenarios that pass. The others call tools that this server lacks. */
async function passedBy(BUG, port) {
  const server = spawn(process.execPath, [SERVER], { env: { BUG, PORT: port } });
  while (!(await fetch(`http://127.0.0.1:${port}`).catch(() => false)));
  const { output } = conformance(STABLE, "server", "--url", `http://localhost:${port}/mcp`);
  server.kill();
  await once(server, "exit");
  return [...output.matchAll(/^✓ (\S+):/gm)].map(([, name]) => name);
}

/** A suite as `ft init --mcp` writes it for the sound server, and one more scenario that only calls each tool. */
function initSuite(...flags) {
  const place = placeAt(mkdtempSync(join(tmpdir(), "project-")), tmpdir());
  const ft = (...args) => spawnSync(process.execPath, [FT, ...args], { cwd: place.root, env: place.env }).stdout;
  ft("init", "--mcp", `BUG=none node ${SERVER}`, ...flags);
  const steps = "[mcp: { tool: test_simple_text }, mcp: { tool: test_tool_with_progress, progress: true }]";
  const expected = "```yaml checks\n- { id: A1, path: $.steps.mcp.outcome, equals: completed }\n```\n";
  const { [`${SUITE}/STATE.md`]: _, ...files } = suiteFiles({ "03-calls": { steps, expected } });
  place.write(files);
  const config = place.read(`${SUITE}/ft.yaml`);
  return (bug) => {
    place.write({ [`${SUITE}/ft.yaml`]: config.replace("BUG: none", `BUG: ${bug}`) });
    const caught = JSON.parse(ft("run", "--json")).scenarios.map(({ status }) => status !== "OK");
    return [caught[0] || caught[1], caught.includes(true)];
  };
}

async function compareServerChecks() {
  const page = readFileSync(here("../../docs/mcp-reference.md"), "utf8");
  const rows = [...page.matchAll(/^\| `([\w-]+)` \|[^|]*\| (yes|no|n\/a) \| (yes|no) \| (yes|no) \|$/gm)];
  const [overHttp, overStdio] = [initSuite("--http"), initSuite()];
  const sound = await passedBy("none", 20_000);
  let agrees = rows.length > 0 && sound.length > 0 && ![...overHttp("none"), ...overStdio("none")].includes(true);
  console.log(`The sound server passes ${sound.join(", ")}.`);
  for (const [at, [, bug, ...documented]] of rows.entries()) {
    const isStdio = ONLY_ON_STDIO.includes(bug);
    const passed = isStdio ? undefined : await passedBy(bug, 20_001 + at);
    const caught = [passed && sound.some((name) => !passed.includes(name)), ...(isStdio ? overStdio : overHttp)(bug)];
    const cells = caught.map((one) => (one === undefined ? "n/a" : one ? "yes" : "no"));
    agrees &&= cells.join() === documented.join();
    console.log(
      `| ${bug} | ${cells.join(" | ")} |${cells.join() === documented.join() ? "" : " differs from the docs"}`,
    );
  }
  return agrees;
}

const results = [
  !parts.includes("client") || runClientScenarios(),
  !parts.includes("server") || (await compareServerChecks()),
];
process.exitCode = results.includes(false) ? 1 : 0;
