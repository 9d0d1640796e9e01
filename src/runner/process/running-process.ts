import { cutMarker } from "../../core/formats/markers.ts";
import { BoundedOutput } from "./bounded-output.ts";
import { hiddenSignal, isFault, type Started, whyNotStarted } from "./ending.ts";
import { endsWithin, StepFailure, whenAborted } from "./failure.ts";
import type { Child, Launcher } from "./launcher.ts";

/** `exitCode` is null while the process runs, when a signal ended it, and when ft shut it down. */
export type ProcessEvidence = { exitCode: number | null; signal?: string; stdout: string; stderr: string };

/** A command ends by itself. A server runs until ft ends it, which for a stdio server begins with closing its input. */
export type Role = "command" | "server" | "stdio server";

/** How long the output of an ended process stays open for a background child that shares it. */
const DRAIN_MS = 200;

/** How long a process is left alone after the last step, to finish what it was doing or to die of it. */
const SETTLE_MS: Record<Role, number> = { command: 200, server: 200, "stdio server": 500 };

/** How much longer one that is still computing is given, as on a busy machine. */
const BUSY_MS = 1000;
const POLL_MS = 50;

/** From SIGTERM to SIGKILL. */
const TERMINATE_MS = 1000;

/** Ends a stream that some process could still write to when the scenario ended. */
export const STILL_OPEN = cutMarker("the scenario's end");

const STREAMS = ["stdout", "stderr"] as const;
type Stream = (typeof STREAMS)[number];

/** A process on pipes, with a bounded copy of all that it and its children write. */
export class RunningProcess {
  /** Settles once the process has ended and its output has been read. */
  readonly ended: Promise<void>;
  /** Settles once no child holds its output open either. */
  readonly closed: Promise<unknown>;
  private readonly output = { stdout: new BoundedOutput(), stderr: new BoundedOutput() };
  private readonly leftOpen = new Set<Stream>();
  /** The last thing that ft did to end a process which outlived the scenario. */
  private endedBy: "input" | "signal" | undefined;

  constructor(
    readonly child: Child,
    private readonly launcher: Launcher,
    private readonly started: Started,
    private readonly role: Role,
    readonly kill: () => void,
  ) {
    for (const name of STREAMS) child[name].on("data", (chunk) => this.output[name].add(chunk));
    // A program is free to exit without reading its input.
    child.stdin.on("error", () => {});
    this.closed = new Promise((resolve) => child.once("close", resolve));
    const exited = new Promise((resolve) => child.once("exit", resolve));
    this.ended = exited.then(async () => void (await endsWithin(this.closed, DRAIN_MS)));
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  /** To the process alone, as `kill` would send it. */
  signal(name: NodeJS.Signals): void {
    if (this.isRunning) this.launcher.signal(this.child.pid, name);
  }

  evidence(): ProcessEvidence {
    const [stdout, stderr] = STREAMS.map((name) => this.output[name].text() + this.markerFor(name)) as [string, string];
    const { exitCode, signalCode } = this.child;
    const signal = signalCode ?? hiddenSignal(this.started, { exitCode, stdout, stderr });
    // However a process takes ft's own signal, only a fault of its own is held against it.
    const obeyed = this.endedBy === "signal" ? !isFault(signal) : this.endedBy && exitCode === 0 && !signal;
    return obeyed ? { exitCode: null, stdout, stderr } : { exitCode, ...(signal && { signal }), stdout, stderr };
  }

  /** What ended the process, and its true status. Undefined while it runs. */
  shutdown(): { by: string; exitCode: number | null; signal?: string } | undefined {
    if (this.isRunning) return undefined;
    const { exitCode, signalCode: signal } = this.child;
    const by = this.endedBy === "signal" ? "SIGTERM" : (this.endedBy ?? "itself");
    return { by: signal === "SIGKILL" && this.endedBy === "signal" ? signal : by, exitCode, ...(signal && { signal }) };
  }

  markerFor = (stream: Stream): string => (this.leftOpen.has(stream) ? STILL_OPEN : "");

  /** Set when a shell or a launcher has ended because it could not start the program. */
  failureToStart(): StepFailure | undefined {
    const evidence = this.evidence();
    const reason = !evidence.signal && whyNotStarted(this.started, evidence);
    return reason ? new StepFailure("blocked", `cannot start a program: ${reason}`, evidence) : undefined;
  }

  /** Gives the process its input and waits for its end, killing it at the deadline. True if it had to be killed. */
  async finish(signal: AbortSignal, stdin?: string): Promise<boolean> {
    this.child.stdin.end(stdin);
    const timedOut = await Promise.race([this.ended.then(() => false), whenAborted(signal).then(() => true)]);
    if (timedOut) this.kill();
    await this.ended;
    return timedOut;
  }

  /** Runs a command to its end. A non-zero exit is evidence; death by a signal is a crash. */
  async complete(signal: AbortSignal, stdin?: string): Promise<ProcessEvidence> {
    const timedOut = await this.finish(signal, stdin);
    const evidence = this.evidence();
    if (timedOut) throw new StepFailure("timeout", "the command was still running at the deadline", evidence);
    if (evidence.signal) throw new StepFailure("crash", `the command ${describeEnd(evidence)}`, evidence);
    const failure = this.failureToStart();
    if (failure) throw failure;
    return evidence;
  }

  /** The first stage of a shutdown. An ending up to here is the process's own doing. */
  async settle(): Promise<void> {
    if (this.role === "stdio server" && this.isRunning) {
      this.endedBy = "input";
      this.child.stdin.end();
    }
    if (await endsWithin(this.closed, SETTLE_MS[this.role])) return;
    for (let waited = 0; waited < BUSY_MS && (await this.launcher.isGroupBusy(this.child.pid)); waited += POLL_MS) {
      if (await endsWithin(this.closed, POLL_MS)) return;
    }
    // It may have ended while the process table was read.
    await endsWithin(this.closed, 0);
  }

  /** The second stage: SIGTERM, and time to write what it had buffered. */
  async terminate(): Promise<void> {
    if (!this.isRunning && !this.openStreams().length) return;
    if (this.isRunning) this.endedBy = "signal";
    // A server is meant to be stopped, but a command's background child may have had more to say.
    if (this.role === "command") this.markOpenStreams();
    if (this.launcher.signalGroup(this.child.pid, "SIGTERM")) await endsWithin(this.closed, TERMINATE_MS);
  }

  /** The last stage, after SIGKILL: reads what is left in the pipes. A daemon that escaped may still hold them. */
  async drain(): Promise<void> {
    if (!(await endsWithin(this.closed, TERMINATE_MS))) this.markOpenStreams();
  }

  private openStreams = () => STREAMS.filter((name) => this.child[name].readable);

  private markOpenStreams(): void {
    for (const name of this.openStreams()) this.leftOpen.add(name);
  }
}

export const describeEnd = ({ exitCode, signal }: ProcessEvidence): string =>
  signal ? `was ended by ${signal}` : `exited with code ${exitCode}`;

/** Still running, a clean exit, or SIGINT or SIGTERM, which a shell or a launcher reports as 130 or 143. */
const ORDERLY = new Set([null, 0, "SIGINT", "SIGTERM", 130, 143]);

export const hasCrashed = ({ signal, exitCode }: ProcessEvidence): boolean => !ORDERLY.has(signal ?? exitCode);
