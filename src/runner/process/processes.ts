import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../../util/context.ts";
import { codeOf, messageOf } from "../../util/errors.ts";
import { OWNER_ID } from "../../util/temp-folder.ts";
import { isGroupAlive, killMarked, killOnce, killProcessGroup, MARK_VARIABLE } from "./clean-up.ts";
import type { Started } from "./ending.ts";
import { StepFailure } from "./failure.ts";
import type { Launch, Launcher } from "./launcher.ts";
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
    let child: ChildProcessWithoutNullStreams;
    try {
      child = this.owner.launcher.withPipes(launch);
      if (child.pid === undefined) await once(child, "spawn");
    } catch (error) {
      throw cannotStart(launch, error);
    }
    const pid = child.pid as number;
    const group = this.track(() => killProcessGroup(pid));
    child.once("exit", () => isGroupAlive(pid) || group.release());
    const running = new RunningProcess(child, program, role, group.kill);
    this.piped.push(running);
    return running;
  }

  async run(program: Program, signal: AbortSignal): Promise<ProcessEvidence> {
    return (await this.start(program)).complete(signal);
  }

  async startOnTerminal(program: Program, size: { cols: number; rows: number }) {
    const pty = await this.owner.launcher.onTerminal(this.prepare(program), size);
    return { pty, kill: this.track(() => killProcessGroup(pty.pid)).kill };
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
    for (const { child } of this.piped.splice(0)) for (const stream of child.stdio) stream?.destroy();
  }

  private kill(): void {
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

function cannotStart({ argv: [program = ""], cwd }: Launch, cause: unknown): StepFailure {
  const reasons: Record<string, string> = { ENOENT: "no such program", EACCES: "it is not executable" };
  const reason = existsSync(cwd) ? (reasons[codeOf(cause) ?? ""] ?? messageOf(cause)) : `there is no folder ${cwd}`;
  return Object.assign(new StepFailure("blocked", `cannot start ${program}: ${reason}`), { cause });
}
