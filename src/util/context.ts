import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { printable } from "./text.ts";

const tasks = new Set<() => void>();
let listening = false;

function runTasks(): void {
  // Newest first: processes die before the folders that they write to are removed.
  for (const task of [...tasks].reverse()) {
    tasks.delete(task);
    try {
      task();
    } catch {
      // One failed clean-up must not cancel the others.
    }
  }
}

/** Runs a synchronous task when ft ends, Ctrl+C included. Returns the function that withdraws it. */
export function onExit(task: () => void): () => void {
  if (!listening) {
    listening = true;
    process.on("exit", runTasks);
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
    }
  }
  tasks.add(task);
  return () => void tasks.delete(task);
}

export interface TempFolder {
  path: string;
  remove(): void;
  /** Lets the folder outlive ft. */
  keep(): void;
}

export function createTempFolder(purpose: string): TempFolder {
  const path = realpathSync(mkdtempSync(join(tmpdir(), `ft-${purpose}-`)));
  const erase = () => rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  const keep = onExit(erase);
  return {
    path,
    keep,
    remove() {
      keep();
      erase();
    },
  };
}

/** A line for the person at the terminal. It goes to stderr, so stdout holds only the result. */
export function notice(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
