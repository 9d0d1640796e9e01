import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Context } from "../../util/context.ts";
import { codeOf, messageOf } from "../../util/errors.ts";
import { BoundedOutput } from "./bounded-output.ts";
import { whenAborted } from "./deadlines.ts";
import { StepFailure } from "./failure.ts";
import { isGroupAlive, type Killable, trackProcessGroup } from "./process-group.ts";

export interface ProcessOptions {
  context: Context;
  cwd: string;
  env: Record<string, string>;
  /** Is given the function that kills whatever the process leaves running. */
  defer(kill: () => void): void;
}

/** `exitCode` is null while the process runs, and when a signal ended it. */
export type ProcessEvidence = { exitCode: number | null; signal?: string; stdout: string; stderr: string };

export interface RunningProcess extends Killable {
  child: ChildProcessWithoutNullStreams;
  /** Settles once the process has ended and its output has been read. */
  ended: Promise<void>;
  evidence(): ProcessEvidence;
}

/** How long the output of an ended process stays open for a background child that shares it. */
const DRAIN_MS = 200;

function cannotStart(program: string, cwd: string, error: unknown): StepFailure {
  const reasons: Record<string, string> = { ENOENT: "no such program", EACCES: "it is not executable" };
  const reason = existsSync(cwd) ? (reasons[codeOf(error) ?? ""] ?? messageOf(error)) : `there is no folder ${cwd}`;
  return new StepFailure("blocked", `cannot start ${program}: ${reason}`);
}

/** Starts a process in a group of its own, and keeps a bounded copy of its output. */
export async function startProcess(
  argv: string[],
  { context, cwd, env, defer }: ProcessOptions,
): Promise<RunningProcess> {
  const [program = "", ...args] = argv;
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(program, args, { cwd, env, detached: process.platform !== "win32" });
    if (child.pid === undefined) await once(child, "spawn");
  } catch (error) {
    throw cannotStart(program, cwd, error);
  }
  const pid = child.pid as number;
  const group = trackProcessGroup(context, pid);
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
  defer(() => {
    group.kill();
    for (const stream of child.stdio) stream?.destroy();
  });
  return {
    child,
    ended,
    kill: group.kill,
    evidence: () => ({
      exitCode: child.exitCode,
      ...(child.signalCode && { signal: child.signalCode }),
      stdout: stdout.text(),
      stderr: stderr.text(),
    }),
  };
}

export const describeEnd = ({ exitCode, signal }: ProcessEvidence): string =>
  signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;

/** Runs a process to its end. A non-zero exit is evidence; death by a signal is a crash. */
export async function runProcess(
  argv: string[],
  options: ProcessOptions & { signal: AbortSignal; stdin?: string },
): Promise<ProcessEvidence> {
  const running = await startProcess(argv, options);
  running.child.stdin.end(options.stdin);
  const finished = await Promise.race([running.ended.then(() => true), whenAborted(options.signal).then(() => false)]);
  if (!finished) {
    running.kill();
    await running.ended;
    throw new StepFailure("timeout", "the command was still running at the deadline", running.evidence());
  }
  const evidence = running.evidence();
  if (evidence.signal) throw new StepFailure("crash", `the command ${describeEnd(evidence)}`, evidence);
  return evidence;
}
