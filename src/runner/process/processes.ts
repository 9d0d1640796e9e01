import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../../util/context.ts";
import { codeOf, messageOf } from "../../util/errors.ts";
import { OWNER_ID } from "../../util/temp-folder.ts";
import { killOnce, MARK_VARIABLE } from "./clean-up.ts";
import type { Started } from "./ending.ts";
import { StepFailure } from "./failure.ts";
import type { Launch, Launcher, Size } from "./launcher.ts";
import { type ProcessEvidence, type Role, RunningProcess } from "./running-process.ts";

/** Whoever starts processes: a job, the judge or `ft doctor`. */
export interface ProcessOwner {
  context: Context;
  launcher: Launcher;
}

/** `cwd` is relative to the default folder, and `env` adds to the default variables. */
export type Program = Started & Partial<Launch>;

/** Processes that end together, such as a scenario's. `close` kills them and all that they started. */
export class Processes {
  readonly env: Record<string, string>;
  private readonly mark = `${OWNER_ID}.${randomUUID()}`;
  private readonly kills: (() => void)[] = [];
  private readonly piped: RunningProcess[] = [];

  constructor(
    private readonly owner: ProcessOwner,
    private readonly defaults: Omit<Launch, "argv">,
  ) {
    this.env = { ...defaults.env, [MARK_VARIABLE]: this.mark };
  }

  async start(program: Program, role: Role = "command"): Promise<RunningProcess> {
    const launch = this.prepare(program);
    const { launcher } = this.owner;
    const child = await launcher.withPipes(launch).catch((error) => Promise.reject(cannotStart(launch, error)));
    const group = this.track(() => launcher.killGroup(child.pid));
    child.once("exit", () => launcher.signalGroup(child.pid, 0) || group.release());
    const running = new RunningProcess(child, launcher, program, role, group.kill);
    this.piped.push(running);
    return running;
  }

  async run(program: Program, signal: AbortSignal): Promise<ProcessEvidence> {
    return (await this.start(program)).complete(signal);
  }

  async startOnTerminal(program: Program, size: Size) {
    const { launcher } = this.owner;
    const pty = await launcher.onTerminal(this.prepare(program), size);
    return { pty, launcher, kill: this.track(() => launcher.killGroup(pty.pid)).kill };
  }

  /**
   * Ends the processes in stages, so that their evidence is whole afterwards. All of them pass each stage together:
   * otherwise one could die of ft having ended another, and be blamed for it.
   */
  async shutDown(beforeSignals: () => Promise<void>): Promise<void> {
    await Promise.all(this.piped.map((running) => running.settle()));
    await beforeSignals();
    await Promise.all(this.piped.map((running) => running.terminate()));
    this.kill();
    await Promise.all(this.piped.map((running) => running.drain()));
    this.close();
  }

  close(): void {
    this.kill();
    for (const { child } of this.piped.splice(0))
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
  }

  private kill(): void {
    for (const kill of this.kills.splice(0).reverse()) kill();
  }

  private prepare({ argv, cwd = ".", env }: Program): Launch {
    // The search for daemons reads the whole process table, so it is left out until something has been started.
    if (this.kills.length === 0) this.track(() => this.owner.launcher.killMarked(this.mark));
    return { argv, cwd: resolve(this.defaults.cwd, cwd), env: { ...this.env, ...env } };
  }

  private track(kill: () => void) {
    const tracked = killOnce(this.owner.context, kill);
    this.kills.push(tracked.kill);
    return tracked;
  }
}

function cannotStart({ argv: [program = ""], cwd }: Launch, cause: unknown): StepFailure {
  const reasons: Record<string, string> = { ENOENT: "no such program", EACCES: "it is not executable" };
  const reason = existsSync(cwd) ? (reasons[codeOf(cause) ?? ""] ?? messageOf(cause)) : `there is no folder ${cwd}`;
  return Object.assign(new StepFailure("blocked", `cannot start ${program}: ${reason}`), { cause });
}
