// The MCP rows of the benchmarks. `node bench/mcp.js` measures them alone.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { FT, placeAt, SUITE, suiteFiles } from "../tests/support/repos.js";
import { median, newFolder, row, time } from "./measure.js";

const CALLS = 1000;
const SERVER = fileURLToPath(new URL("../tests/support/planted-mcp-server.js", import.meta.url));
const CALL = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "test_simple_text" } })}\n`;

/** A call's time with a client that only writes a line and reads one. */
async function serversOwnTime() {
  const server = spawn(process.execPath, [SERVER]);
  const lines = createInterface({ input: server.stdout });
  const call = () => server.stdin.write(CALL) && once(lines, "line");
  await call();
  const start = performance.now();
  for (let left = CALLS; left; left--) await call();
  server.stdin.end();
  return (performance.now() - start) / CALLS;
}

/** The scenario's own duration, from reading the spec to the server's end. Each result is held to its outputSchema. */
function scenarioTime(calls, http) {
  const place = placeAt(newFolder(), newFolder());
  const steps = "- mcp: { tool: test_simple_text }\n".repeat(calls).trimEnd();
  const expected = "```yaml checks\n- { id: A1, path: $.steps.mcp.result.structuredContent.count, equals: 1 }\n```\n";
  place.write({
    ...suiteFiles({ "01-calls": { steps, expected } }),
    [`${SUITE}/ft.yaml`]: JSON.stringify({ strict: true, servers: { it: { command: ["node", SERVER], http } } }),
  });
  time(place, [FT, "run", "all", "--out", join(place.root, "out")]);
  return JSON.parse(place.read("out/01-calls.raw.json")).ft.durationMs;
}

export async function measureMcp() {
  const own = await serversOwnTime();
  for (const [name, http] of [["stdio"], ["HTTP", "/mcp"]]) {
    const each = median([0, 1, 2].map(() => (scenarioTime(CALLS + 1, http) - scenarioTime(1, http)) / CALLS));
    row(`Added to each of 1,000 MCP calls, ${name}`, `${(each - own).toFixed(2)} ms`, "2 ms", each - own < 2);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await measureMcp();
