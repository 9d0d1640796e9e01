// What ft and its helper inside a sandbox say to each other. `id` names a call, and then the process that it started.
import type { Launch, Size } from "../process/launcher.ts";

export interface Calls {
  withPipes(launch: Launch): number;
  onTerminal(launch: Launch, size: Size): number;
  /** Null ends the input. */
  write(of: number, data: Uint8Array | string | null): void;
  pause(of: number, paused: boolean): void;
  signal(pid: number, name: NodeJS.Signals): unknown;
  signalGroup(pid: number, name: NodeJS.Signals): unknown;
  killGroup(pid: number): void;
  killMarked(mark: string): void;
  isGroupBusy(pid: number): boolean;
  isAnyThreadRunning(group: number): boolean;
  /** These two answer with a socket, which stays on the sandbox's network wherever it is used. */
  listen(port: number): unknown;
  connect(host: string, port: number): unknown;
}

export interface Request {
  id: number;
  name: keyof Calls;
  args: unknown[];
}

export type ProcessEvent =
  /** Null is the stream's end. */
  | { type: "stdout" | "stderr"; data: Uint8Array | null }
  | { type: "screen"; data: string }
  | { type: "exit"; exitCode: number | null; signal: NodeJS.Signals | number | null | undefined };

export type Report = { id: number } & (
  | ProcessEvent
  | { type: "answer"; value: unknown }
  | { type: "error"; message: string; code: string | undefined }
);
