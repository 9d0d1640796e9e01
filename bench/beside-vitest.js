// `ft run` beside vitest with the SDK's client, and `--watch`. `node bench/beside-vitest.js` measures them alone.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { FT, placeAt, SUITE, suiteFiles } from "../tests/support/repos.js";
import { median, newFolder, row, time } from "./measure.js";

const inModules = (path) => fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));
const SERVER = inModules("@modelcontextprotocol/server-everything/dist/index.js");
const WORKERS = "3";

const checkOn = (text) =>
  `\`\`\`yaml checks\n- { id: A1, path: "$.steps.mcp.result.content[0].text", contains: ${text} }\n\`\`\`\n`;

function inRepository(files) {
  const place = placeAt(newFolder(), newFolder());
  place.write(files);
  place.git("init");
  place.git("add", "--all");
  place.git("commit", "--message", "Add the tests");
  return place;
}

function ftProject(count) {
  const scenario = (n) => [
    `${n + 10}-echo`,
    { steps: `- mcp: { tool: echo, arguments: { message: hello${n} } }`, expected: checkOn(`hello${n}`) },
  ];
  return inRepository({
    ...suiteFiles(Object.fromEntries(Array.from({ length: count }, (_, n) => scenario(n)))),
    [`${SUITE}/ft.yaml`]: JSON.stringify({ strict: true, servers: { it: { command: ["node", SERVER] } } }),
  });
}

function vitestProject(count) {
  const test = (n) => `import { Client } from "${import.meta.resolve("@modelcontextprotocol/sdk/client/index.js")}";
import { StdioClientTransport } from "${import.meta.resolve("@modelcontextprotocol/sdk/client/stdio.js")}";

test("echoes", async () => {
  const client = new Client({ name: "bench", version: "1" });
  await client.connect(new StdioClientTransport({ command: "node", args: ["${SERVER}"], stderr: "ignore" }));
  const { content } = await client.callTool({ name: "echo", arguments: { message: "hello${n}" } });
  await client.close();
  expect(content[0].text).toContain("hello${n}");
});
`;
  return inRepository(Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n}.test.mjs`, test(n)])));
}

/** The least that any tool could do: the same call with no library, and the wait for the server to end by itself. */
const bareClient = (
  count,
) => `const send = (server, message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\\n");
let left = ${count};
function next() {
  if (left-- <= 0) return;
  const server = require("node:child_process").spawn("node", ["${SERVER}"]).on("close", next);
  const clientInfo = { name: "bench", version: "1" };
  send(server, { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } });
  server.stdout.once("data", () => {
    send(server, { method: "notifications/initialized" });
    send(server, { id: 2, method: "tools/call", params: { name: "echo", arguments: { message: "hello" } } });
    server.stdout.on("data", (text) => text.includes("hello") && server.stdin.end());
  });
}
for (let worker = 0; worker < ${WORKERS}; worker++) next();`;

/** Each scenario, and each test file, starts the server, calls `echo` and stops the server. */
function compare(count, rounds, most) {
  const [ours, theirs] = [ftProject(count), vitestProject(count)];
  const samples = Array.from({ length: rounds }, () => [
    time(ours, [FT, "run", "all", "--jobs", WORKERS]),
    time(theirs, [inModules("vitest/vitest.mjs"), "run", "--globals", "--maxWorkers", WORKERS]),
    time(ours, ["-e", bareClient(count)]),
  ]);
  const [ft, vitest, bare] = [0, 1, 2].map((at) => median(samples.map((pair) => pair[at])));
  const measured = `${(ft / vitest).toFixed(2)} (${ft.toFixed(0)} ms beside ${vitest.toFixed(0)} ms; a bare client takes ${bare.toFixed(0)} ms)`;
  row(`\`ft run\` of ${count}, against vitest`, measured, most, ft / vitest <= most);
}

/** From saving a check to reading its result. */
async function measureWatch() {
  const place = ftProject(20);
  const ft = spawn(process.execPath, [FT, "run", "--watch"], { cwd: place.root, env: place.env });
  const lines = createInterface({ input: ft.stdout })[Symbol.asyncIterator]();
  const until = async (pattern) => {
    for (let line = await lines.next(); !pattern.test(line.value); line = await lines.next())
      if (line.done) throw new Error("ft run --watch ended");
  };
  await until(/^20 OK\. Waiting/);
  const samples = [];
  for (let edit = 0; edit < 11; edit++) {
    const start = performance.now();
    place.write({ [`${SUITE}/scenarios/10-echo/expected.md`]: checkOn(edit % 2 ? "hello" : "goodbye") });
    await until(edit % 2 ? /^20 OK\. Waiting/ : /1 FAIL.*Waiting/);
    samples.push(performance.now() - start);
  }
  ft.kill("SIGINT");
  await once(ft, "exit");
  row("An edited check under `--watch`", `${median(samples).toFixed(0)} ms`, "200 ms", median(samples) < 200);
}

export async function measureBesideVitest() {
  compare(1, 9, 0.5);
  compare(20, 3, 0.4);
  await measureWatch();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await measureBesideVitest();
