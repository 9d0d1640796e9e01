import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { defineTool } from "../core/agent.ts";
import { ToolError } from "../support/errors.ts";
import { signalIfRunning } from "../support/processes.ts";

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_TIMEOUT_MS = 3_600_000;
const MAX_OUTPUT = 5_000_000;
/** How long to wait for output after the shell has ended. A job left in the background keeps the pipes open. */
const DRAIN_MS = 500;

function capture(stream: Readable): () => string {
  let text = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    if (text.length < MAX_OUTPUT) text += chunk;
  });
  return () => (text.length < MAX_OUTPUT ? text : `${text}\n... (later output was dropped)`);
}

const labelled = (label: string, text: string): string => (text ? `\n${label}: ${text}` : "");

export const runShell = defineTool({
  name: "run_shell",
  description: "Run a command with /bin/sh in the working directory. It gets no input, and `cd` does not carry over.",
  effect: "shell",
  input: z.object({
    command: z.string().min(1),
    timeout: z.number().min(1).max(MAX_TIMEOUT_MS).optional().describe(`Milliseconds; ${DEFAULT_TIMEOUT_MS} if absent`),
  }),
  subject: (input) => input.command,
  async run({ command, timeout = DEFAULT_TIMEOUT_MS }, { agent, signal }) {
    // In a process group of its own, so that stopping it stops all that it started.
    const { cwd } = agent.session.paths;
    const child = spawn(command, { shell: true, cwd, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    const [stdout, stderr] = [capture(child.stdout), capture(child.stderr)];
    const closed = new Promise((resolve) => child.once("close", resolve));
    let timedOut = false;
    const stop = () => child.pid && signalIfRunning(-child.pid, "SIGKILL");
    const timer = setTimeout(() => {
      timedOut = true;
      stop();
    }, timeout);
    signal.addEventListener("abort", stop);
    const [code, killedBy] = await once(child, "exit").finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    });
    await Promise.race([closed, sleep(DRAIN_MS)]);
    signal.throwIfAborted();
    if (code === 0) return stdout() + labelled("Stderr", stderr());
    const cause = timedOut ? `timed out after ${timeout} ms` : killedBy ? `killed by ${killedBy}` : `exit code ${code}`;
    throw new ToolError(`Command failed (${cause})${labelled("Stdout", stdout())}${labelled("Stderr", stderr())}`);
  },
});
