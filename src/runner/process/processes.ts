import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../../util/context.ts";
import { codeOf, messageOf } from "../../util/errors.ts";
import { BoundedOutput } from "./bounded-output.ts";
import { isGroupAlive, killMarked, killOnce, killProcessGroup, MARK_VARIABLE } from "./clean-up.ts";
import { StepFailure, whenAborted } from "./failure.ts";
import type { Launch, Launcher } from "./launcher.ts";

/** Whoever starts processes: a job, the judge or `ft doctor`. */
export interface ProcessOwner {
  context: Context;
  launcher: Launcher;
}

/** `cwd` is relative to the default folder, and `env` adds to the default variables. */
export type Program = Pick<Launch, "argv"> & Partial<Launch>;

/** `exitCode` is null while the process runs, and when a signal ended it. */
export type ProcessEvidence = { exitCode: number | null; signal?: string; stdout: string; stderr: string };

export interface RunningProcess {
  child: ChildProcessWithoutNullStreams;
  /** Settles once the process has ended and its output has been read. */
  ended: Promise<void>;
  kill(): void;
  evidence(): ProcessEvidence;
}

/** How long the output of an ended process stays open for a background child that shares it. */
const DRAIN_MS = 200;

/** Processes that end together, such as a scenario's. `close` kills them and all that they started. */
export class Processes {
  readonly env: Record<string, string>;
  private readonly mark = randomUUID();
  private readonly kills: (() => void)[] = [];

  /** `defer` is handed the kill of each piped process, for an owner that orders it among other clean-up tasks. */
  constructor(
    private readonly owner: ProcessOwner,
    private readonly defaults: Omit<Launch, "argv">,
    private readonly defer?: (kill: () => void) => void,
  ) {
    this.env = { ...defaults.env, [MARK_VARIABLE]: this.mark };
  }

  /** Starts a process on pipes, and keeps a bounded copy of its output. */
  async start(program: Program): Promise<RunningProcess> {
    const launch = this.prepare(program);
    let child: ChildProcessWithoutNullStreams;
    try {
      child = this.owner.launcher.withPipes(launch);
      if (child.pid === undefined) await once(child, "spawn");
    } catch (error) {
      throw cannotStart(launch, error);
    }
    const pid = child.pid as number;
    const group = this.track(() => killProcessGroup(pid));
    const [stdout, stderr] = [new BoundedOutput(), new BoundedOutput()];
    child.stdout.on("data", (chunk) => stdout.add(chunk));
    child.stderr.on("data", (chunk) => stderr.add(chunk));
    // A program is free to exit without reading its input.
    child.stdin.on("error", () => {});
    const ended = new Promise<void>((resolve) => {
      child.once("exit", () => {
        if (!isGroupAlive(pid)) group.release();
        const drain = setTimeout(() => setImmediate(resolve), DRAIN_MS);
        child.once("close", () => resolve(clearTimeout(drain)));
      });
    });
    const stop = () => {
      group.kill();
      for (const stream of child.stdio) stream?.destroy();
    };
    this.kills.push(stop);
    this.defer?.(stop);
    const evidence = () => ({
      exitCode: child.exitCode,
      ...(child.signalCode && { signal: child.signalCode }),
      stdout: stdout.text(),
      stderr: stderr.text(),
    });
    return { child, ended, kill: group.kill, evidence };
  }

  /** Runs a process to its end. A non-zero exit is evidence; death by a signal is a crash. */
  async run(program: Program, signal: AbortSignal, stdin?: string): Promise<ProcessEvidence> {
    const running = await this.start(program);
    const timedOut = await finish(running, signal, stdin);
    const evidence = running.evidence();
    if (timedOut) throw new StepFailure("timeout", "the command was still running at the deadline", evidence);
    if (evidence.signal) throw new StepFailure("crash", `the command ${describeEnd(evidence)}`, evidence);
    return evidence;
  }

  async startOnTerminal(program: Program, size: { cols: number; rows: number }) {
    const pty = await this.owner.launcher.onTerminal(this.prepare(program), size);
    return { pty, kill: this.track(() => killProcessGroup(pty.pid)).kill };
  }

  close(): void {
    for (const kill of this.kills.splice(0).reverse()) kill();
  }

  private prepare({ argv, cwd = ".", env }: Program): Launch {
    // The search for daemons reads the whole process table, so it is left out until something has been started.
    if (this.kills.length === 0) this.track(() => killMarked(this.mark));
    return { argv, cwd: resolve(this.defaults.cwd, cwd), env: { ...this.env, ...env } };
  }

  private track(kill: () => void) {
    const tracked = killOnce(this.owner.context, kill);
    this.kills.push(tracked.kill);
    return tracked;
  }
}

/** Gives a process its input and waits for its end, killing it at the deadline. True if it had to be killed. */
export async function finish(running: RunningProcess, signal: AbortSignal, stdin?: string): Promise<boolean> {
  running.child.stdin.end(stdin);
  const timedOut = await Promise.race([running.ended.then(() => false), whenAborted(signal).then(() => true)]);
  if (timedOut) running.kill();
  await running.ended;
  return timedOut;
}

export const describeEnd = ({ exitCode, signal }: ProcessEvidence): string =>
  signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;

function cannotStart({ argv: [program = ""], cwd }: Launch, cause: unknown): StepFailure {
  const reasons: Record<string, string> = { ENOENT: "no such program", EACCES: "it is not executable" };
  const reason = existsSync(cwd) ? (reasons[codeOf(cause) ?? ""] ?? messageOf(cause)) : `there is no folder ${cwd}`;
  return Object.assign(new StepFailure("blocked", `cannot start ${program}: ${reason}`), { cause });
}
