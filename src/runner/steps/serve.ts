import { once } from "node:events";
import { get } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import * as z from "zod";
import { launchKeys } from "../../core/formats/values.ts";
import type { Network } from "../../util/loopback.ts";
import { StepFailure } from "../process/failure.ts";
import { describeEnd, hasCrashed, type RunningProcess } from "../process/running-process.ts";
import { commandShorthand, programFor } from "../scenario/command.ts";
import type { Scenario } from "../scenario/scenario.ts";
import { defineStep } from "../scenario/step-kind.ts";
import { expand, type Lookup } from "../scenario/variables.ts";
import { commandLine, processShape } from "./shared-evidence.ts";

const LOOPBACK = "127.0.0.1";

const readySchema = z.union(
  [z.strictObject({ output: z.string().min(1) }), z.strictObject({ path: z.string().startsWith("/") })],
  "write { output: text that the server prints } or { path: /health }",
);

const schema = z.preprocess(
  commandShorthand,
  z.strictObject({
    ...launchKeys,
    ready: readySchema.optional().describe("What shows that the server is up. The default is an open port."),
  }),
);

const POLL_MS = 20;

/** What to wait for, in words and as a test. */
function readiness(
  ready: z.infer<typeof readySchema> | undefined,
  port: number,
  server: RunningProcess,
  network: Network,
) {
  if (!ready) return { goal: `listening on ${LOOPBACK}:${port}`, reached: () => acceptsConnections(port, network) };
  if ("output" in ready) {
    const printed = ({ stdout, stderr } = server.evidence()) =>
      [stdout, stderr].some((text) => text.includes(ready.output));
    return { goal: `printing "${ready.output}"`, reached: async () => printed() };
  }
  const reached = (signal: AbortSignal) => answers(new URL(`http://${LOOPBACK}:${port}${ready.path}`), network, signal);
  return { goal: `answering ${ready.path} with a success`, reached };
}

export const serveStep = defineStep({
  schema,
  expandsItself: true,
  timeout: 60_000,
  evidence: z.object({ port: z.int(), url: z.string(), pid: z.int().optional(), ...processShape }),
  describe: ({ command }) => commandLine(command),
  show: ({ stdout, stderr, url }) => ({ printed: { stdout, stderr }, recorded: [["url", url]] }),
  async run(options, { id, scenario, signal, allowed }) {
    const port = await freePort(scenario);
    const lookup: Lookup = (name) => (name === "port" ? port : scenario.lookup(name));
    const env = { PORT: String(port), HOST: LOOPBACK, ...options.env };
    const server = await scenario.processes.start(programFor({ ...options, env }, lookup), "server");
    const { goal, reached } = readiness(expand(options.ready, lookup), port, server, scenario.network);
    let ended = false;
    server.ended.then(() => {
      ended = true;
    });
    const evidence = {};
    scenario.defer(() => {
      const last = server.evidence();
      Object.assign(evidence, last);
      if (hasCrashed(last)) scenario.crashLater(evidence, `the server of step ${id} ${describeEnd(last)}`, allowed);
    });
    while (!(await reached(signal))) {
      const seen = Object.assign(evidence, server.evidence());
      const problem = `the server ${describeEnd(seen)} before ${goal}`;
      if (ended) throw server.failureToStart() ?? new StepFailure("crash", problem, seen);
      if (signal.aborted) {
        server.kill();
        throw new StepFailure("timeout", `the server was not ${goal}`, seen);
      }
      await pause(POLL_MS);
    }
    return Object.assign(
      evidence,
      { port, url: `http://${LOOPBACK}:${port}`, pid: server.child.pid },
      server.evidence(),
    );
  },
});

/** Ports that a scenario was given and may not have bound yet. */
const promised = new Set<number>();

async function freePort(scenario: Scenario): Promise<number> {
  const probe = createServer();
  await scenario.network.listen(probe);
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  if (promised.has(port)) return freePort(scenario);
  promised.add(port);
  scenario.defer(() => void promised.delete(port));
  return port;
}

async function acceptsConnections(port: number, network: Network): Promise<boolean> {
  const socket = await network.connect(LOOPBACK, port).catch(() => undefined);
  // With no listener, the system can hand the client that very port and connect it to itself.
  const accepted = socket !== undefined && socket.localPort !== port;
  socket?.destroy();
  return accepted;
}

async function answers(url: URL, network: Network, signal: AbortSignal): Promise<boolean> {
  const socket = await network.connect(LOOPBACK, Number(url.port)).catch(() => undefined);
  if (!socket) return false;
  const request = get(url, { signal, createConnection: () => socket }).on("error", () => {});
  const [response] = await once(request, "response").catch(() => []);
  request.destroy();
  return response?.statusCode >= 200 && response.statusCode < 300;
}
