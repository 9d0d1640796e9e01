import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { IPty } from "@lydell/node-pty";

export type Pty = IPty;

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/**
 * Starts every process of a scenario, a set-up command or an LLM client, so that replacing it confines them all.
 * Each process must lead a group of its own, since ft ends it by killing that group.
 */
export interface Launcher {
  withPipes(launch: Launch): ChildProcessWithoutNullStreams;
  onTerminal(launch: Launch, size: { cols: number; rows: number }): Promise<Pty>;
}

export const localLauncher: Launcher = {
  withPipes: ({ argv: [program = "", ...args], cwd, env }) =>
    spawn(program, args, { cwd, env, detached: process.platform !== "win32" }),
  async onTerminal({ argv: [program = "", ...args], cwd, env }, size) {
    // The module is native and optional, so only a run that needs a terminal loads it.
    const pty = await import("@lydell/node-pty");
    return pty.spawn(program, args, { ...size, name: "xterm-256color", cwd, env });
  },
};
