import { spawn } from "node:child_process";
import { type EventEmitter, once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { isAnyThreadRunning, isGroupBusy, killMarked, killProcessGroup, send, signalGroup } from "./clean-up.ts";

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Size {
  cols: number;
  rows: number;
}

/** What ft uses of Node's `ChildProcess`, with its events `exit` and `close`. */
export interface Child extends EventEmitter {
  readonly pid: number;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  readonly exitCode: number | null;
  readonly signalCode: NodeJS.Signals | null;
}

/** What ft uses of node-pty's `IPty`. */
export interface Pty {
  readonly pid: number;
  write(keys: string): void;
  pause(): void;
  resume(): void;
  onData(listener: (data: string) => void): unknown;
  onExit(listener: (end: { exitCode: number; signal?: number }) => void): unknown;
}

/**
 * Starts every process of a scenario, a set-up command or an LLM client, so that replacing it confines them all.
 * Each process leads a group of its own. A process id has its meaning only for the launcher that gave it.
 */
export interface Launcher {
  withPipes(launch: Launch): Promise<Child>;
  onTerminal(launch: Launch, size: Size): Promise<Pty>;
  signal(pid: number, name: NodeJS.Signals): unknown;
  /** False when it is sure that no process of the group is left. */
  signalGroup(pid: number, name: NodeJS.Signals | 0): boolean;
  killGroup(pid: number): void;
  killMarked(mark: string): void;
  isGroupBusy(pid: number): Promise<boolean>;
  isAnyThreadRunning(group: number): Promise<boolean>;
}

export const localLauncher: Launcher = {
  async withPipes({ argv: [program = "", ...args], cwd, env }) {
    const child = spawn(program, args, { cwd, env, detached: process.platform !== "win32" });
    if (child.pid === undefined) await once(child, "spawn");
    return child as Child;
  },
  async onTerminal({ argv: [program = "", ...args], cwd, env }, size) {
    // The module is native and optional, so only a run that needs a terminal loads it.
    const pty = await import("@lydell/node-pty");
    return pty.spawn(program, args, { ...size, name: "xterm-256color", cwd, env });
  },
  signal: send,
  signalGroup,
  killGroup: killProcessGroup,
  killMarked,
  isGroupBusy: async (pid) => isGroupBusy(pid),
  isAnyThreadRunning: async (group) => isAnyThreadRunning(group),
};
