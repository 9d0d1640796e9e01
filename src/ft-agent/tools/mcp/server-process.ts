import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { signalIfRunning } from "../../support/processes.ts";

/** The time to end after the end of input, and again after SIGTERM. */
const GRACE_MS = 1000;

/** A process and its descendants; only itself where there is no `ps`. */
async function familyOf(pid: number): Promise<Set<number>> {
  const table = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid="]).catch(() => ({ stdout: "" }));
  const rows = [...table.stdout.matchAll(/(\d+) +(\d+)/g)];
  const family = new Set([pid]);
  for (const member of family)
    for (const [, child, parent] of rows) if (Number(parent) === member) family.add(Number(child));
  return family;
}

/**
 * The SDK signals only the process that it started, which is often a launcher, and a second `close` does not wait
 * for the first. Either would leave a server running after the agent.
 */
export class ServerProcess extends StdioClientTransport {
  #closed: Promise<void> | undefined;

  override close(): Promise<void> {
    this.#closed ??= this.#stop(this.pid, super.close());
    return this.#closed;
  }

  async #stop(pid: number | null, ended: Promise<void>): Promise<void> {
    let family: Set<number> | undefined;
    for (const signal of ["SIGTERM", "SIGKILL"]) {
      if (!pid || (await Promise.race([ended.then(() => true), sleep(GRACE_MS, false)]))) return;
      family ??= await familyOf(pid);
      for (const member of family) signalIfRunning(member, signal);
    }
  }
}
