import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import type { Scenario } from "./steps/step-kind.ts";

export const LOOPBACK = "127.0.0.1";

/** Ports that a scenario was given and may not have bound yet. */
const promised = new Set<number>();

export async function freePort(scenario: Scenario): Promise<number> {
  const probe = createServer().listen(0, LOOPBACK);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  if (promised.has(port)) return freePort(scenario);
  promised.add(port);
  scenario.defer(() => void promised.delete(port));
  return port;
}

export async function acceptsConnections(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  try {
    await once(socket, "connect");
    // With no listener, the system can hand the client that very port and connect it to itself.
    return socket.localPort !== port;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
